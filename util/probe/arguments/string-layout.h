/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The strings of C++, Go and Rust, which have a length and need no terminator. */
#pragma once

#include "probe/arguments/variables.h"

/* Offsets are in bytes from the object's start. */
struct string_layout {
	enum {
		STRING_PLAIN,
		STRING_LIBCXX, /* a short one is in the object itself */
		STRING_SHARED, /* libstdc++'s old ABI, whose ->length is counted from the text */
	} kind;
	s64 pointer, length;
};

/* With @any_bytes, a slice or a vector of bytes counts too. */
bool string_layout__find(const struct variables *variables, const struct type *type, bool any_bytes,
			 struct string_layout *layout);
bool string_layout__is_std_string(const struct type *type);
