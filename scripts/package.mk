# SPDX-License-Identifier: GPL-2.0-or-later
# Installing, and packing for installation elsewhere.

bindir ?= $(prefix)/bin
datadir ?= $(prefix)/share
mandir ?= $(datadir)/man
bashdir ?= $(datadir)/bash-completion/completions
zshdir ?= $(datadir)/zsh/site-functions

MAN_PAGES := $(patsubst Documentation/%.md,$(BUILD)/man/%.1,$(wildcard Documentation/kperf*.md))
# All that is not made by the build, also outside a git checkout.
DIST_FILES = $(wildcard *.[ch] *.md .clang-* .gitignore .shellcheckrc) \
	.ci COPYING Documentation Makefile compat scripts tests util

.PHONY: man install uninstall dist deb

man: $(MAN_PAGES)

$(BUILD)/man/%.1: Documentation/%.md scripts/man-page.awk
	@mkdir -p $(@D)
	$(call say,MAN,$<) awk -f scripts/man-page.awk -v name=$* -v version=$(VERSION) $< >$@

install: $(KPERF) $(MAN_PAGES)
	install -D -m 755 $(KPERF) '$(DESTDIR)$(bindir)/kperf'
	install -D -m 644 -t '$(DESTDIR)$(mandir)/man1' $(MAN_PAGES)
	install -D -m 644 scripts/completion/kperf.bash '$(DESTDIR)$(bashdir)/kperf'
	install -D -m 644 scripts/completion/_kperf '$(DESTDIR)$(zshdir)/_kperf'

uninstall:
	rm -f '$(DESTDIR)$(bindir)/kperf' '$(DESTDIR)$(bashdir)/kperf' '$(DESTDIR)$(zshdir)/_kperf' \
		$(MAN_PAGES:$(BUILD)/man/%='$(DESTDIR)$(mandir)/man1/%')

dist:
	@mkdir -p $(BUILD)
	$(call say,TAR,$(BUILD)/kperf-$(VERSION).tar.gz) tar -czf $(BUILD)/kperf-$(VERSION).tar.gz \
		--sort=name --owner=0 --group=0 --numeric-owner --exclude-backups --exclude=__pycache__ --exclude=node_modules \
		--transform 's|^|kperf-$(VERSION)/|S' $(DIST_FILES)

deb:
	@scripts/install-deps build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s $(PARALLEL) install prefix=/usr zshdir=/usr/share/zsh/vendor-completions \
		DESTDIR='$(abspath $(BUILD))/deb'
	@scripts/make-deb $(BUILD)/deb $(VERSION) $(BUILD)
