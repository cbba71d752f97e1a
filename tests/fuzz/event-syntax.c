// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of -e, against a made-up tracefs and sysfs. */
#include "event/selection.h"
#include "fuzz.h"

struct error *fuzz(struct cursor input)
{
	GUARD(selection__free) struct selection selection = { .tracefs.root = "tracefs" };
	AUTO_FREE char *text = fuzz__text(input);

	setenv("SYSFS_PATH", "sys", false);
	TRY(selection__parse(&selection, text));
	assert(selection.events.all.len && selection.events.all.len == selection.options.len);
	vec__for_each(event, &selection.events.all) {
		assert((*event)->leader <= (*event)->index);
		fuzz__touch((*event)->name);
	}
	return NULL;
}
