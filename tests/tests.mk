# SPDX-License-Identifier: GPL-2.0-or-later
# What the tests need built; tests/run asks for it.

FIXTURES := $(BUILD)/tests/fixtures
# What the fixtures are built for. For a cross build tests/run sets it, and the sysroot in FIXTURE_ROOT.
FIXTURE_ARCH ?= $(shell uname -m)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

.PHONY: check check-arm64 check-debian13 check-linux7 sanitized tsan test-programs

check:
	@scripts/install-deps build check browsers
	@scripts/install-databases
	@scripts/install-page-tools
	@scripts/install-viewers
	+@tests/run -s $(if $(O),-o $(O))

check-linux7:
	@scripts/install-deps build check
	+@tests/run -k 7 $(if $(O),-o $(O)) tests/guest tests/roundtrip

check-debian13:
	+@scripts/check-debian13 $(BUILD)/debian13

check-arm64:
	@scripts/install-deps build arm64
	+@tests/run $(if $(O),-o $(O)) tests/arm64 $(patsubst %,tests/guest/%.bats,btf selftest)

# Linked statically, since the two shared runtimes do not both honour log_path.
# As a PIE, it would spend a third of each start on relocating the sanitizers' tables.
sanitized:
	+@$(MAKE) --no-print-directory O=$(BUILD)/sanitized CC=gcc LDFLAGS='-static-libasan -static-libubsan -no-pie' \
		CFLAGS='-O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all' \
		all $(SANITIZED_TESTS)

tsan:
	+@$(MAKE) --no-print-directory O=$(BUILD)/tsan CC=gcc LDFLAGS=-static-libtsan \
		CFLAGS='-O1 -g1 -fsanitize=thread' all $(TSAN_TESTS)

$(BUILD)/tests/libutil.a: $(UTIL_OBJECTS) $(BUILD)/link-flags
	@mkdir -p $(@D)
	$(call say,AR,$@) rm -f $@ && $(AR) rcs $@ $(UTIL_OBJECTS)

$(UNIT_TESTS): %: %.o $(BUILD)/tests/libutil.a
	$(call say,LINK,$@) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBS)

test-programs: $(FIXTURES)/stage-latency
$(FIXTURES)/stage-latency: %: %.o $(BUILD)/tests/libutil.a
	$(call say,LINK,$@) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# The tests know these programs' symbols and calls, so the user's CFLAGS do not apply.
FIXTURE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -I compat -O1 -fno-omit-frame-pointer -pthread -Wl,--build-id
CALLS := tests/fixtures/calls.c tests/fixtures/calls-twin.c

# $(call fixture,NAME,SOURCES,FLAGS)
define fixture
test-programs: $(FIXTURES)/$(1)
$(FIXTURES)/$(1): $(2) $(wildcard tests/fixtures/*.h tests/fixtures/*/*.h) tests/tests.mk
	@mkdir -p $$(@D)
	$$(call say,CC,$$@) $$(CC) $$(FIXTURE_CFLAGS) $(3) -o $$@ $(2)
endef

comma := ,
$(eval $(call fixture,calls,$(CALLS),-fPIE -pie))
$(eval $(call fixture,calls-fixed,$(CALLS),-fno-PIE -no-pie))
$(eval $(call fixture,libtwin.so,tests/fixtures/calls-twin.c,-fPIC -shared))
$(eval $(call fixture,cpu-count.so,tests/fixtures/cpu-count.c,-D_GNU_SOURCE -fPIC -shared))
$(eval $(call fixture,spin,tests/fixtures/spin.c))
$(eval $(call fixture,spin-rebuilt,tests/fixtures/spin.c,-Dheavy_loop=impostor_loop))
$(eval $(call fixture,spin-no-id,tests/fixtures/spin.c,-Wl$(comma)--build-id=none))
$(eval $(call fixture,spin-no-id-rebuilt,tests/fixtures/spin.c,-Dheavy_loop=impostor_loop -Wl$(comma)--build-id=none))
$(eval $(call fixture,crowd,tests/fixtures/crowd.c))
$(eval $(call fixture,starter,tests/fixtures/starter.c,-g))
$(eval $(call fixture,forge,tests/fixtures/forge.c))
$(eval $(call fixture,hijacked,tests/fixtures/hijacked.c))
ifeq ($(FIXTURE_ARCH),x86_64)
$(eval $(call fixture,tiny-vm,tests/fixtures/tiny-vm.c))
endif
$(eval $(call fixture,syscalls,tests/fixtures/syscalls.c,-g))

$(eval $(call fixture,inlined,tests/fixtures/exports/inlined.c,-g -O0))

test-programs: $(FIXTURES)/demo
$(FIXTURES)/demo: $(BUILD)/demo/collatz
	@mkdir -p $(@D)
	@cp $< $@

include tests/builds.mk tests/probing.mk tests/bpf.mk tests/reporting.mk tests/recording.mk tests/arm64/probing.mk

# kbuild writes beside its sources, so it gets a copy, and none of this make's settings.
MODULE_SOURCES := $(wildcard tests/fixtures/module/*)

test-modules-%: $(FIXTURES)/modules-%/built ;

.PRECIOUS: $(FIXTURES)/modules-%/built
$(FIXTURES)/modules-%/built: $(MODULE_SOURCES) FORCE
	@kernel=$$(tests/guest/kernel $*) && \
	if [ -n "$(filter-out FORCE,$?)" ] || ! cmp -s "$$kernel/release" $@; then \
		rm -rf $(@D) && mkdir -p $(@D) && cp $(MODULE_SOURCES) $(@D) && \
		{ env -i PATH="$$PATH" make -C "$$kernel/build" M=$(abspath $(@D)) modules \
			$(if $(findstring arm64,$*),ARCH=arm64 CC=gcc LD=ld OBJCOPY=objcopy) \
			>$(@D)/log 2>&1 || { cat $(@D)/log >&2; exit 1; }; } && \
		cp "$$kernel/release" $@; \
	fi

-include $(wildcard $(BUILD)/tests/unit/*.d $(FIXTURES)/stage-latency.d)
