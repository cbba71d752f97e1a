/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Creates and reads the maps of generated programs, and loads those. */
#pragma once

#include <unistd.h>

#include "base/error.h"
#include "bpf/emit.h"

struct map_shape {
	const char *name;
	enum bpf_map_type type;
	u32 key_size, value_size, entries, flags;
	int inner; /* for a map of maps: one that is like those in it */
};

static inline struct map_shape single_value_map(const char *name, u32 size)
{
	return (struct map_shape){ name, BPF_MAP_TYPE_ARRAY, sizeof(u32), size, .entries = 1 };
}

/* The kernel allocates elements of up to a page. */
#define GROWING_MAP_VALUE_MAX 3968

/* A hash map that allocates as it goes, and so is quick to make. A probe may use it since 6.1. */
static inline struct map_shape growing_map(const char *name, u32 key_size, u32 value_size,
					   u32 entries)
{
	return (struct map_shape){ name,       BPF_MAP_TYPE_HASH, key_size,
				   value_size, entries,		  .flags = BPF_F_NO_PREALLOC };
}

/* Fails if this build has no libbpf, and then so does all else here. */
struct error *bpf__check_library(void);
u32 bpf__possible_cpus(void);

/* Appends what a program that may run for a uprobe must start with. It overwrites r0. */
void bpf__keep_task_stack(instruction_vec *code);
/* These two set *@fd, and append it to @owned. */
struct error *bpf__create_map(struct map_shape shape, int_vec *owned, int *fd);
/* With -v, a refusal is followed by the verifier's log. */
struct error *bpf__load_program(const char *name, enum bpf_prog_type type, u32 flags,
				const instruction_vec *code, int_vec *owned, int *fd);
/* It stays attached while a descriptor that @owned gains is open. */
struct error *bpf__attach_raw_tracepoint(const char *name, int program, int_vec *owned);
/* How often the kernel has skipped a program that would have interrupted another. */
u64 bpf__count_misses(int program);

/* Frees the vector too. */
static inline void bpf__close_all(int_vec *owned)
{
	vec__for_each(fd, owned)
		close(*fd);
	vec__free(owned);
}

/* These return false with errno set. */
bool bpf__get_element(int map, const void *key, void *value);
bool bpf__set_element(int map, const void *key, const void *value);
bool bpf__delete_element(int map, const void *key);
/* Calls @visit for each element of a hash map, which with @empties is deleted. */
struct error *bpf__read_map(int fd, bool empties,
			    void (*visit)(void *context, const void *key, const void *value),
			    void *context);
