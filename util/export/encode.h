/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The encodings that export formats share. Each appends to @out. */
#pragma once

#include "base/buf.h"

/* For an element or a quoted attribute. Control codes and invalid UTF-8 become the text \xNN. */
void encode__xml(struct buf *out, const char *text);
void encode__base64(struct buf *out, const struct buf *bytes);

#define VARINT_MAX_SIZE 10

/* Seven bits to a byte, the lowest first, as in protocol buffers. Returns the end. */
static inline char *encode__varint_at(char *next, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*next++ = (char)(value | 0x80);
	*next++ = (char)value;
	return next;
}

static inline void encode__varint(struct buf *out, u64 value)
{
	char *end = encode__varint_at(buf__reserve(out, VARINT_MAX_SIZE), value);

	out->len = end - out->data;
}
