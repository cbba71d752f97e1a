/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a flame graph draws: stacks of names, sorted so that those which start alike are neighbours.
 * It starts zeroed except for its first member, and holds while the profiles' sessions do.
 */
#pragma once

#include "profile/profile.h"

#define FLAME_MAX_SIDES 2

enum label_kind {
	LABEL_USER,
	LABEL_INLINED,
	LABEL_KERNEL,
	LABEL_JIT,
	LABEL_UNNAMED,
	LABEL_THREAD,
	LABEL_STATE,
};

/*
 * A function has one label where a text report has one row, and all unnamed code of one binary has
 * one. The text is safe for a terminal.
 */
struct flame_label {
	const char *name, *binary;
	enum label_kind kind;
	u32 side;			 /* the number of its profile; 0 for a thread or a state */
	const struct location *location; /* one that it stands for; NULL for those */
};

/* Whose samples a stack counts: the number of a profile, and indexes into that profile. */
struct flame_series {
	u32 side, event, thread;
	u32 location; /* with ->by_location, the one that was sampled */
};

/* A function at one of its lines. */
struct flame_line {
	u32 label;
	struct source_line source;
};

struct flame_stack {
	const u32 *labels; /* the thread's name, any state, then the frames from the outermost */
	u32 depth;
	u32 shared; /* how many labels start the stack before it too */
	u32 series;
	struct weight weight;
};

struct flame {
	/*
	 * Optional, for one profile: stacks are kept apart by their sampled address and by the line
	 * of each frame. A frame is then an index into ->lines plus the number of labels.
	 */
	bool by_location;
	VEC(struct flame_label) labels; /* sorted by name */
	VEC(struct flame_line) lines;
	struct intern_table series; /* of struct flame_series */
	VEC(struct flame_stack) stacks;
	u32_vec merged_into; /* with a timeline: by the profile's stack, an index into those */
	struct arena arena;
};

#define AUTO_FLAME GUARD(flame__free)

void flame__build(struct flame *flame, const struct profile *const *profiles, u32 sides);
void flame__free(struct flame *flame);

static inline const struct flame_series *flame__series(const struct flame *flame, u32 id)
{
	return intern__get(&flame->series, id);
}
