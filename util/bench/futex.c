// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/futex.h"

#include <sys/prctl.h>

#include "bench/resources.h"

#ifndef PR_FUTEX_HASH
#define PR_FUTEX_HASH 78
#define PR_FUTEX_HASH_SET_SLOTS 1
#define PR_FUTEX_HASH_GET_SLOTS 2
#endif

int futex_bench__count_buckets(void)
{
	return prctl(PR_FUTEX_HASH, PR_FUTEX_HASH_GET_SLOTS, 0, 0, 0);
}

static struct error *set_buckets(u64 count)
{
	if (futex_bench__count_buckets() < 0)
		return error__new("--buckets needs a kernel with CONFIG_FUTEX_PRIVATE_HASH, which "
				  "came in Linux 6.17");
	if (prctl(PR_FUTEX_HASH, PR_FUTEX_HASH_SET_SLOTS, (unsigned long)count, 0, 0))
		return resources__error("make the hash table");
	return NULL;
}

struct error *futex_bench__prepare(const struct futex_bench *bench)
{
	TRY(bench->has_buckets ? set_buckets(bench->buckets) : NULL);
	return bench->locks_memory ? resources__lock_memory() : NULL;
}
