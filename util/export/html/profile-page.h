/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The page of one profile, or of two that are compared. page/profile/data.js has its members. */
#pragma once

#include "annotate/options.h"
#include "export/flame.h"
#include "io/log.h"
#include "output/json.h"
#include "output/sink.h"
#include "profile/pairing.h"

/* People pass pages on, so these are left out unless they are asked for. */
enum embedded {
	EMBED_SOURCE = 1 << 0,
	EMBED_ASM = 1 << 1,
	EMBED_FIELDS = 1 << 2,
	EMBED_COMMAND = 1 << 3,
};

struct profile_page {
	const struct profile *profiles[SIDE_COUNT]; /* with ->has_self; the second may be NULL */
	const event_pair_vec *pairs;		    /* only with two */
	const struct buf *notes;		    /* from log__copy_to() */
	unsigned int embedded;
	const struct annotation_options *annotation; /* for source and instructions */
	const struct buf *side_notes; /* with two: an array of what was said of each */
};

static inline bool profile_page__has_code(const struct profile_page *page)
{
	return page->embedded & (EMBED_SOURCE | EMBED_ASM);
}

/* @output is as sink__open() takes it. */
struct error *profile_page__write(const struct profile_page *page, const char *output);

/* The rest are its parts. Each adds members to @json, and any columns of varints to @columns. */

void page_facts__add(const struct profile *profile, bool with_command, struct json *json);
void page_timeline__add(const struct timeline *timeline, const struct flame *flame,
			struct json *json, struct buf *columns);
/* Gives each of the flame's series a site plus one, or 0. Limits the mode of @sink. */
void page_source__add(const struct profile_page *page, const struct flame *flame, u32_vec *sites,
		      struct json *json, struct sink *sink);
