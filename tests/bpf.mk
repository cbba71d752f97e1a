# SPDX-License-Identifier: GPL-2.0-or-later
# The BPF objects of the tests and of the manual, built here since clang is slow in the guest.

BPF_SOURCE := tests/fixtures/bpf/objects.c
BPF_MANUAL := Documentation/kperf-bpf.md
BPF_CASES := $(shell sed -n 's/^.ifdef CASE_//p' $(BPF_SOURCE))
BPF_EXAMPLES := $(shell sed -n 's|^    /\* \([a-z-]*\)\.c \*/$$|\1|p' $(BPF_MANUAL))
BPF_CFLAGS := -target bpf -O2 -g -Wall -Werror -D__$(FIXTURE_ARCH)__ \
	-D__TARGET_ARCH_$(if $(filter aarch64,$(FIXTURE_ARCH)),arm64,x86) -idirafter $(FIXTURE_ROOT)/usr/include/$(FIXTURE_ARCH)-linux-gnu

$(eval $(call fixture,writes,tests/fixtures/writes.c))
$(eval $(call fixture,bpf-census,tests/fixtures/bpf-census.c))
$(eval $(call fixture,twins,tests/fixtures/twins.c tests/fixtures/calls-twin.c,-g))
$(eval $(call fixture,bpf/shop,tests/fixtures/markers/shop.c tests/fixtures/markers/gate.c))

# Only the guest loads them, and it needs an x86-64 host.
ifeq ($(shell uname -m) $(filter clang,$(PROBING_TOOLS)),x86_64 clang)
test-programs: $(BPF_CASES:%=$(FIXTURES)/bpf/%.o) \
	$(foreach suffix,c o,$(BPF_EXAMPLES:%=$(FIXTURES)/manual/%.$(suffix)))
endif

$(FIXTURES)/bpf/%.o: $(BPF_SOURCE) tests/bpf.mk
	@mkdir -p $(@D)
	$(call say,BPF,$@) clang $(BPF_CFLAGS) -DCASE_$* -c -o $@ $<

# An example is the indented block that starts with its file's name in a comment.
$(FIXTURES)/manual/%.c: $(BPF_MANUAL) tests/bpf.mk
	@mkdir -p $(@D)
	@sed -n '\|^    /\* $*\.c \*/$$|,/^[^ ]/s/^    //p' $< >$@

$(FIXTURES)/manual/%.o: $(FIXTURES)/manual/%.c
	$(call say,BPF,$@) clang $(BPF_CFLAGS) -c -o $@ $<

$(BUILD)/lint/$(BPF_SOURCE).ok: $(BPF_SOURCE) .clang-tidy
	@mkdir -p $(@D)
	$(call say,LINT,$<) $(CLANG_TIDY) --quiet $< -- $(BPF_CFLAGS) $(BPF_CASES:%=-DCASE_%) \
		-fno-caret-diagnostics
	@touch $@
