// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/cache-names.h"

#include <strings.h>

#define MAX_WORDS 6

/* Each is indexed by its byte of the config. An empty word may be left out. */
static const char *const caches[][MAX_WORDS] = {
	{ "L1-dcache", "l1-d", "l1d", "l1-data" },
	{ "L1-icache", "l1-i", "l1i", "l1-instruction" },
	{ "LLC", "l2" },
	{ "dTLB", "d-tlb", "data-tlb" },
	{ "iTLB", "i-tlb", "instruction-tlb" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};
static const char *const operations[][MAX_WORDS] = {
	{ "", "-load", "-loads", "-read" },
	{ "-store", "-stores", "-write" },
	{ "-prefetch", "-prefetches", "-speculative-read", "-speculative-load" },
};
static const char *const results[][MAX_WORDS] = {
	{ "", "-refs", "-reference", "-ops", "-access" },
	{ "-misses", "-miss" },
};

void cache_event__spellings(u64 config, struct arena *arena, string_vec *names)
{
	for (const char *const *cache = caches[config & 255]; *cache; cache++)
		for (const char *const *operation = operations[config >> 8 & 255]; *operation;
		     operation++)
			for (const char *const *result = results[config >> 16]; *result; result++)
				vec__push(names, arena__printf(arena, "%s%s%s", *cache, *operation,
							       *result));
}

static bool starts_with_cache(u64 config, const char *name)
{
	for (const char *const *cache = caches[config & 255]; *cache; cache++)
		if (strncasecmp(name, *cache, strlen(*cache)) == 0)
			return true;
	return false;
}

bool cache_event__is_spelled(u64 config, const char *name)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	if (starts_with_cache(config, name))
		cache_event__spellings(config, &arena, &names);
	vec__for_each(spelling, &names)
		if (strcasecmp(name, *spelling) == 0)
			return true;
	return false;
}
