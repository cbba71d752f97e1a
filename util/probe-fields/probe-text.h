/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The text in a probe's char array. A string that has a length is fetched as a fixed number of
 * bytes, since the kernel cannot stop at a length, so what lies past that is not part of it.
 *
 * libc++ keeps a short string in the three words of the object itself: twice its length in the
 * first byte, and then the text. In a long one the lowest bit is set, and the second word is the
 * length.
 */
#pragma once

#include "tracepoint/format.h"

struct probe_text {
	struct cursor bytes; /* in the record */
	bool is_cut, is_fault;
};

/* Whether the field is a char array in place, whose pieces probe_fields__rewrite() has joined. */
bool probe_text__is_array(const struct format_field *field);
struct probe_text probe_text__read(const struct tracepoint *tracepoint,
				   const struct format_field *array, struct cursor raw);

/* Whether any of its fields is a string that has a length. */
bool probe_text__any_is_counted(const struct tracepoint *tracepoint);
/*
 * Clears all that was fetched beyond such strings, in a record of this machine's byte order. A
 * short string of libc++ becomes a long one. A fault becomes all zeroes, and the address 0.
 */
void probe_text__scrub(const struct tracepoint *tracepoint, u8 *raw, size_t size);
