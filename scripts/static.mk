# SPDX-License-Identifier: GPL-2.0-or-later
# 'make static'. It links the ordinary objects, but for the few that load a library on first use.

OBJCOPY ?= objcopy

STATIC := $(BUILD)/static/kperf
# libdebuginfod has no static form, and would need libcurl and NSS.
STATIC_LEFT_OUT := $(sort $(LEFT_OUT) libdebuginfod)
STATIC_BASE := $(filter-out %/base/library.o,$(call util_objects,$(STATIC_LEFT_OUT)))
STATIC_LOADERS := $(filter $(STATIC_BASE),$(addprefix $(BUILD)/util/, \
	arch/decode.o archive/tarball-writer.o reader/tarball-reader.o))
STATIC_OBJECTS := $(MAIN_OBJECTS) $(filter-out $(STATIC_LOADERS),$(STATIC_BASE)) \
	$(STATIC_LOADERS:$(BUILD)/%=$(BUILD)/static/%) $(BUILD)/util/static/libc.o \
	$(if $(filter ncursesw,$(LEFT_OUT)),,$(BUILD)/util/static/terminal.o $(BUILD)/static/terminal-descriptions.o) \
	$(if $(filter libbpf,$(LEFT_OUT)),,$(BUILD)/static/libbpf.o)
# The functions that util/static/ replaces.
STATIC_WRAPPED := getpwnam getpwuid setlocale newlocale newterm

.PHONY: static

static:
	@scripts/install-deps build static
	@$(MAKE) --no-print-directory $(PARALLEL) $(STATIC)
	@echo '$(STATIC) needs no other file. It lacks $(STATIC_LEFT_OUT), locales, and users other than those of /etc/passwd.'

# --gc-sections drops libarchive's other formats, which would need libxml2 and nettle.
$(STATIC): $(STATIC_OBJECTS) $(BUILD)/link-flags
	$(call say,LINK,$@) $(CC) $(CFLAGS) $(LDFLAGS) -static -Wl,--gc-sections \
		$(STATIC_WRAPPED:%=-Wl,--wrap=%) -o $@ $(STATIC_OBJECTS) \
		-Wl,--start-group $(shell $(LIBRARIES) libs libbpf $(STATIC_LEFT_OUT)) -lm $(LDLIBS) -Wl,--end-group
	@$(LIBRARIES) explain $(filter-out $(UNWANTED) libdebuginfod,$(LACKING))

# libbpf's archive exports its own hash map, under names that kperf's has too.
$(BUILD)/static/libbpf.o: $(BUILD)/link-flags
	@mkdir -p $(@D)
	$(call say,LINK,$@) $(CC) -r -nostdlib -o $@ $(LDFLAGS) $(shell $(PKG_CONFIG) --libs-only-L libbpf) \
		-Wl,--whole-archive -l:libbpf.a && $(OBJCOPY) --wildcard --localize-symbol='hashmap__*' $@

$(BUILD)/static/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(ALL_CFLAGS) -DLINKS_STATICALLY -MMD -MP -c -o $@ $<

$(BUILD)/static/terminal-descriptions.o: scripts/terminal-descriptions util/static/terminal.h $(BUILD)/flags
	@mkdir -p $(@D)
	$(call say,CC,$<) $< >$(@:.o=.c) && $(CC) $(ALL_CFLAGS) -c -o $@ $(@:.o=.c)

-include $(wildcard $(BUILD)/static/util/*/*.d)
