/* SPDX-License-Identifier: GPL-2.0-or-later */
/* kperf diff --fail-above: whether a comparison shows a regression, and what caused it. */
#pragma once

#include "diff/comparison.h"

struct gate {
	double limit; /* in percent of the old total; negative if there is no gate */
	enum {
		GATE_BOTH,
		GATE_SHARE,
		GATE_COST
	} on;
};

extern const char *const gate_names[];

/* It has the form of an option's callback. */
struct error *gate__parse_limit(void *gate, const char *text);

static inline bool gate__is_set(const struct gate *gate)
{
	return gate->limit >= 0;
}

/* Sets ->has_failed and ->causes of each event, or else ->undecided. */
void gate__judge(const struct gate *gate, struct comparison *comparison);
bool gate__has_failed(const struct comparison *comparison);
/* Whether a row, or the sum of all, grew by more than the limit and not by chance. */
bool gate__fails(const struct gate *gate, const struct pair *pair);
/* The error that ends a command whose gate has not passed, or NULL. */
struct error *gate__verdict(const struct gate *gate, const struct comparison *comparison);
