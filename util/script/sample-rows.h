/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A line of JSON for each sample; Documentation/kperf-fleet.md has the schema. A row depends only
 * on its sample. The struct starts zeroed and holds nothing but caches, so each thread has its own.
 */
#pragma once

#include "replay/consumer.h"
#include "replay/session.h"
#include "script/field-columns.h"
#include "script/fields.h"

/* Text that is padded, so that it can be copied in whole blocks. */
struct row_piece {
	const char *text;
	size_t size;
};

struct row_event {
	struct row_piece head; /* the members that all of its rows have */
	struct field_columns columns;
};

struct row_location {
	struct row_piece own, frame; /* as the sample's code, and in a stack */
};

struct sample_rows {
	VEC(struct row_event) by_event;
	VEC(struct row_location) by_location;
	struct arena arena;
};

struct row_options {
	bool hides_stack, has_lines;
	u64 max_stack;
};

/* Fails unless -F asks for nothing, or only for source lines. */
struct error *sample_rows__check_fields(const struct field_requests *requests);
void sample_rows__print(struct sample_rows *rows, struct session *session,
			struct row_options options, const struct hit *hit, struct buf *out);
/* Leaves it zeroed, and ready for use. */
void sample_rows__free(struct sample_rows *rows);
