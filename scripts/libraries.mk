# SPDX-License-Identifier: GPL-2.0-or-later
# The optional libraries. Only the sources listed here include a library's headers. Without it,
# util/without/NAME.c is linked in their place, so no other object changes.

SOURCES_OF_libbpf := $(addprefix util/bpf/,epilogue.c kernel-btf.c legacy-maps.c load.c map-walk.c object.c) \
	util/measure/module-loads.c util/probe/target/btf.c util/synthesize/bpf-symbols.c util/synthesize/format-enums.c
SOURCES_OF_capstone := util/arch/decode.c util/arch/effects.c
SOURCES_OF_ncursesw := $(wildcard util/ui/*.c)
SOURCES_OF_libdebuginfod := util/cache/debuginfod.c

LIBRARIES := CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' scripts/libraries

is_set = $(filter-out 0,$(1))
UNWANTED := $(if $(call is_set,$(NO_LIBBPF)),libbpf) $(if $(call is_set,$(NO_CAPSTONE)),capstone) \
	$(if $(call is_set,$(NO_NCURSES)),ncursesw) $(if $(call is_set,$(NO_DEBUGINFOD)),libdebuginfod)
LACKING := $(shell $(LIBRARIES) lacking)
LEFT_OUT := $(sort $(UNWANTED) $(LACKING))

# $(call util_objects,LIBRARIES_LEFT_OUT)
util_objects = $(patsubst %.c,$(BUILD)/%.o,$(1:%=util/without/%.c) \
	$(filter-out util/without/% util/static/% $(foreach name,$(1),$(SOURCES_OF_$(name))),$(UTIL_SOURCES))) \
	$(BUILD)/syscall-numbers.o

WITHOUT_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard util/without/*.c))
