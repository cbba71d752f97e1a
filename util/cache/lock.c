// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/lock.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#include "cache/directory.h"
#include "cache/privacy.h"
#include "io/log.h"

/* Each pause is twice the last, so the notice comes after half a second. */
#define FIRST_PAUSE_US 250
#define LAST_PAUSE_US 256000

static bool wait_for_lock(const struct cache *cache, int fd, int operation)
{
	for (useconds_t pause = FIRST_PAUSE_US; flock(fd, operation | LOCK_NB); pause *= 2) {
		if (errno != EWOULDBLOCK)
			return false;
		if (pause > LAST_PAUSE_US) {
			log__warn_always(
				"waiting for the lock of the cache %s, which another process holds; lslocks shows which",
				cache->root);
			return flock(fd, operation) == 0;
		}
		usleep(pause);
	}
	return true;
}

struct error *cache__lock(const struct cache *cache, bool exclusive, int *lock)
{
	AUTO_CLOSE int staging_dir = -1;

	if (cache->preview)
		return NULL;
	TRY(cache_dir__open(cache, "", true, lock));
	privacy__protect_cache(cache, true);

	bool is_alone = exclusive ? wait_for_lock(cache, *lock, LOCK_EX) :
				    flock(*lock, LOCK_EX | LOCK_NB) == 0;

	if (is_alone && !failed(cache_dir__open(cache, CACHE_STAGING, false, &staging_dir)))
		cache_dir__empty(staging_dir);
	if (!exclusive)
		wait_for_lock(cache, *lock, LOCK_SH);
	return NULL;
}
