/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sort keys for loads and stores, whose table is memory_column_types. */
#pragma once

#include "base/buf.h"

/* perf's default keys of a memory profile are these, and then its latencies. */
#define MEMORY_KEYS "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"

struct recording;

const char *memory_keys__default(const struct recording *recording);
/* Such as "4K", or "N/A" for 0. */
void page_size__describe(u64 size, struct buf *out);
