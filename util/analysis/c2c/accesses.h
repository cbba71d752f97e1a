/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts of loads and stores by where their data was found. */
#pragma once

#include "base/common.h"

enum access_count {
	ACCESS_RECORDS,
	ACCESS_LOCKED,
	ACCESS_BLOCKED_BY_DATA,
	ACCESS_BLOCKED_BY_ADDRESS,
	ACCESS_UNMAPPED,
	ACCESS_UNPARSED, /* neither a load nor a store */

	ACCESS_LOADS,
	LOAD_NO_ADDRESS,
	LOAD_UNCACHED,
	LOAD_IO,
	LOAD_MISS,
	LOAD_FILL_BUFFER,
	LOAD_L1,
	LOAD_L2,
	LOAD_LLC,
	/* A HITM found the line modified in another core's cache. */
	LOAD_LOCAL_HITM,
	LOAD_REMOTE_HITM,
	LOAD_REMOTE_HIT,
	LOAD_LOCAL_PEER,
	LOAD_REMOTE_PEER,
	LOAD_LOCAL_DRAM,
	LOAD_REMOTE_DRAM,
	LOAD_EXCLUSIVE,
	LOAD_SHARED,

	ACCESS_STORES,
	STORE_NO_ADDRESS,
	STORE_UNCACHED,
	STORE_L1_HIT,
	STORE_L1_MISS,
	STORE_NO_LEVEL,

	/* Sums of the above. */
	SUM_HITM,
	SUM_PEER,
	SUM_BLOCKED,
	SUM_LLC_WITH_HITM,
	SUM_LLC_MISSES,
	SUM_PLACED_LOADS, /* those that are known to have come from a cache or from DRAM */
	SUM_PLACED,
	SUM_HITM_AND_STORES,
	ACCESS_COUNTS,
};

struct accesses {
	u64 of[ACCESS_COUNTS];
};

/* The counts for one sample, with its data source and address. */
struct accesses accesses__classify(u64 source, u64 address, bool is_mapped);
void accesses__add(struct accesses *sum, const struct accesses *more);
