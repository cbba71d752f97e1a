/* SPDX-License-Identifier: GPL-2.0-or-later */
/* report --format html. */
#pragma once

#include "export/export.h"
#include "export/html/profile-page.h"
#include "series/series.h"

#define EMBED_OPTION(embedded)                                                   \
	OPT_CALLBACK(0, "embed", report_page__parse_embedded, embedded, "parts", \
		     "put source, asm, fields, command or all in the page",      \
		     .values = VALUES("source", "asm", "fields", "command", "all"))

/* Adds the bits of enum embedded that a list names to an unsigned int. */
struct error *report_page__parse_embedded(void *embedded, const char *list);
/*
 * Replays the series, gives the warnings that follow a report, and then writes @page with them
 * and the profile.
 */
struct error *report_page__run(struct profile_page page, struct series *series,
			       const struct export_options *options, size_t max_stack);
