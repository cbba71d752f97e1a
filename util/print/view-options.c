// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/view-options.h"

#define MAX_COLUMN_WIDTH 10000

struct error *view__parse_threshold(void *callgraph, const char *text)
{
	struct callgraph_options *options = callgraph;

	options->has_threshold = true;
	return option__parse_percent("it", text, &options->threshold);
}

struct error *view__parse_widths(void *value, const char *text)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};
	u32_vec *widths = value;
	u64 width;

	widths->len = 0;
	text__split_list(&arena, text, &items);
	vec__for_each(item, &items)
		if (text__to_u64(*item, &width) && width <= MAX_COLUMN_WIDTH)
			vec__push(widths, width);
	if (!items.len || widths->len < items.len)
		return error__usage("-w takes widths from 0 to %d, not '%s'", MAX_COLUMN_WIDTH,
				    text);
	return NULL;
}
