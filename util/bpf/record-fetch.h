/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * BPF instructions that read the fields of a probe or a tracepoint, and lay them out as the event's
 * raw data. Each string gets a fixed room after the fields. It starts zeroed except for its first
 * group of members.
 */
#pragma once

#include "bpf/assembler.h"
#include "tracepoint/format.h"

/* The register with the address of the zeroed memory that holds the record. */
#define RECORD_BASE BPF_REG_8
/* A longer string is cut, and ends in "...". */
#define RECORD_STRING_SIZE 256
/* The stack down to here is used by these instructions. */
#define RECORD_FETCH_LAST_SLOT (SCRATCH_SLOT - RECORD_STRING_SIZE)

struct record_fetch {
	const struct tracepoint *format;
	/* NULL for a tracepoint. They were made with probe_options.has_distinct_sites. */
	const struct probe_def *sites;
	size_t site_count;
	instruction_vec *code;
	int offset; /* of the record from RECORD_BASE, a multiple of 8 */

	struct assembler assembler;
};

/* A multiple of 8. */
u32 record_fetch__size(const struct tracepoint *format);
/* Where in the record the room for a string is. */
u32 record_fetch__text_offset(const struct tracepoint *format, const struct format_field *field);
/* Fills the record. */
struct error *record_fetch__all(struct record_fetch *fetch);
/* Mixes a field of the filled record into a register, as emit__hash() does. */
void record_fetch__hash_field(struct record_fetch *fetch, const struct format_field *field,
			      u8 hash);

/* Calls @emit for each site that fetches in its own way. A hit runs only its site's instructions.
 */
struct error *record_fetch__at_each_site(struct record_fetch *fetch,
					 struct error *(*emit)(struct record_fetch *fetch,
							       const void *context),
					 const void *context);
/* In such a call: leaves in VALUE a number with its sign extended, or the hash of a text. */
struct error *record_fetch__key(struct record_fetch *fetch, const struct format_field *field);
/* The same for the number that the site calls @name, or 0. It needs no ->format. */
struct error *record_fetch__named(struct record_fetch *fetch, const char *name);

/*
 * A program that may not sleep cannot read a page that is not in memory. This loads one to run
 * before it and bring those pages in. If the event reads no program's memory, *@fd is left alone.
 */
struct error *record_fetch__load_prefault(const struct tracepoint *format,
					  const struct probe_def *sites, size_t site_count,
					  int *fd);
void record_fetch__free(struct record_fetch *fetch);
