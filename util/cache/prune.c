// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/prune.h"

#include <errno.h>

#include "base/buf.h"
#include "base/clock.h"
#include "cache/directory.h"
#include "cache/lock.h"
#include "io/log.h"

struct error *cache_list__read_locked(struct cache_list *list, const struct cache *cache)
{
	AUTO_CLOSE int root = -1, lock = -1;
	AUTO_ERROR struct error *err = cache_dir__open(cache, "", false, &root);

	*list = (struct cache_list){ cache, .lock = -1 };
	if (err && err->code != ENOENT)
		return take(err);
	/* Locking would create a cache that does not exist. */
	if (!err) {
		TRY(cache__lock(cache, true, &lock));
		TRY(cache_list__read(list, cache));
		list->lock = take_fd(&lock);
	}
	list->size += cache->preview ? cache->preview->size : 0;
	return NULL;
}

static int compare_use(const void *left, const void *right)
{
	const struct cache_item *a = *(struct cache_item *const *)left,
				*b = *(struct cache_item *const *)right;

	return compare(a->used.tv_sec, b->used.tv_sec)		 ?:
		       compare(a->used.tv_nsec, b->used.tv_nsec) ?:
								   compare(a, b);
}

void cache_list__choose_victims(const struct cache_list *list, u64 max_size, u64 max_age,
				cache_item_vec *victims)
{
	u64 size = list->size;
	time_t now = time(NULL);
	size_t count = 0;

	vec__for_each(item, &list->items)
		if (!item->removed)
			vec__push(victims, item);
	vec__sort(victims, compare_use);
	vec__for_each(item, victims) {
		if (size <= max_size &&
		    (max_age == UINT64_MAX || now - (*item)->used.tv_sec < (s64)max_age))
			break;
		size -= (*item)->size;
		count++;
	}
	victims->len = count;
}

struct error *cache__enforce_limit(const struct cache *cache)
{
	AUTO_CACHE_LIST struct cache_list list = {};
	AUTO_VEC cache_item_vec victims = {};
	AUTO_BUF struct buf evicted = {};

	if (!cache->max_size)
		return NULL;
	TRY(cache_list__read_locked(&list, cache));
	cache_list__choose_victims(&list, cache->max_size, UINT64_MAX, &victims);
	TRY(cache_list__remove(&list, &victims));
	vec__for_each(victim, &victims)
		if ((*victim)->origin &&
		    clock__from_timespec((*victim)->used) >= clock__from_timespec(cache->opened))
			buf__printf(&evicted, "%s%s", evicted.len ? ", " : "", (*victim)->origin);
	if (!evicted.len && list.size <= cache->max_size)
		return NULL;
	return error__new("buildid.max-size leaves no room in the cache for %s",
			  evicted.len ? buf__string(&evicted) : "all of that");
}

void cache__keep_limit(const struct cache *cache)
{
	log__warn_error(cache__enforce_limit(cache));
}
