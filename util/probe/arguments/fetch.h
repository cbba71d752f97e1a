/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a probe reads one number, array or string. */
#pragma once

#include "probe-fields/probe-field.h"
#include "probe/arguments/value.h"
#include "probe/spec/spec.h"

#define FETCH_ARRAY_MAX 64 /* the kernel's limit */

struct fetch {
	const char *name;   /* NULL to let the kernel number it */
	const char *raw;    /* the kernel's own syntax, in place of all below */
	struct place place; /* for a string or an array, that of its first element */
	const char *type;   /* in the syntax of tracefs */
	u32 size;	    /* of what is loaded; 0 for a string or an array */
	u32 bit_offset, bit_size;
	bool is_signed, in_user_space;
	enum field_tag_kind tag; /* what the bits are, if the type cannot say */
	u32 tag_number;
	struct place high_half;	      /* with TAG_HIGH_HALF, ->place has only the low one */
	u32 text_size;		      /* of a char array in memory, which takes several fields */
	const struct place *pointers; /* that lead to it */
	u32 pointer_count;
	const struct place *words; /* of a string: its length and address, or libc++'s three */
	u32 word_count;
	s64 addend; /* with TAG_ADDEND */

	/* Its labels, each of which may be NULL; see probe-fields/probe-label.h. */
	const char *path, *value_names, *errno_signs;
};

typedef VEC(struct fetch) fetch_vec;
