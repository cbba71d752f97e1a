# SPDX-License-Identifier: GPL-2.0-or-later
# 'make lint'. Each C file has a stamp, so a second run checks only what has changed.

CLANG_TIDY ?= clang-tidy

# Kernel modules need the kernel's own flags, so they are only checked for layout.
LINT_SOURCES := $(filter-out tests/fixtures/module/%,$(filter %.c,$(C_FILES)))
LINT_STAMPS := $(LINT_SOURCES:%=$(BUILD)/lint/%.ok)
SCRIPTS = $(shell grep -rlIE '^\#!.*sh$$' .ci scripts tests) $(wildcard tests/lib/*.bash scripts/*/*.bash)
PAGE_MODULES := $(wildcard util/export/page/*/*.js)
PAGE_TOOLS := tests/page/node_modules/.bin

.PHONY: lint lint-all lint-format lint-shell lint-layers lint-page lint-c

lint:
	@$(MAKE) --no-print-directory -k -Otarget $(PARALLEL) lint-all

lint-all: lint-format lint-shell lint-layers lint-page lint-c

lint-format:
	$(call say,FORMAT,'C files') $(CLANG_FORMAT) --dry-run -Werror $(C_FILES)

# shellcheck does not follow bats's 'load', and would take the helpers' variables for unset.
lint-shell:
	$(call say,SHELL,'scripts and tests') shellcheck $(SCRIPTS)
	@shellcheck -e SC2154 $(wildcard tests/*/*.bats)

lint-layers:
	$(call say,LAYERS,util) scripts/check-layers util

lint-page:
	@scripts/install-page-tools
	$(call say,ESLINT,'pages and their driver') $(PAGE_TOOLS)/eslint -c tests/page/eslint.config.js \
		$(PAGE_MODULES) tests/page/*.js
	$(if $(PAGE_MODULES),$(call say,TSC,pages) $(PAGE_TOOLS)/tsc -p tests/page/tsconfig.pages.json)
	$(call say,TSC,tests/page) $(PAGE_TOOLS)/tsc -p tests/page

lint-c: $(LINT_STAMPS)

$(BUILD)/lint/%.ok: % .clang-tidy $(BUILD)/flags
	@mkdir -p $(@D)
	$(call say,LINT,$<) gcc $(BASE_CFLAGS) -Werror -O2 -fsyntax-only -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang $(BASE_CFLAGS) -Werror -fsyntax-only $<
	@$(CLANG_TIDY) --quiet $< -- $(BASE_CFLAGS) -fno-caret-diagnostics
	@touch $@

-include $(wildcard $(LINT_STAMPS:.ok=.d))
