/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A growable buffer of text or bytes. It starts zeroed and owns its data. */
#pragma once

#include <stdarg.h>

#include "base/common.h"

struct buf {
	char *data;
	size_t len, capacity;
};

#define AUTO_BUF GUARD(buf__free)

void buf__grow(struct buf *buf, size_t extra);
void buf__free(struct buf *buf);

/* Makes room for @size more bytes and a NUL, and returns where they go. */
static inline char *buf__reserve(struct buf *buf, size_t size)
{
	if (unlikely(buf->capacity - buf->len <= size))
		buf__grow(buf, size);
	return buf->data + buf->len;
}

static inline void buf__add(struct buf *buf, const void *bytes, size_t size)
{
	if (size)
		memcpy(buf__reserve(buf, size), bytes, size);
	buf->len += size;
}

static inline void buf__putc(struct buf *buf, char c)
{
	*buf__reserve(buf, 1) = c;
	buf->len++;
}

static inline void buf__puts(struct buf *buf, const char *text)
{
	buf__add(buf, text, strlen(text));
}

static inline void buf__fill(struct buf *buf, char c, size_t count)
{
	memset(buf__reserve(buf, count), c, count);
	buf->len += count;
}

static inline void buf__u32(struct buf *buf, u32 value)
{
	buf__add(buf, &value, sizeof(value));
}

static inline void buf__u64(struct buf *buf, u64 value)
{
	buf__add(buf, &value, sizeof(value));
}

void buf__printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf__vprintf(struct buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Numbers right-aligned in @width columns, for output too hot for printf. */
void buf__decimal(struct buf *buf, s64 value, size_t width, char pad);
void buf__hex(struct buf *buf, u64 value, size_t width);

/* Such as "12.34%", right-aligned in @width columns. */
void buf__percent(struct buf *buf, double percent, size_t width);
/* Nanoseconds as seconds with six or nine decimals, the whole part in @width columns. */
void buf__seconds(struct buf *buf, u64 time, size_t width, bool nanoseconds);

/* With three digits, such as "870 ns" or "20.1 ms". */
void buf__duration(struct buf *buf, u64 nanoseconds);
/* Such as "1.5 MiB". */
void buf__size(struct buf *buf, u64 bytes);

/* Adds untrusted text, with control codes and invalid UTF-8 spelled as \xNN. */
void buf__escape(struct buf *buf, const char *text, size_t length);

static inline void buf__text(struct buf *buf, const char *text)
{
	buf__escape(buf, text, strlen(text));
}

/* Adds @prefix and then @text, in which a '.' takes the place of each @separator. */
void buf__field(struct buf *buf, const char *prefix, const char *text, const char *separator);

/* The contents as a string, valid until the next change. */
char *buf__string(struct buf *buf);
/* Hands the string to the caller and leaves the buffer empty. */
char *buf__detach(struct buf *buf);
