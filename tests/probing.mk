# SPDX-License-Identifier: GPL-2.0-or-later
# The programs of tests/fixtures/probing. One whose tools are missing is left out, and its tests skip.

P := tests/fixtures/probing

installed = $(shell command -v $(1) 2>/dev/null)
PROBING_TOOLS := $(foreach tool,gcc g++ clang clang++ ld.lld go,$(if $(call installed,$(tool)),$(tool)))
ifeq ($(FIXTURE_ARCH),$(shell uname -m))
PROBING_TOOLS += $(if $(call installed,rustc),rustc)
PROBING_TOOLS += $(if $(wildcard /usr/lib32/crt1.o),gcc-multilib)
PROBING_TOOLS += $(if $(wildcard /usr/lib/llvm-*/include/c++/v1/string),libc++)
endif

# $(call program,NAME,SOURCES,COMMAND[,TOOL]): COMMAND is given the sources and -o.
define program_rule
test-programs: $(if $(filter-out $(PROBING_TOOLS),$(firstword $(3)) $(4)),,$(FIXTURES)/$(1))
$(FIXTURES)/$(1): $(addprefix $(P)/,$(2)) $(wildcard $(P)/*.h) tests/fixtures/fixture.h tests/probing.mk
	@mkdir -p $$(@D)
	$$(call say,BUILD,$$@) $(3) -o $$@ $(addprefix $(P)/,$(2)) $$(LINK_WITH)
endef
program = $(eval $(call program_rule,$(1),$(2),$(3),$(if $(findstring =lld,$(3)),ld.lld)))

BFD := -fuse-ld=bfd -Wl,--build-id
LLD := -fuse-ld=lld -Wl,--build-id=sha1
PIE := -fPIE -pie
FIXED := -fno-PIE -no-pie

# Each compiler meets each level, DWARF version, linker and kind of executable at least once.
VALUES := values.c values-twin.c
$(call program,values-gcc-O0,$(VALUES),gcc -O0 -gdwarf-5 $(PIE) $(BFD))
$(call program,values-gcc-O2,$(VALUES),gcc -O2 -gdwarf-4 $(FIXED) $(LLD))
$(call program,values-gcc-lto,$(VALUES),gcc -O2 -flto -gdwarf-5 $(PIE) $(BFD))
$(call program,values-gcc-dwo,$(VALUES),gcc -O2 -gdwarf-5 -gsplit-dwarf $(PIE) $(BFD))
$(call program,values-clang-O0,$(VALUES),clang -O0 -gdwarf-4 $(FIXED) $(BFD))
$(call program,values-clang-O2,$(VALUES),clang -O2 -gdwarf-5 $(PIE) $(LLD))
$(call program,values-clang-lto,$(VALUES),clang -O2 -flto -gdwarf-4 $(FIXED) $(LLD))

ARM64 := clang --target=aarch64-linux-gnu -g -nostdlib $(LLD)
$(call program,arm64-O0,cross.c,$(ARM64) -O0 -static -Xlinker --entry=0)
$(call program,arm64-O2,cross.c,$(ARM64) -O2 -fPIC -shared)

$(foreach level,O0 O2,$(eval $(call program_rule,chains-$(level),chains.c,gcc -m32 -$(level) -g -static -pthread $(BFD),gcc-multilib)))

$(eval $(call program_rule,own-current,own-current.c,gcc -m32 -O0 -g -static $(BFD),gcc-multilib))

$(call program,ticker,ticker.c,gcc -O0 -g $(BFD))
$(call program,libc-calls,libc-calls.c,gcc -O2 $(BFD))

$(call program,libnames.so,libnames.c,gcc -O2 -g -fPIC -shared $(BFD))
$(call program,names,names.c,gcc -O2 $(BFD))
$(FIXTURES)/libnames.so: $(P)/libnames.map
$(FIXTURES)/libnames.so: private LINK_WITH = -Wl,--version-script=$(P)/libnames.map
$(FIXTURES)/names: $(FIXTURES)/libnames.so
$(FIXTURES)/names: private LINK_WITH = -L$(FIXTURES) -lnames -Wl,-rpath,'$$ORIGIN'

$(call program,clones-gcc,clones.c clones-twin.c,gcc -O2 -g $(BFD))
$(call program,clones-clang,clones.c clones-twin.c,clang -O2 -g -flto=thin $(LLD))

$(call program,shapes-gcc,shapes.cc,g++ -O0 -g $(BFD))
$(call program,shapes-clang,shapes.cc,clang++ -O2 -g $(LLD))

$(foreach cc,gcc clang,$(foreach level,O0 O2,$(call program,kinds-$(cc)-$(level),kinds.c,$(cc) -$(level) -g $(BFD))))
$(call program,strings-gcc-O0,strings.cc,g++ -std=c++17 -O0 -g $(BFD))
$(call program,strings-gcc-O2,strings.cc,g++ -std=c++17 -O2 -g $(BFD))
$(call program,strings-old-abi,strings.cc,g++ -std=c++17 -O1 -g -D_GLIBCXX_USE_CXX11_ABI=0 $(BFD))
$(eval $(call program_rule,strings-32,strings.cc,g++ -std=c++17 -m32 -O0 -g -static $(BFD),gcc-multilib))
$(call program,strings-clang-O2,strings.cc,clang++ -std=c++17 -O2 -g $(BFD))
$(foreach level,O0 O2,$(eval $(call program_rule,strings-libcxx-$(level),strings.cc,clang++ -std=c++17 -stdlib=libc++ -$(level) -g $(BFD),libc++)))

# rustc warns of a job server that it cannot reach.
$(FIXTURES)/ledger-% $(FIXTURES)/strings-rust-%: private override MAKEFLAGS :=
# Asking for the legacy mangling by name is an unstable option.
$(FIXTURES)/ledger-legacy: export RUSTC_BOOTSTRAP = 1
$(call program,ledger-legacy,ledger.rs,rustc -g -Zunstable-options -Csymbol-mangling-version=legacy)
$(call program,ledger-v0,ledger.rs,rustc -g -Csymbol-mangling-version=v0)
$(foreach level,0 3,$(call program,strings-rust-O$(level),strings.rs,rustc -g -Copt-level=$(level)))

$(FIXTURES)/tally $(FIXTURES)/tally-no-dwarf $(FIXTURES)/strings-go $(FIXTURES)/strings-go-N: export GOCACHE = $(abspath $(BUILD))/tests/go-cache
$(call program,tally,tally.go,go build)
$(call program,tally-no-dwarf,tally.go,go build -ldflags=-w)
$(call program,strings-go,strings.go,go build)
$(call program,strings-go-N,strings.go,go build '-gcflags=-N -l')

$(call program,timed-gcc-O0,timed.c,gcc -O0 -g -D_GNU_SOURCE -pthread $(BFD))
$(call program,timed-gcc-O2,timed.c,gcc -O2 -g -D_GNU_SOURCE -pthread $(BFD))
$(call program,timed-clang-O2,timed.c,clang -O2 -g -D_GNU_SOURCE -pthread $(LLD))
$(FIXTURES)/timed-go $(FIXTURES)/timed-go-stripped: export GOCACHE = $(abspath $(BUILD))/tests/go-cache
$(call program,timed-go,timed.go,go build)
$(call program,timed-go-stripped,timed.go,go build -ldflags=-s)
$(call program,string-keys,string-keys.cc,g++ -O0 -g -std=c++17 $(BFD))
$(foreach build,gcc-O0 gcc-O1 clang-O0,$(call program,parameters-$(build),parameters.c,$(subst -, -,$(build)) -g $(BFD)))
