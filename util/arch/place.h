/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where a value is at one instruction, in the terms that a probe can fetch: start from a base, load
 * a pointer at each offset in turn, and add the last offset.
 */
#pragma once

#include "arch/arch.h"
#include "base/arena.h"
#include "base/buf.h"

#define PLACE_MAX_LOADS 12
#define FETCH_CURRENT "$current"

struct place {
	enum {
		BASE_REGISTER,
		BASE_CONSTANT,
		BASE_ADDRESS,
		BASE_SYMBOL,
		BASE_RETURN_VALUE,
		BASE_CURRENT, /* the running task, which only BPF can fetch */
		BASE_FETCH    /* the value of a fetch that is passed on as it is */
	} base;
	u64 number;	    /* the register, the constant, or the address in the file */
	const char *symbol; /* of a variable in another file; with BASE_FETCH, its text */
	s64 loads[PLACE_MAX_LOADS];
	u32 load_count;
	s64 offset;
	bool in_memory; /* the sum is the value's address, not the value */
	u32 shift;	/* of a value that is not in memory: how many low bits are not part of it */
};

/* Takes the value as a pointer, and moves to what it points at. Returns false past the limit. */
static inline bool place__follow(struct place *place)
{
	if (place->in_memory) {
		if (place->load_count == PLACE_MAX_LOADS)
			return false;
		place->loads[place->load_count++] = place->offset;
		place->offset = 0;
	}
	place->in_memory = true;
	return true;
}

/* An offset comes from a file or from the user, and wraps as an address does. */
static inline void place__add(struct place *place, u64 bytes)
{
	place->offset = (s64)(place->offset + bytes);
}

/* Moves to a part of the value. */
static inline void place__advance(struct place *place, s64 bytes)
{
	if (place->in_memory)
		place__add(place, bytes);
	else
		place->shift += (u64)bytes * 8;
}

/* The offset of the first load from a base that is an address. */
static inline s64 place__first_offset(const struct place *place)
{
	return place->load_count ? place->loads[0] : place->offset;
}

static inline bool place__is_constant_address(const struct place *place)
{
	return !place->in_memory && !place->load_count &&
	       (place->base == BASE_ADDRESS || place->base == BASE_SYMBOL);
}

/* Whether @next is just the rest of the same value, from @bytes into it. */
bool place__is_followed_by(const struct place *place, const struct place *next, u32 bytes);
/* Appends it as a tracefs fetch argument. With an address as base, @address is the first load. */
void place__format(const struct place *place, const struct arch *arch, const char *address,
		   bool in_user_space, struct buf *out);
/* The reverse of that. Returns false for a register that @arch lacks, or too many loads. */
bool place__parse(const char *text, const struct arch *arch, struct arena *arena,
		  struct place *place);
