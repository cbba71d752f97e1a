/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Prints samples one by one, as perf script does. It starts zeroed except for its first group of
 * members.
 */
#pragma once

#include "replay/consumer.h"
#include "replay/session.h"

enum script_field {
	FIELD_COMM = 1 << 0,
	FIELD_PID = 1 << 1,
	FIELD_TID = 1 << 2,
	FIELD_CPU = 1 << 3,
	FIELD_TIME = 1 << 4,
	FIELD_PERIOD = 1 << 5,
	FIELD_EVENT = 1 << 6,
	FIELD_TRACE = 1 << 7,
	FIELD_ADDR = 1 << 8,
	FIELD_IP = 1 << 9,
	FIELD_SYM = 1 << 10,
	FIELD_SYMOFF = 1 << 11,
	FIELD_DSO = 1 << 12,
	FIELD_SRCLINE = 1 << 13,
	FIELD_MISC = 1 << 14,
	FIELD_STATE = 1 << 15,
};

struct script_options {
	bool replace_fields;
	u32 added, removed; /* script_field bits */
	bool nanoseconds, hide_stacks;
	bool mappings, tasks, switches, losses; /* the other records to print */
	u64 max_stack;
};

/* Parses -F. It has the form of an option's callback. */
struct error *script__parse_fields(void *options, const char *list);

struct script_event {
	u32 fields;
	bool stack;
	const char *label;
	const struct tracepoint *tracepoint;
};

/* A location's line in a stack, as printed with these fields. */
struct script_frame {
	const char *line;
	u32 size, fields;
};

struct script {
	struct session *session;
	const struct script_options *options;
	/* Takes the text whenever there is ->flush_size of it. */
	struct error *(*flush)(void *output, struct buf *text);
	void *output;
	size_t flush_size;
	s32 hidden_pid; /* whose samples are left out, or 0 */
	u64 max_hits;	/* after which the rest are left out, or 0 */

	u64 hits;
	VEC(struct script_event) events;
	VEC(struct script_frame) frames;
	struct arena arena, frame_texts;
	struct handler handlers[2];
	bool has_lines;
	struct buf out; /* the caller flushes what is left at the end */
};

#define AUTO_SCRIPT GUARD(script__free)

/* Fails if a field that was asked for cannot be printed. */
struct error *script__init(struct script *script);
struct consumer script__consumer(struct script *script);
void script__free(struct script *script);
