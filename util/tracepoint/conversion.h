/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The conversions of the kernel's printf, which differs from the C library's in corners. */
#pragma once

#include "base/arena.h"
#include "tracepoint/value.h"

#define MAX_WIDTH 4096
#define NOT_GIVEN (-1)

struct conversion {
	char letter;
	u8 size; /* of an integer */
	bool left, plus, space, alternate, zero;
	bool takes_width, takes_precision; /* from an argument */
	int width, precision;		   /* or NOT_GIVEN */
	const char *extension;		   /* the letters and digits after %p */
};

/* Reads what follows a percent sign. Returns the rest, or NULL if the kernel would not know it. */
const char *conversion__parse(const char *text, u32 long_size, struct arena *arena,
			      struct conversion *conversion);
/*
 * Prints a known value by any conversion but %p, which is in pointer.h. Returns false, perhaps
 * after adding something, if the text cannot be known.
 */
bool conversion__print(const struct conversion *conversion, struct value value,
		       const struct evaluator *evaluator, struct buf *out);

/* These two are for pointer.c. The second cuts and pads, as %s would, all from @start on. */
void conversion__print_integer(const struct conversion *conversion, u64 number, struct buf *out);
void conversion__fit(const struct conversion *conversion, size_t start, struct buf *out);

/* The error of an ERR_PTR(), or 0. */
int err_ptr__errno(u64 address, u32 long_size);
/* What the kernel prints for data at an address where there can be none. */
bool conversion__print_bad_pointer(struct value value, u32 long_size, struct buf *out);
