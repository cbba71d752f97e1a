# SPDX-License-Identifier: GPL-2.0-or-later
# 'make static'. It links the ordinary objects, but for the few that load a library on first use.

STATIC := $(BUILD)/static/kperf
# libdebuginfod has no static form, and would need libcurl and NSS.
STATIC_LEFT_OUT := $(sort $(LEFT_OUT) libdebuginfod)
STATIC_BASE := $(filter-out %/base/library.o,$(call util_objects,$(STATIC_LEFT_OUT)))
STATIC_LOADERS := $(filter $(STATIC_BASE),$(addprefix $(BUILD)/util/, \
	arch/decode.o archive/tarball-writer.o replay/tarball-reader.o))
STATIC_OBJECTS := $(MAIN_OBJECTS) $(filter-out $(STATIC_LOADERS),$(STATIC_BASE)) \
	$(STATIC_LOADERS:$(BUILD)/%=$(BUILD)/static/%) $(BUILD)/util/static/libc.o \
	$(if $(filter ncursesw,$(LEFT_OUT)),,$(BUILD)/util/static/terminal.o $(BUILD)/static/terminal-descriptions.o)
# The functions that util/static/ replaces.
STATIC_WRAPPED := getpwnam getpwuid setlocale newlocale newterm

.PHONY: static

static:
	@scripts/install-deps build static
	@$(MAKE) --no-print-directory $(PARALLEL) $(STATIC)
	@echo '$(STATIC) needs no other file. It lacks $(STATIC_LEFT_OUT), locales, and users other than those of /etc/passwd.'

$(STATIC): $(STATIC_OBJECTS) $(BUILD)/link-flags
	$(call say,LINK,$@) $(CC) $(CFLAGS) $(LDFLAGS) -static $(STATIC_WRAPPED:%=-Wl,--wrap=%) -o $@ $(STATIC_OBJECTS) \
		-Wl,--start-group $(shell $(LIBRARIES) libs $(STATIC_LEFT_OUT)) -lm $(LDLIBS) -Wl,--end-group
	@$(LIBRARIES) explain $(filter-out $(UNWANTED) libdebuginfod,$(LACKING))

$(BUILD)/static/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(ALL_CFLAGS) -DLINKS_STATICALLY -MMD -MP -c -o $@ $<

$(BUILD)/static/terminal-descriptions.o: scripts/terminal-descriptions util/static/terminal.h $(BUILD)/flags
	@mkdir -p $(@D)
	$(call say,CC,$<) $< >$(@:.o=.c) && $(CC) $(ALL_CFLAGS) -c -o $@ $(@:.o=.c)

-include $(wildcard $(BUILD)/static/util/*/*.d)
