// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/lock.h"

#include <sys/file.h>

#include "cache/directory.h"
#include "cache/privacy.h"

struct error *cache__lock(const struct cache *cache, bool exclusive, int *lock)
{
	AUTO_CLOSE int staging_dir = -1;

	TRY(cache_dir__open(cache, "", true, lock));
	privacy__protect_cache(cache, true);
	if (flock(*lock, exclusive ? LOCK_EX : LOCK_EX | LOCK_NB) == 0 &&
	    !failed(cache_dir__open(cache, CACHE_STAGING, false, &staging_dir)))
		cache_dir__empty(staging_dir);
	if (!exclusive)
		flock(*lock, LOCK_SH);
	return NULL;
}
