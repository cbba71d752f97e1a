/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds and sorts stacks of numbers, many of which start alike, on every CPU. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

struct sequence {
	u32 *numbers;
	u32 length;
	u32 index; /* the caller's */
};

typedef VEC(struct sequence) sequence_vec;

/*
 * Gives each sequence room in @arena for its length, and has @fill write its numbers. That runs on
 * several threads at once.
 */
void sequences__fill(sequence_vec *sequences, struct arena *arena,
		     void (*fill)(const void *context, const struct sequence *sequence),
		     const void *context);
/*
 * Orders them as words of a dictionary. No number may exceed @highest, and none of them may be the
 * start of a longer one. Equal ones keep their order.
 */
void sequences__sort(sequence_vec *sequences, u32 highest);

/* How many numbers they start with alike. */
static inline u32 sequence__shared(const struct sequence *a, const struct sequence *b)
{
	u32 shared = 0, limit = min(a->length, b->length);

	while (shared < limit && a->numbers[shared] == b->numbers[shared])
		shared++;
	return shared;
}
