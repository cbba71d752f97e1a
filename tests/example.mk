# SPDX-License-Identifier: GPL-2.0-or-later
# A kperf with the command of Documentation/adding-a-command.md, added in the way that it says.

EXAMPLE := $(BUILD)/tests/example

test-programs: $(FIXTURES)/kperf-with-example
$(FIXTURES)/kperf-with-example: Documentation/adding-a-command.md kperf.c builtin.h \
		$(filter-out $(BUILD)/kperf.o,$(MAIN_OBJECTS)) $(UTIL_OBJECTS)
	@mkdir -p $(@D) $(EXAMPLE) && cp kperf.c $(EXAMPLE)
	@sed -n '/^```c$$/,/^```$$/{/^```/!p}' $< >$(EXAMPLE)/builtin-syscalls.c
	@grep '^    X(' $< | sed '/define BUILTINS(X)/r /dev/stdin' builtin.h >$(EXAMPLE)/builtin.h
	$(call say,LINK,$@) $(CC) $(ALL_CFLAGS) -Werror $(LDFLAGS) -o $@ $(EXAMPLE)/*.c $(filter %.o,$^) $(LIBS)
