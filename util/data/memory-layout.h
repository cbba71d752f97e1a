/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which NUMA node has which physical memory, as the feature HEADER_MEM_TOPOLOGY keeps it. */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"

/* Adds nothing if sysfs does not tell. */
void memory_layout__encode_sysfs(struct buf *feature);
/* The node of a physical address, or -1. */
int memory_layout__find_node(struct cursor feature, u64 address);
