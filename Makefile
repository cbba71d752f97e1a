# SPDX-License-Identifier: GPL-2.0-or-later
#
#   make            build ./kperf; with O=DIR, the objects and the binary go to DIR
#   make static     build one binary that needs no other file, build/static/kperf
#   make demo       probe, record and report a sample program
#   make check      run all tests
#   make check-arm64  cross-build, and test under an emulated arm64 kernel
#   make check-linux7    run the guest's tests on a kernel of the 7 series
#   make check-static    test the static binary in an empty root
#   make check-debian11  build and test on Debian 11
#   make bench      measure kperf against perf; ONLY=NAME picks one benchmark
#   make fuzz       fuzz each parser for SECONDS of CPU time; ONLY=NAME picks one
#   make lint       run the static checks
#   make install    install the binary, the manual and the completions under $(DESTDIR)$(prefix)
#   make deb        pack a Debian package into the build folder
#   make dist       pack the source there
#   make format     lay out the C code
#
# NO_LIBBPF=1, NO_CAPSTONE=1, NO_NCURSES=1 and NO_DEBUGINFOD=1 each leave a library out.
# 'static', 'demo', 'check', 'bench', 'fuzz' and 'deb' first install the packages that they lack.

VERSION := 0.1.0

prefix ?= /usr/local

CFLAGS ?= -O2 -g
CLANG_FORMAT ?= clang-format
PKG_CONFIG ?= pkg-config

O :=
BUILD := $(or $(O:%/=%),build)
KPERF := $(if $(O),$(BUILD)/)kperf

include scripts/libraries.mk

WARNINGS := -Wall -Wextra -Wmissing-prototypes -Wstrict-prototypes
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -DKPERF_VERSION='"$(VERSION)"' -iquote util -I compat -pthread \
	$(WARNINGS) $(shell $(LIBRARIES) cflags $(LACKING))
ALL_CFLAGS = $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS)
LIBS := -Wl,--as-needed $(shell $(LIBRARIES) libs $(LEFT_OUT)) -lm $(LDLIBS)

MAIN_SOURCES := $(wildcard kperf.c builtin-*.c)
UTIL_SOURCES := $(wildcard util/*/*.c util/*/*/*.c)
MAIN_OBJECTS := $(MAIN_SOURCES:%.c=$(BUILD)/%.o)
UTIL_OBJECTS := $(call util_objects,$(LEFT_OUT))
C_FILES := $(wildcard *.[ch] compat/*/*.h util/*/*.[ch] util/*/*/*.[ch] scripts/*.c tests/*/*.[ch] tests/*/*/*.[ch])

# V=1 shows the commands in full.
say = $(if $(V),,@printf '  %-7s %s\n' $(1) $(2);)

# For the targets that start a make of their own.
PARALLEL = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all check-libraries demo format clean FORCE
.DELETE_ON_ERROR:

# With the manual, so that 'sudo make install' only copies.
all: $(KPERF) man

$(KPERF): $(MAIN_OBJECTS) $(UTIL_OBJECTS) $(BUILD)/link-flags
	$(call say,LINK,$@) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBS)
	@$(LIBRARIES) explain $(filter-out $(UNWANTED),$(LACKING))

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/syscall-numbers.o: scripts/syscall-numbers util/syscall/numbers.h $(BUILD)/flags
	$(call say,CC,$<) $< $(CC) $(CPPFLAGS) | $(CC) $(ALL_CFLAGS) -xc -c -o $@ -

# The compiler does not list what the assembler includes.
$(patsubst %.c,$(BUILD)/%.o,$(shell grep -l ^EMBED $(UTIL_SOURCES))): $(wildcard util/export/page/*/*)

check-libraries:
	@$(LIBRARIES) check

# Each is rewritten only when its flags change, which then compiles or links everything again.
$(BUILD)/flags: export KPERF_FLAGS = $(CC) $(ALL_CFLAGS)
$(BUILD)/link-flags: export KPERF_FLAGS = $(LDFLAGS) $(LIBS) $(LEFT_OUT)
$(BUILD)/flags $(BUILD)/link-flags: check-libraries
	@mkdir -p $(@D)
	@printf '%s\n' "$$KPERF_FLAGS" | cmp -s - $@ || printf '%s\n' "$$KPERF_FLAGS" >$@

# A second make does the building, because it sees the libraries that have just been installed.
demo:
	@scripts/install-deps build
	@$(MAKE) --no-print-directory $(PARALLEL) all $(BUILD)/demo/collatz
	@scripts/demo $(KPERF) $(BUILD)/demo/collatz

$(BUILD)/demo/collatz: scripts/collatz.c
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) -O1 -g -Wl,--build-id -o $@ $<

format:
	$(CLANG_FORMAT) -i $(C_FILES)

# O may name a folder that holds other things, so only what the build made is removed.
clean:
	rm -rf $(KPERF) $(addprefix $(BUILD)/,*.o *.d *.deb kperf-*.tar.gz flags link-flags static debian11 deb arm64 sanitized tsan util man lint tests demo fuzz)

include scripts/lint.mk scripts/package.mk scripts/static.mk tests/tests.mk tests/example.mk tests/bench/bench.mk tests/fuzz/fuzz.mk

-include $(wildcard $(BUILD)/*.d $(BUILD)/util/*/*.d $(BUILD)/util/*/*/*.d)
