/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is at the address that a sample loaded from or stored to. */
#pragma once

#include "data/sample.h"
#include "resolve/resolver.h"

struct data_address {
	u64 address;
	struct dso *dso; /* NULL if nothing is known to be mapped there */
	u64 in_dso;	 /* the offset in a file or in shared memory; otherwise the address */
	bool is_shared;	 /* it was mapped with MAP_SHARED */
	s32 pid;	 /* if this is a process's private anonymous memory; else -1 */
};

/* The variable or function that holds an address. It is zeroed if there is none. */
struct data_symbol {
	const struct symbol *symbol;
	struct dso *dso; /* that defines it; for most of .bss, not the one that is mapped there */
	u64 offset;
};

/* Tells one cache line from all others. It has no padding, so it can be hashed. */
struct cache_line_id {
	u64 start;  /* as ->in_dso */
	u64 memory; /* stands for the file, the shared memory or the process */
};

/* For both of these, the resolver must have the mappings of the sample's task. */
struct data_address data_address__find(struct resolver *resolver, const struct sample *sample);
struct data_symbol data_address__symbol(const struct data_address *data, struct resolver *resolver);
struct cache_line_id data_address__cache_line(const struct data_address *data, u32 line_size);

/* Appends "VARIABLE+0xOFFSET" or the name of a function, safe for a terminal. */
void data_symbol__describe(const struct data_symbol *found, struct locations *locations,
			   struct buf *out);
/* Of a machine whose architecture has this name. */
u32 cache_line__size(const char *machine);
