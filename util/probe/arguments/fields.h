/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields that a value takes in a probe's event. probe-fields/probe-field.h describes their
 * tags. */
#pragma once

#include "probe/arguments/fetch.h"

/*
 * Marks a fetch that the kernel cannot make: it starts from the running task, or would load 8 bytes
 * for a 4-byte pointer. The kernel only reserves the field, and bpf/fetch-program.h reads the
 * value.
 */
#define DEFERRED_FETCH '!'

/* Returns the FETCH:TYPE of a word such as NAME=!FETCH:TYPE, or else NULL. */
const char *fields__deferred_fetch(const char *word);
/* Appends @arguments as the kernel takes them. */
void fields__reserve_deferred(const char *arguments, struct buf *out);

/* A deferred fetch of the value that the entry of the same call had under the same name. */
#define FETCH_ENTRY "$entry"

/* Those of one site. It starts zeroed. */
struct fields {
	size_t kept; /* how many more fields a struct or a string must leave room for */

	fetch_vec fetches;
	struct buf text;   /* " NAME=FETCH:TYPE" for each field */
	struct buf labels; /* as in probe-fields/probe-label.h */
};

struct fields_mark {
	size_t fetches, text, labels;
};

/*
 * The error's message completes a sentence that starts with the argument. After one, the caller
 * truncates the fields.
 */
struct error *fields__add(struct fields *fields, struct probe_target *target,
			  const struct site *site, const struct fetch *fetch);
struct fields_mark fields__mark(const struct fields *fields);
void fields__truncate(struct fields *fields, struct fields_mark mark);
void fields__free(struct fields *fields);
