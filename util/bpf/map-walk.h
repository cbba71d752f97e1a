/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Goes through a hash map one key at a time. bpf__read_map() is faster, but while it runs the
 * kernel skips the programs of the kprobes and tracepoints that interrupt it.
 */
#pragma once

#include "bpf/load.h"

struct map_taker {
	int map, program;
	u32 key_size, value_size; /* multiples of 8 */
};

/* Sets ->program, and appends it to @owned. */
struct error *map_taker__load(struct map_taker *taker, int_vec *owned);
/* Calls @visit for each element, and deletes it. Nothing else may delete any meanwhile. */
struct error *map_taker__take_all(const struct map_taker *taker,
				  void (*visit)(void *context, const void *key, const void *value),
				  void *context);

/* If elements are deleted meanwhile, it may count some twice. */
bool bpf__map_has_more_than(int map, u32 key_size, u64 count);
