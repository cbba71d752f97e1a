/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source lines that a spec refers to, and the compilation units that have code for them. */
#pragma once

#include "base/hashmap.h"
#include "dwarf/scope/scope.h"
#include "probe/spec/spec.h"
#include "probe/target/target.h"

/* The lines of one function, or of one file, that a spec is about. */
struct line_range {
	const char *function;	     /* NULL for a file */
	const char *file;	     /* to match the line tables against */
	const char *path, *comp_dir; /* as the debug information has them */
	u32 first_line;		     /* the function's; 0 for a file */
	u32_vec units;
	struct hashmap owners; /* the indexed_function of each instance, by unit and DIE */
};

typedef VEC(struct line_range) line_range_vec;

static inline u64 line_range__owner_key(u32 unit, u64 die)
{
	return (u64)unit << 40 | die;
}

/* The function of the range that @scope, which may be NULL, is in a copy of; or NULL. */
static inline const struct indexed_function *line_range__owner(const struct line_range *range,
							       u32 unit, const struct scope *scope)
{
	return scope ? hashmap__get_pointer(
			       &range->owners,
			       line_range__owner_key(unit, scope__function(scope).die)) :
		       NULL;
}

/* One for each definition that the spec names. The caller frees them with line_ranges__free(). */
struct error *line_ranges__find(struct probe_target *target, const struct probe_spec *spec,
				line_range_vec *ranges);
void line_ranges__free(line_range_vec *ranges);
/* Appends the lines that can be probed, sorted. */
void line_range__lines(struct probe_target *target, const struct line_range *range, u32_vec *lines);
