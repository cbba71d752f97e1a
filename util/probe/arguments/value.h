/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The value that an expression has reached so far. A struct may be scattered over registers, so a
 * variable is located only when it is known which bytes of it are wanted. An error's message
 * completes a sentence that starts with the argument.
 */
#pragma once

#include "probe/arguments/variables.h"

struct value {
	const struct variables *variables;
	struct arena *arena;
	bool at_return;

	struct variable variable;
	bool is_result; /* it starts from $retval, and not from ->variable */
	bool located;
	u64 offset; /* into the variable, until it is located */
	struct place place;
	struct type type;
	u32 bit_offset, bit_size;
	bool may_be_flexible; /* it is the last member of an object behind a pointer */
	bool is_address;      /* it comes from &, so its place may be a sum */
	const char *name;
	struct place pointers[PLACE_MAX_LOADS + 1]; /* that have been followed */
	u32 pointer_count;
};

/* Sets ->place, to that of the next @size bytes. */
struct error *value__locate(struct value *value, u64 size);
void value__advance(struct value *value, s64 bytes);
/* Moves to what a pointer points at. The second leaves the type as it is. */
struct error *value__follow(struct value *value);
struct error *value__follow_place(struct value *value);
/* Does nothing to a reference to a struct, which is shown as its address, or to any other type. */
struct error *value__follow_reference(struct value *value);
struct error *value__take_address(struct value *value);
struct error *value__select_member(struct value *value, const char *name);
struct error *value__select_element(struct value *value, s64 index);
/* Moves to one of the members of its type. */
void value__enter(struct value *value, const struct member *member);
/*
 * Fails unless a probe can fetch @type, which may be NULL, from one of the value's places. Also
 * adapts that to a site that short_pointers__advance() has moved.
 */
struct error *value__finish_place(const struct value *value, struct place *place, const char *type);
const struct place *value__copy_pointers(const struct value *value, u32 *count);
u32 value__word_size(const struct value *value);

struct error *value__wrong_type(const struct value *value, const char *complaint);
/* For a pointer of 4 bytes in memory. Its code is EOVERFLOW. */
struct error *value__short_pointer(const struct value *value);

/* Also looks in base classes and in members that have no name. */
bool type__find_member(const struct type *type, const char *name, struct member *found);
