# SPDX-License-Identifier: GPL-2.0-or-later
# 'make fuzz'. A second make builds the targets, with clang and the sanitizers, in a folder of theirs.

SECONDS ?= 300
FUZZ_NAMES := $(filter-out fuzz,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_CHOSEN := $(or $(ONLY),$(FUZZ_NAMES))
FUZZ_CFLAGS := -O1 -g -DEXACT_ARENAS -fno-omit-frame-pointer -fno-sanitize-recover=all \
	-fsanitize=address,undefined,fuzzer-no-link

.PHONY: fuzz fuzz-programs

fuzz:
	@scripts/install-deps build check fuzz
	@$(MAKE) --no-print-directory $(PARALLEL) $(KPERF) test-programs fuzz-programs
	@tests/fuzz/seed $(BUILD)/fuzz $(KPERF) $(FIXTURES)
	@tests/fuzz/run $(BUILD)/fuzz $(SECONDS) $(FUZZ_CHOSEN)

fuzz-programs:
	@$(MAKE) --no-print-directory O=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
		$(FUZZ_CHOSEN:%=$(BUILD)/fuzz/fuzz-%)

$(FUZZ_NAMES:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/%.o $(BUILD)/tests/fuzz/fuzz.o \
		$(BUILD)/tests/libutil.a
	$(call say,LINK,$@) $(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ \
		$(filter %.o,$^) $(filter %.a,$^) $(LIBS)

$(BUILD)/fuzz-recording: $(addprefix $(BUILD)/builtin-,evlist.o inject.o report.o script.o)

-include $(wildcard $(BUILD)/tests/fuzz/*.d)
