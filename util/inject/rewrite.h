/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a recording anew: whole, uncompressed and in time order. */
#pragma once

#include "replay/session.h"

struct record_editor {
	void *state;
	/* What it appends to @out comes before @record, or with *@is_replaced in its place. */
	struct error *(*edit)(void *state, const struct record *record, struct buf *out,
			      bool *is_replaced);
};

typedef VEC(struct record_editor) record_editor_vec;

static inline void record__copy(const struct record *record, struct buf *out)
{
	buf__add(out, record->body.next - sizeof(struct perf_event_header),
		 record->body.left + sizeof(struct perf_event_header));
}

/* Fails if the recording cannot be written anew, or not to @output. Call it first. */
struct error *rewrite__check(const struct recording *recording, const char *output);
/*
 * @build_ids has records for the table of build-ids, besides those that the recording has. Each
 * record goes to the @editors in turn, until one replaces it. Deferred call chains are joined.
 */
struct error *rewrite__recording(struct session *session, const struct buf *build_ids,
				 const record_editor_vec *editors, const char *output);
