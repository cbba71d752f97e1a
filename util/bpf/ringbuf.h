/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A BPF ring buffer, which it owns. It starts zeroed. libbpf's reader stops at a record that is
 * still being written, and so may leave out later ones that are complete; this one waits.
 */
#pragma once

#include "base/buf.h"
#include "base/error.h"

struct ringbuf {
	int fd;
	size_t size;
	u64 *consumed;
	const u64 *produced; /* the data are a page after it, twice in a row */
};

/* @size is a power of two. The ring is closed after a failure too. */
struct error *ringbuf__open(struct ringbuf *ring, size_t size);
/* Appends all records that were begun before the call, each padded to 8 bytes. */
void ringbuf__drain(struct ringbuf *ring, struct buf *out);
void ringbuf__close(struct ringbuf *ring);
