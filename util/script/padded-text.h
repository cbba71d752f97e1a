/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Text that is made once and copied for many samples. A memcpy() of a fixed size is faster than an
 * exact one, so the bytes after the text may be read. Its arena owns it.
 */
#pragma once

#include "base/arena.h"
#include "base/buf.h"

#define TEXT_PADDING 64

struct padded_text {
	const char *text;
	size_t size;
};

/* Its padding is the next text's room, which keeps them close together in the cache. */
static inline struct padded_text padded_text__new(struct arena *arena, const struct buf *text)
{
	char *room = arena__alloc_with_margin(arena, text->len, TEXT_PADDING);

	return (struct padded_text){ memcpy(room, text->data, text->len), text->len };
}

/* Returns the end of the copy, after which TEXT_PADDING bytes may be overwritten. */
static inline char *padded_text__copy(struct padded_text padded, char *to)
{
	memcpy(to, padded.text, TEXT_PADDING);
	for (size_t done = TEXT_PADDING; done < padded.size; done += TEXT_PADDING)
		memcpy(to + done, padded.text + done, TEXT_PADDING);
	return to + padded.size;
}

static inline void padded_text__append(struct padded_text padded, struct buf *out)
{
	padded_text__copy(padded, buf__reserve(out, padded.size + TEXT_PADDING));
	out->len += padded.size;
}
