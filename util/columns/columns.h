/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The columns of a report: what each shows, and which the user chose. */
#pragma once

#include "columns/cells.h"
#include "data/topology.h"

/* It starts zeroed. */
struct columns {
	VEC(struct column) all; /* in the order shown */
	u32_vec sort_order;	/* indexes into ->all */
	bool symbol_leads;	/* -s starts with the symbol */
	u64 quantum;		/* of the time key, in nanoseconds */
	bool nanoseconds;
	u32 levels;		  /* of the hierarchy; 0 for a flat table */
	struct topology topology; /* read only for the socket key */
	struct arena arena;
};

struct column_choice {
	const char *sort, *fields;  /* -s and -F; either may be NULL, or start with + */
	const char *keys, *quantum; /* the default of -s, and --time-quantum; either may be NULL */
	const char *last_keys;	    /* added after those of -s; may be NULL */
	bool children, samples, period, cpu_utilization, nanoseconds, raw_trace, hierarchy;
	bool parent;	   /* add that key */
	bool is_of_memory; /* the rows count latencies */
	bool has_branches; /* the rows count branches */
};

struct error *columns__choose(struct columns *columns, const struct session *session,
			      const struct column_choice *choice);
/* After that, for each recording of a series: checks that it has what the keys show. */
struct error *columns__bind(struct columns *columns, const struct recording *recording,
			    const struct column_choice *choice);
/* The column with this name, or NULL. */
const struct column *columns__find(const struct columns *columns, const char *name);
/* Whether a tracepoint field's column is for this event. */
bool column__has_event(const struct column *column, const struct event *event);
bool columns__read_symbols(const struct columns *columns);
/* Whether any of them shows source lines or files. */
bool columns__read_lines(const struct columns *columns);
void columns__free(struct columns *columns);
