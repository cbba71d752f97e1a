/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns the values of a call into text: the labels of --by, and the lines of slow calls. It starts
 * zeroed except for its first group of members.
 */
#pragma once

#include "analysis/latency/slowest.h"
#include "analysis/latency/table.h"
#include "replay/consumer.h"
#include "replay/session.h"
#include "sys/cgroup.h"

/* What a probe has fetched at one side of a call, laid out as its event's raw data. */
struct call_values {
	const struct timed_probe *probe;
	struct cursor raw;
};

/* The task at the entry. */
struct call_task {
	const char *comm; /* safe for a terminal */
	u64 cgroup;
};

struct value_printer {
	const struct latency_plan *plan;
	struct latency_table *table;
	struct session *session;
	struct rows *rows;
	u64 max_stack;
	struct slowest_calls *slowest; /* if set, slow calls go there and not to ->rows */

	struct cgroup_names cgroups;
	struct buf text;
	bool has_printed;
};

/* The label for the side of @values, which the caller frees; or NULL. @hit was taken there. */
char *value_printer__label(struct value_printer *printer, struct call_values values,
			   struct call_task task, const struct hit *hit);
/* @hit was taken at the end of the call. */
struct error *value_printer__slow_call(struct value_printer *printer,
				       const struct call_values values[SIDE_COUNT],
				       const char *const labels[SIDE_COUNT], u64 duration,
				       const struct hit *hit);
void value_printer__free(struct value_printer *printer);
