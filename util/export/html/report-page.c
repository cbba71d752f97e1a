// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/html/report-page.h"

/* These keep a page quick to open, and small enough to pass on. */
#define MAX_SAMPLES 1500000
#define MAX_SPANS 500000
#define MAX_MARKERS 100000

struct error *report_page__parse_embedded(void *embedded, const char *list)
{
	static const char *const names[] = { "source", "asm", "fields", "command" };
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec parts = {};

	text__split_list(&arena, list, &parts);
	if (!parts.len)
		return error__usage("--embed names nothing");
	vec__for_each(part, &parts) {
		unsigned int bits = 0;

		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			bits |= (unsigned int)(streq(*part, names[i]) || streq(*part, "all")) << i;
		if (!bits)
			return error__usage(
				"--embed takes source, asm, fields, command or all, not '%s'",
				*part);
		*(unsigned int *)embedded |= bits;
	}
	return NULL;
}

struct error *report_page__run(struct profile_page page, struct series *series,
			       const struct export_options *options, size_t max_stack)
{
	AUTO_TIMELINE struct timeline timeline = { MAX_MARKERS, page.embedded & EMBED_FIELDS,
						   .samples.limit = MAX_SAMPLES,
						   .spans.limit = MAX_SPANS };
	AUTO_PROFILE struct profile profile = { .has_self = true, .timeline = &timeline };

	TRY(export__collect(&profile, series->session, options, max_stack));
	series__warn_of_losses(series);
	TRY(session__finish(series->session));

	AUTO_ERROR struct error *incomplete = series__check_complete(series);

	if (incomplete)
		log__copy_only(incomplete->message);
	page.profiles[0] = &profile;
	return profile_page__write(&page, options->output) ?: take(incomplete);
}
