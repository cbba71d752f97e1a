/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A read-only mapping of a file. It starts zeroed, and outlives the descriptor. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

struct mapping {
	void *bytes;
	size_t size;
};

#define AUTO_MAPPING GUARD(mapping__close)

struct error *mapping__open_fd(struct mapping *mapping, int fd, size_t size, const char *name);
struct error *mapping__open(struct mapping *mapping, const char *path);
/* The same, and any change to the file but appending becomes an error; see changed-files.h. */
struct error *mapping__open_watched(struct mapping *mapping, const char *path);
/* Replaces a file mapping with an anonymous copy at the same address. */
void mapping__copy_in_place(struct cursor bytes);
void mapping__close(struct mapping *mapping);

static inline struct cursor mapping__cursor(const struct mapping *mapping)
{
	return cursor__of(mapping->bytes, mapping->size);
}
