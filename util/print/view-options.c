// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/view-options.h"

struct error *view__parse_threshold(void *callgraph, const char *text)
{
	struct callgraph_options *options = callgraph;

	options->has_threshold = true;
	return option__parse_percent("it", text, &options->threshold);
}
