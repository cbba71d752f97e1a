/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What kperf latency times: from its command line to the probes that mark where calls and spans
 * begin and end. A span is timed as a call of one function, whose entry is --from and whose return
 * is --to. The plan starts zeroed except for its first group of members, and owns the rest.
 */
#pragma once

#include "measure/setup.h"
#include "tracepoint/format.h"

#define GROUPINGS_MAX 8
#define SPAN_KEYS_MAX 4

enum call_side {
	SIDE_ENTRY,
	SIDE_END,
	SIDE_COUNT
};

/* One item of --by. */
struct grouping {
	const char *text;
	enum {
		BY_VALUE,
		BY_CALLER,
		BY_COMM,
		BY_PID,
		BY_CGROUP
	} kind;
	enum call_side side; /* where it is read */
	const char *field;   /* of a value */
};

/* A field of an event, and what the user calls it. */
struct named_field {
	const char *name, *field;
};

typedef VEC(struct named_field) named_field_vec;

/* --from or --to. */
struct span_end {
	const char *text;
	const char *tracepoint; /* NULL for a probe */
	size_t request;		/* of a probe: its index in the request */
	named_field_vec fields; /* that the text names */
};

/* One step of one function, at all the sites of one event. */
struct timed_probe {
	enum call_step step;
	u32 function;		       /* its row, which --merge shares among several */
	u32 event;		       /* its index in the selection */
	const struct probe_def *sites; /* NULL for one of the kernel's tracepoints */
	size_t site_count;
	const struct tracepoint *format;		/* as the kernel has it */
	const struct format_field *keys[SPAN_KEYS_MAX]; /* of a span */
};

struct latency_plan {
	struct measure_setup *setup;
	string_vec by;
	bool has_threshold;
	u64 threshold; /* of a slow call */
	bool any_process;
	u64 max_pending; /* calls that may be in progress or abandoned at one time */

	struct span_end ends[SIDE_COUNT];
	size_t key_count;
	bool keys_are_per_process;
	VEC(struct grouping) groupings;
	string_vec functions;		/* their names, safe for a terminal */
	VEC(struct timed_probe) probes; /* where two share an event, the later takes a hit first */
	struct arena arena;
};

/* Places the probes, and selects their events in ->setup. */
struct error *latency_plan__place(struct latency_plan *plan, const char *const *command);
void latency_plan__free(struct latency_plan *plan);

static inline bool latency_plan__is_span(const struct latency_plan *plan)
{
	return plan->ends[SIDE_ENTRY].text;
}

static inline bool latency_plan__shows_values(const struct latency_plan *plan)
{
	return plan->has_threshold || plan->groupings.len;
}

static inline enum call_side timed_probe__side(const struct timed_probe *probe)
{
	return probe->step == STEP_ENTRY ? SIDE_ENTRY : SIDE_END;
}

/* A function that makes a tail call to another shares its frame, so their slots must differ. */
static inline u32 timed_probe__point(const struct timed_probe *probe)
{
	return probe->sites->point;
}

static inline bool timed_probe__is_uprobe(const struct timed_probe *probe)
{
	return probe->sites && probe->sites->is_uprobe;
}

bool timed_probe__key_is_text(const struct timed_probe *probe, size_t index);
/* Whether a field holds the value of @grouping, or a part of it. */
bool grouping__has_field(const struct grouping *grouping, const struct format_field *field);
/* A span is matched by the values that are called key, key1, key2 and so on. */
bool span__is_key(const char *name);
