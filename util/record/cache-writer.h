/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies binaries to the build-id cache in a pool of one thread, while the recording goes on. */
#pragma once

#include <semaphore.h>

#include "base/pool.h"
#include "binary/dso.h"

/* The writer takes over the file and the symbols, either of which may be NULL. */
struct cache_job {
	const struct dso *dso;
	struct build_id id;
	struct elf_file *file;
	char *symbols; /* of a module, as they are stored */
};

/* It starts zeroed. */
struct cache_writer {
	struct pool pool;
	sem_t free_slots; /* in the queue */
	bool is_started;
};

/* Waits while the queue is full. A failure is only a warning. */
void cache_writer__add(struct cache_writer *writer, const struct cache *cache,
		       struct cache_job job);
/* Waits until all is stored. */
void cache_writer__finish(struct cache_writer *writer);
