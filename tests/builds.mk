# SPDX-License-Identifier: GPL-2.0-or-later
# Tests of other builds: without libraries, static, and on an old distribution.

.PHONY: check-static check-debian11

# The libraries' names are joined by '+'. Without debug information, the link is quick.
test-programs: $(FIXTURES)/kperf-without-libbpf+ncursesw $(FIXTURES)/kperf-without-capstone+libdebuginfod

left_out_by = $(sort $(LEFT_OUT) $(subst +, ,$(1)))

$(FIXTURES)/kperf-without-%: $(MAIN_OBJECTS) $(UTIL_OBJECTS) $(WITHOUT_OBJECTS) $(BUILD)/link-flags
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--strip-debug -o $@ $(MAIN_OBJECTS) \
		$(call util_objects,$(call left_out_by,$*)) \
		-Wl,--as-needed $(shell $(LIBRARIES) libs $(call left_out_by,$*)) -lm $(LDLIBS)

.SECONDARY: $(WITHOUT_OBJECTS)

check-static: static
	@scripts/install-deps check-static
	+@tests/run $(if $(O),-o $(O)) tests/static

# Fortified, as Ubuntu's compiler is by default. tests/unit/btf.c needs libbpf, and many
# command tests a perf of 6.1 or later.
DEBIAN11_TESTS := $(filter-out %/btf.c,$(wildcard tests/unit/*.c)) $(patsubst %,tests/cmd/%.bats, \
	libraries stored archive-formats compressed-recordings report browser)

check-debian11:
	@scripts/in-debian $(if $(O),-s $(O)) 11 'scripts/install-deps check-debian11 && \
		MAKEFLAGS= CFLAGS="-O1 -g1 -Werror" CPPFLAGS=-D_FORTIFY_SOURCE=2 tests/run -o $(BUILD)/debian11 $(DEBIAN11_TESTS)'
