/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The columns of a report: what each shows, and which the user chose. */
#pragma once

#include "profile/cells.h"

/* It starts zeroed. */
struct columns {
	VEC(struct column) all; /* in the order shown */
	u32_vec sort_order;	/* indexes into ->all */
	bool symbol_leads;	/* -s starts with the symbol */
	u64 quantum;		/* of the time key, in nanoseconds */
	struct arena arena;
};

struct column_choice {
	const char *sort, *fields;  /* -s and -F; either may be NULL, or start with + */
	const char *keys, *quantum; /* the default of -s, and --time-quantum; either may be NULL */
	bool children, samples, period, cpu_utilization;
};

struct error *columns__choose(struct columns *columns, const struct session *session,
			      const struct column_choice *choice);
/* The column with this name, or NULL. */
const struct column *columns__find(const struct columns *columns, const char *name);
/* Whether any of them shows source lines or files. */
bool columns__read_lines(const struct columns *columns);
void columns__free(struct columns *columns);
