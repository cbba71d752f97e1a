/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The encodings that export formats share. Each appends to @out. */
#pragma once

#include "base/buf.h"

/* For an element or a quoted attribute. Control codes and invalid UTF-8 become the text \xNN. */
void encode__xml(struct buf *out, const char *text);
void encode__base64(struct buf *out, const struct buf *bytes);
void encode__gzip(struct buf *out, const struct buf *bytes);

/* Seven bits to a byte, the lowest first, as in protocol buffers. */
static inline void encode__varint(struct buf *out, u64 value)
{
	char *next = buf__reserve(out, 10);

	for (; value >= 0x80; value >>= 7)
		*next++ = (char)(value | 0x80);
	*next++ = (char)value;
	out->len = next - out->data;
}
