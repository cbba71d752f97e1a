/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A line of JSON for each sample; Documentation/kperf-fleet.md has the schema. A row depends only
 * on its sample. The struct starts zeroed and holds nothing but caches, so each thread has its own.
 */
#pragma once

#include "data/features.h"
#include "replay/consumer.h"
#include "replay/session.h"
#include "script/field-columns.h"
#include "script/fields.h"
#include "script/padded-text.h"

struct row_event {
	struct padded_text head; /* the members that all of its rows have */
	struct field_columns columns;
	bool has_clock;
	struct clock_data clock;
};

struct row_location {
	struct padded_text own, frame; /* as the sample's code, and in a stack */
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
