/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes a buffer to standard output. Once a mapped input file has changed, that is an error and
 * nothing more is written; see changed-files.h.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Writes the contents to standard output and empties the buffer. */
struct error *buf__flush(struct buf *buf);

#define FLUSH_SIZE 60000

/* For loops that print much: flushes once a write is worth its cost. */
static inline struct error *buf__flush_if_full(struct buf *buf)
{
	return buf->len >= FLUSH_SIZE ? buf__flush(buf) : NULL;
}
