/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The source lines that a spec refers to, and the compilation units that have code for them. */
#pragma once

#include "base/hashmap.h"
#include "dwarf/scope.h"
#include "probe/spec/spec.h"
#include "probe/target/target.h"

/* The lines of one function, or of one file, that a spec is about. */
struct passage {
	const char *function;	   /* NULL for a file */
	const char *file;	   /* to match the line tables against */
	const char *path, *folder; /* as the debug information has them */
	u32 first_line;		   /* the function's; 0 for a file */
	u32_vec units;
	struct hashmap owners; /* the indexed_function of each instance, by unit and DIE */
};

typedef VEC(struct passage) passage_vec;

static inline u64 passage__owner_key(u32 unit, u64 die)
{
	return (u64)unit << 40 | die;
}

/* The function of the passage that a scope, which may be NULL, is in a copy of; or NULL. */
static inline const struct indexed_function *passage__owner(const struct passage *passage, u32 unit,
							    const struct scope *scope)
{
	return scope ? hashmap__get_pointer(&passage->owners,
					    passage__owner_key(unit, scope__function(scope).die)) :
		       NULL;
}

/* One for each definition that the spec names. The caller frees them with passages__free(). */
struct error *passages__find(struct probe_target *target, const struct probe_spec *spec,
			     passage_vec *passages);
void passages__free(passage_vec *passages);
/* Appends the lines that can be probed, sorted. */
void passage__lines(struct probe_target *target, const struct passage *passage, u32_vec *lines);
