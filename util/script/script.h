/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Prints samples one by one, as perf script does. It starts zeroed except for its first group of
 * members.
 */
#pragma once

#include "data/features.h"
#include "output/async-writer.h"
#include "script/code-lines.h"
#include "script/event-files.h"
#include "script/instructions.h"
#include "script/metrics.h"
#include "script/sample-rows.h"

struct script_options {
	struct field_requests fields;
	bool nanoseconds, hide_stacks, is_narrow, shows_kernel_path;
	bool as_rows;			  /* each sample is a line of JSON */
	bool since_first, since_previous; /* how times are counted */
	bool dumps;			  /* each record is printed in full first */
	bool splits_events;		  /* each event's samples go to a file */
	const char *input;		  /* what those files are named after; may be NULL */
	/* The other records to print. */
	bool mappings, tasks, switches, losses, namespaces, cgroups, bpf, text_pokes, rounds;
	u64 max_stack, max_blocks;
	const char *last_frames; /* the functions at which a stack ends; may be NULL */
};

struct script_event {
	struct event_fields fields;
	const char *label;
	const struct tracepoint *tracepoint;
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
	/* Optional: what ->flush writes to. Samples may then be formatted on every CPU. */
	struct async_writer *writer;

	u64 hits;
	u64 printed_fields; /* those that any event shows */
	u64 base_time;	    /* what the printed times count from */
	VEC(struct script_event) events;
	struct arena arena;
	struct clock_data clock;
	struct address_names names;
	struct code_lines code;
	struct instructions instructions;
	struct source_lines sources;
	struct sample_metrics metrics;
	struct event_files files;
	struct sample_rows rows;
	struct tracing *tracing; /* of a fork */
	u64 first_part;		 /* the writer's number for the first chunk of the replay */
	size_t fork_count;
	struct handler handlers[2];
	struct consumer_forks forks;
	struct buf out; /* the caller flushes what is left at the end */
};

#define AUTO_SCRIPT GUARD(script__free)

/* Fails if a field that was asked for cannot be printed. */
struct error *script__init(struct script *script);
struct consumer script__consumer(struct script *script);
/* After the last record: adds the last metrics, and completes the files of events. */
struct error *script__finish(struct script *script);
void script__free(struct script *script);
