/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Appends the fields of a protocol buffer to @out. */
#pragma once

#include <endian.h>

#include "export/encode.h"

enum wire_type {
	WIRE_VARINT,
	WIRE_FIXED64,
	WIRE_BYTES,
};

static inline void protobuf__tag(struct buf *out, u32 field, enum wire_type type)
{
	encode__varint(out, field << 3 | type);
}

/* For a reader that tells a 0 from a missing field. */
static inline void protobuf__varint(struct buf *out, u32 field, u64 value)
{
	protobuf__tag(out, field, WIRE_VARINT);
	encode__varint(out, value);
}

/* A 0 is left out. */
static inline void protobuf__number(struct buf *out, u32 field, u64 value)
{
	if (value)
		protobuf__varint(out, field, value);
}

static inline void protobuf__fixed64(struct buf *out, u32 field, u64 value)
{
	protobuf__tag(out, field, WIRE_FIXED64);
	buf__u64(out, htole64(value));
}

static inline void protobuf__bytes(struct buf *out, u32 field, const void *bytes, size_t size)
{
	protobuf__tag(out, field, WIRE_BYTES);
	encode__varint(out, size);
	buf__add(out, bytes, size);
}

static inline void protobuf__string(struct buf *out, u32 field, const char *text)
{
	protobuf__bytes(out, field, text, strlen(text));
}

/* Begins a message, and returns what protobuf__end() takes. Most have a size of one byte. */
static inline size_t protobuf__begin(struct buf *out, u32 field)
{
	protobuf__tag(out, field, WIRE_BYTES);
	buf__putc(out, 0);
	return out->len;
}

static inline void protobuf__end(struct buf *out, size_t start)
{
	size_t size = out->len - start;

	if (unlikely(size >= 0x80)) {
		char varint[VARINT_MAX_SIZE];
		size_t extra = encode__varint_at(varint, size) - varint - 1;

		buf__reserve(out, extra);
		memmove(out->data + start + extra, out->data + start, size);
		out->len += extra;
	}
	encode__varint_at(out->data + start - 1, size);
}
