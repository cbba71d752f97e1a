// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/library.h"
#include "ui/browser.h"

struct error *browser__check(void)
{
	return error__prefix(library__left_out("ncurses"), "there is no browser");
}

struct error *browser__run(struct view *view UNUSED,
			   const struct annotation_options *options UNUSED,
			   struct live_source *live UNUSED)
{
	return browser__check();
}

struct error *browser__annotate(struct view *view UNUSED, u32 event UNUSED, u32 location UNUSED,
				const struct annotation_options *options UNUSED)
{
	return browser__check();
}
