/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a flame graph draws: stacks of names, sorted so that those which start alike are neighbours.
 * It starts zeroed, and needs nothing of the profiles once it is built.
 */
#pragma once

#include "profile/profile.h"

#define FLAME_MAX_SIDES 2

/* page/model.js has the same list. */
enum label_kind {
	LABEL_USER,
	LABEL_INLINED,
	LABEL_KERNEL,
	LABEL_JIT,
	LABEL_UNNAMED,
	LABEL_THREAD,
	LABEL_STATE,
};

/* The text is safe for a terminal. All unnamed code of one binary has one label. */
struct flame_label {
	const char *name, *binary; /* the second is empty if there is not just one */
	enum label_kind kind;
};

/* Whose samples a stack counts: the number of a profile, and indexes into that profile. */
struct flame_series {
	u32 side, event, thread;
};

struct flame_stack {
	const u32 *labels; /* the thread's name, any state, then the frames from the outermost */
	u32 depth;
	u32 shared; /* how many labels start the stack before it too */
	u32 series;
	struct weight weight;
};

struct flame {
	VEC(struct flame_label) labels; /* sorted by name */
	struct intern_table series;	/* of struct flame_series */
	VEC(struct flame_stack) stacks;
	struct arena arena;
};

#define AUTO_FLAME GUARD(flame__free)

/* Frames of several profiles are matched by name alone, since their binaries' names may differ. */
void flame__build(struct flame *flame, const struct profile *const *profiles, u32 sides);
void flame__free(struct flame *flame);

static inline const struct flame_series *flame__series(const struct flame *flame, u32 id)
{
	return intern__get(&flame->series, id);
}
