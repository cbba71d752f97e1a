/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks in their order, and which of them the user has chosen. It starts zeroed. */
#pragma once

#include "selftest/check.h"

struct planned_check {
	const struct selftest *check;
	size_t number;
	bool is_chosen, is_skipped;
};

typedef VEC(struct planned_check) check_plan;

/*
 * A word is a number, or a part of a name in any case; one that fits no check is an error. Without
 * @words, which ends with NULL, all are chosen. @skip_lists have words between commas.
 */
struct error *check_plan__make(check_plan *plan, const char *const *words,
			       const string_vec *skip_lists);
