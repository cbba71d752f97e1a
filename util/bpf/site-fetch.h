/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * BPF instructions that read one field of a probe or a tracepoint. The sites of a probe's event may
 * each fetch it in their own way. It starts zeroed except for its first group of members.
 */
#pragma once

#include "bpf/assembler.h"
#include "tracepoint/format.h"

struct site_fetch {
	const struct tracepoint *format;
	/* NULL for a tracepoint. Those that differ are at different offsets in their pages. */
	const struct probe_def *sites;
	size_t site_count;
	instruction_vec *code;
	int offset; /* for record-fetch.h: of the record from RECORD_BASE, a multiple of 8 */

	struct assembler assembler;
};

/* One argument of a site, with the text that it points into. */
struct fetch_word {
	char *words;
	const char *fetch, *type;
};

void fetch_word__free(struct fetch_word *argument);

/* That of a probe's first argument, which comes after the kernel's own. */
const struct format_field *site_fetch__first_field(const struct site_fetch *fetch);
/* Calls @emit for each site that fetches in its own way. A hit runs only its site's part. */
struct error *site_fetch__at_each_site(struct site_fetch *fetch,
				       struct error *(*emit)(struct site_fetch *fetch,
							     const void *context),
				       const void *context);
void site_fetch__free(struct site_fetch *fetch);

/* The rest are for @emit. */

struct fetch_word site_fetch__word(const struct site_fetch *fetch,
				   const struct format_field *field);
/* Leaves in VALUE a number, or the address of a string or an array; 0 after a bad pointer. */
struct error *site_fetch__evaluate(struct site_fetch *fetch, const struct fetch_word *argument);
/* The same for the number that the site calls @name, or 0. It needs no ->format. */
struct error *site_fetch__named(struct site_fetch *fetch, const char *name);
/* Leaves in VALUE the address of a tracepoint's field, or of the text that it locates. */
struct error *site_fetch__find_field(struct site_fetch *fetch, const struct format_field *field);
/* These are of the argument that was evaluated last. */
bool site_fetch__is_in_user_space(const struct site_fetch *fetch,
				  const struct fetch_word *argument);
s32 site_fetch__string_helper(const struct site_fetch *fetch, const struct fetch_word *argument);
/* Reads from the address in VALUE. */
void site_fetch__copy(struct site_fetch *fetch, s32 helper, u8 base, int offset, u32 size);
