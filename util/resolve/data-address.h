/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is at the address that a sample loaded from or stored to. */
#pragma once

#include "data/sample.h"
#include "resolve/resolver.h"

struct data_address {
	u64 address;
	struct dso *dso; /* NULL if nothing is known to be mapped there */
	u64 in_dso;	 /* a file's offset; otherwise the address */
	bool is_shared;	 /* it was mapped with MAP_SHARED */
	s32 pid;	 /* of the only process that can see this memory; else -1 */
};

/* Tells one cache line from all others. It has no padding, so it can be hashed. */
struct cache_line_id {
	u64 start; /* as ->in_dso */
	u32 dso;   /* its index, or UINT32_MAX */
	s32 pid;
};

/* The resolver must have the mappings of the sample's task. */
struct data_address data_address__find(struct resolver *resolver, const struct sample *sample);
/* The variable or function that holds the address, or NULL. Sets the @offset in it. */
const struct symbol *data_address__symbol(const struct data_address *data,
					  struct locations *locations, u64 *offset);
/*
 * Appends "VARIABLE+0xOFFSET" or the name of a function, safe for a terminal. Returns false if no
 * symbol holds the address.
 */
bool data_address__describe(const struct data_address *data, struct locations *locations,
			    struct buf *out);
struct cache_line_id data_address__cache_line(const struct data_address *data, u32 line_size);
/* Of a machine whose architecture has this name, which may be NULL. */
u32 cache_line__size(const char *machine);
