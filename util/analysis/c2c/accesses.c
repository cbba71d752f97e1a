// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/c2c/accesses.h"

#include "data/data-source.h"

#define REMOTE_RAM (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)
#define REMOTE_CACHE (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)
#define OUTCOME (PERF_MEM_LVL_NA | PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS)

/* Newer CPUs name some levels only by a number, and say apart from it that they are remote. */
static unsigned int level_bits(const struct data_source *source)
{
	static const u16 of_number[16] = {
		[PERF_MEM_LVLNUM_L1] = PERF_MEM_LVL_L1,
		[PERF_MEM_LVLNUM_LFB] = PERF_MEM_LVL_LFB,
		[PERF_MEM_LVLNUM_L2] = PERF_MEM_LVL_L2,
		[PERF_MEM_LVLNUM_L3] = PERF_MEM_LVL_L3,
		[PERF_MEM_LVLNUM_L4] = PERF_MEM_LVL_L3,
		[PERF_MEM_LVLNUM_ANY_CACHE] = PERF_MEM_LVL_L3,
		[PERF_MEM_LVLNUM_RAM] = PERF_MEM_LVL_LOC_RAM,
		[PERF_MEM_LVLNUM_IO] = PERF_MEM_LVL_IO,
	};
	unsigned int place = (source->level & ~OUTCOME) ?: of_number[source->level_number];

	/* What is left without a place is memory of another kind, such as PMEM. */
	if (source->is_remote && source->hops != PERF_MEM_HOPS_0 && place <= PERF_MEM_LVL_LOC_RAM)
		place = place && place != PERF_MEM_LVL_LOC_RAM ? PERF_MEM_LVL_REM_CCE1 :
								 PERF_MEM_LVL_REM_RAM1;
	return place | (source->level & OUTCOME);
}

static void classify_hit(const struct data_source *source, unsigned int level, u64 *of)
{
	bool is_dram = level & (PERF_MEM_LVL_LOC_RAM | REMOTE_RAM);

	of[LOAD_UNCACHED] = !!(level & PERF_MEM_LVL_UNC);
	of[LOAD_IO] = !!(level & PERF_MEM_LVL_IO);
	of[LOAD_FILL_BUFFER] = !!(level & PERF_MEM_LVL_LFB);
	of[LOAD_L1] = !!(level & PERF_MEM_LVL_L1);
	of[LOAD_L2] = !!(level & PERF_MEM_LVL_L2);
	if (level & PERF_MEM_LVL_L3)
		of[source->snoop & PERF_MEM_SNOOP_HITM ? LOAD_LOCAL_HITM : LOAD_LLC] = 1;
	of[LOAD_LOCAL_PEER] = level & (PERF_MEM_LVL_L2 | PERF_MEM_LVL_L3) &&
			      source->extended_snoop & PERF_MEM_SNOOPX_PEER;
	of[LOAD_LOCAL_DRAM] = !!(level & PERF_MEM_LVL_LOC_RAM);
	of[LOAD_REMOTE_DRAM] = !!(level & REMOTE_RAM);
	of[source->snoop & PERF_MEM_SNOOP_HIT ? LOAD_SHARED : LOAD_EXCLUSIVE] = is_dram;
}

static void classify_remote_cache(const struct data_source *source, u64 *of)
{
	if (source->snoop & PERF_MEM_SNOOP_HIT) {
		of[LOAD_REMOTE_HIT] = 1;
	} else if (source->snoop & PERF_MEM_SNOOP_HITM) {
		of[LOAD_REMOTE_HITM] = 1;
	} else if (source->extended_snoop) {
		of[LOAD_REMOTE_HIT] = 1;
		of[LOAD_REMOTE_PEER] = !!(source->extended_snoop & PERF_MEM_SNOOPX_PEER);
	}
}

static void classify_load(const struct data_source *source, u64 *of)
{
	unsigned int level = level_bits(source);

	if (level & PERF_MEM_LVL_HIT)
		classify_hit(source, level, of);
	if (level & REMOTE_CACHE)
		classify_remote_cache(source, of);
	of[LOAD_MISS] = !!(level & PERF_MEM_LVL_MISS);
}

static void classify_store(const struct data_source *source, u64 *of)
{
	unsigned int level = level_bits(source);

	of[STORE_UNCACHED] = level & PERF_MEM_LVL_HIT && level & PERF_MEM_LVL_UNC;
	of[STORE_L1_HIT] = level & PERF_MEM_LVL_HIT && level & PERF_MEM_LVL_L1;
	of[STORE_L1_MISS] = level & PERF_MEM_LVL_MISS && level & PERF_MEM_LVL_L1;
	of[STORE_NO_LEVEL] = !!(level & PERF_MEM_LVL_NA);
}

static void add_sums(u64 *of)
{
	of[SUM_HITM] = of[LOAD_LOCAL_HITM] + of[LOAD_REMOTE_HITM];
	of[SUM_PEER] = of[LOAD_LOCAL_PEER] + of[LOAD_REMOTE_PEER];
	of[SUM_BLOCKED] = of[ACCESS_BLOCKED_BY_DATA] + of[ACCESS_BLOCKED_BY_ADDRESS];
	of[SUM_LLC_WITH_HITM] = of[LOAD_LLC] + of[LOAD_LOCAL_HITM];
	of[SUM_LLC_MISSES] = of[LOAD_LOCAL_DRAM] + of[LOAD_REMOTE_DRAM] + of[LOAD_REMOTE_HIT] +
			     of[LOAD_REMOTE_HITM];
	of[SUM_PLACED_LOADS] = of[LOAD_FILL_BUFFER] + of[LOAD_L1] + of[LOAD_L2] +
			       of[SUM_LLC_WITH_HITM] + of[SUM_LLC_MISSES];
	of[SUM_PLACED] =
		of[SUM_PLACED_LOADS] + of[STORE_L1_HIT] + of[STORE_L1_MISS] + of[STORE_NO_LEVEL];
	of[SUM_HITM_AND_STORES] = of[SUM_HITM] + of[ACCESS_STORES];
}

struct accesses accesses__classify(u64 word, u64 address, bool is_mapped)
{
	struct data_source source = data_source__decode(word);
	bool is_load = source.operation & PERF_MEM_OP_LOAD;
	bool is_store = !is_load && source.operation & PERF_MEM_OP_STORE;
	struct accesses one = { {
		[ACCESS_RECORDS] = 1,
		[ACCESS_LOCKED] = !!(source.lock & PERF_MEM_LOCK_LOCKED),
		[ACCESS_BLOCKED_BY_DATA] = !!(source.blocked & PERF_MEM_BLK_DATA),
		[ACCESS_BLOCKED_BY_ADDRESS] = !!(source.blocked & PERF_MEM_BLK_ADDR),
		[ACCESS_UNMAPPED] = (is_load || is_store) && address && !is_mapped,
		[ACCESS_UNPARSED] = !is_load && !is_store,
		[ACCESS_LOADS] = is_load,
		[LOAD_NO_ADDRESS] = is_load && !address,
		[ACCESS_STORES] = is_store,
		[STORE_NO_ADDRESS] = is_store && !address,
	} };

	if (address && is_load)
		classify_load(&source, one.of);
	if (address && is_store)
		classify_store(&source, one.of);
	add_sums(one.of);
	return one;
}

void accesses__add(struct accesses *sum, const struct accesses *more)
{
	for (size_t i = 0; i < ACCESS_COUNTS; i++)
		sum->of[i] += more->of[i];
}
