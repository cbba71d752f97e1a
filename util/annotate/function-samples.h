/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The samples of one group of a table, by function and offset. It starts zeroed, and holds
 * while the session's locations do.
 */
#pragma once

#include "probe/spec/names.h"
#include "profile/table.h"

struct offset_weight {
	u64 binary, start; /* together they tell one function from another */
	u64 offset;
	u32 location, member;
	struct weight weight;
};

struct hot_function {
	const struct offset_weight *first, *end;
	u64 period; /* of the table's leader */
};

struct function_samples {
	const struct table *table;
	u32 event;
	VEC(struct offset_weight) all;
	VEC(struct hot_function) functions; /* the hottest first */
};

#define AUTO_FUNCTION_SAMPLES GUARD(function_samples__free)

/* With @name, ->functions has only those that it matches. */
void function_samples__collect(struct function_samples *samples, const struct table *table,
			       u32 event, const struct name_pattern *name);
/*
 * Collects from the first group in which a function has samples; with @name, one that it matches.
 * That leaves @name in the first mode that matches anything. Returns false if there is none.
 */
bool function_samples__find(struct function_samples *samples, const struct table *table,
			    struct name_pattern *name);
/* The function that a location with a symbol is in. It may have no samples. */
struct hot_function function_samples__function_of(const struct function_samples *samples,
						  u32 location);
void function_samples__free(struct function_samples *samples);
