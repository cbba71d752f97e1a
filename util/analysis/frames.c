// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/frames.h"

#include "base/text.h"

bool frame_filter__search(struct frame_filter *filter, struct locations *locations, u32 frame)
{
	const char *name = frame__function(locations, frame);
	/* Without the suffix of a copy that the compiler made, such as ".constprop.0". */
	AUTO_FREE char *function = xstrndup(name, strcspn(name, "."));
	const char *const *glob = filter->globs;

	while (*glob && !glob__matches(*glob, function))
		glob++;
	if (frame >= filter->by_location.len)
		vec__resize(&filter->by_location, frame + 1ULL);
	filter->by_location.items[frame] = 1 + !!*glob;
	return *glob;
}

void frame_filter__free(struct frame_filter *filter)
{
	vec__free(&filter->by_location);
}

void frame__describe(struct locations *locations, u32 frame, struct buf *out)
{
	const struct location *location = locations__resolve(locations, frame);

	if (!location->name)
		buf__printf(out, "%#" PRIx64, location->address);
	else if (location->offset)
		buf__printf(out, "%s+%#" PRIx64, location->name, location->offset);
	else
		buf__puts(out, location->name);
	if (location->dso->kind == DSO_MODULE) {
		buf__putc(out, ' ');
		buf__text(out, location->dso->short_name);
	}
}

void frames__print(struct locations *locations, const u32 *frames, size_t depth, const char *indent,
		   struct rows *rows)
{
	AUTO_BUF struct buf text = {};

	rows__begin_table(rows, "stack");
	for (size_t i = 0; i < depth; i++, text.len = 0) {
		frame__describe(locations, frames[i], &text);
		ROWS_CELL(rows, NULL, buf__string(&text), "\n%s%s", indent, buf__string(&text));
	}
	rows__end_table(rows);
}
