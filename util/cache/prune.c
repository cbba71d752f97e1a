// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/prune.h"

#include <errno.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/text.h"
#include "cache/directory.h"
#include "cache/links.h"
#include "cache/lock.h"
#include "cache/staging.h"
#include "io/log.h"

/* More than there are CPUs: a file system may wait for the disk each time that it frees a block. */
#define REMOVAL_THREADS 32

struct error *cache_list__read_locked(struct cache_list *list, const struct cache *cache)
{
	AUTO_CLOSE int root = -1, lock = -1;
	AUTO_ERROR struct error *err = cache_dir__open(cache, "", false, &root);

	*list = (struct cache_list){ cache, .lock = -1 };
	/* Locking would create a cache that does not exist. */
	if (err)
		return err->code == ENOENT ? NULL : take(err);
	TRY(cache__lock(cache, true, &lock));
	TRY(cache_list__read(list, cache));
	list->lock = take_fd(&lock);
	return NULL;
}

struct removal {
	const struct cache *cache;
	struct cache_item *item;
	bool was_linked;
	struct error *err;
};

static void remove_item(void *context)
{
	struct removal *removal = context;
	const struct cache_item *item = removal->item;
	struct build_id id;

	removal->was_linked = build_id__parse(item->id, &id) && item->origin &&
			      links__remove(removal->cache, &id, item->name);
	removal->err = cache__discard(removal->cache, item->name);
}

/* Once nothing is left of a build-id, neither are its aliases. */
static struct error *update_same_id(const struct removal *removal, int aliases)
{
	bool is_gone = true;
	struct build_id id;

	build_id__parse(removal->item->id, &id);
	cache_item__for_each_same_id(other, removal->item) {
		is_gone &= other->removed;
		if (removal->was_linked && !other->removed && other->origin &&
		    !streq(other->origin, CACHE_KCORE))
			TRY(links__update(removal->cache, &id, other->name, false));
	}
	if (is_gone && aliases >= 0)
		unlinkat(aliases, removal->item->id, 0);
	return NULL;
}

static void keep_first(struct error **first, struct error *err)
{
	if (*first)
		log__error(err);
	else
		*first = err;
}

static void mark_removed(struct cache_list *list, struct cache_item *item, bool failed)
{
	const char *path = item->origin ?: item->name;

	item->removed = !failed;
	list->size -= failed ? 0 : item->size;
	if (list->cache->preview)
		cache_preview__add(list->cache->preview, "remove", item->id, path, NULL);
	else
		log__debug("Removing %s %s: %s", item->id, item->typed ?: path,
			   failed ? "FAIL" : "Ok");
}

struct error *cache_list__remove(struct cache_list *list, const cache_item_vec *items)
{
	const struct cache *cache = list->cache;
	AUTO_VEC VEC(struct removal) removals = {};
	struct pool pool = { .max_threads = REMOVAL_THREADS };
	AUTO_CLOSE int aliases = -1;
	struct error *first = NULL;

	vec__for_each(item, items)
		vec__push(&removals, { cache, .item = *item });
	vec__for_each(removal, &removals)
		if (!cache->preview)
			pool__add(&pool, remove_item, removal);
	pool__close(&pool);
	vec__for_each(removal, &removals) {
		mark_removed(list, removal->item, removal->err);
		keep_first(&first, removal->err);
	}
	if (cache->preview)
		return NULL;
	error__free(cache_dir__open(cache, CACHE_ALIASES, false, &aliases));
	vec__for_each(removal, &removals)
		keep_first(&first, update_same_id(removal, aliases));
	return first;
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

void cache__keep_limit(const struct cache *cache)
{
	AUTO_CACHE_LIST struct cache_list list = {};
	AUTO_VEC cache_item_vec victims = {};

	if (!cache->max_size)
		return;
	log__warn_error(cache_list__read_locked(&list, cache));
	list.size += cache->preview ? cache->preview->size : 0;
	cache_list__choose_victims(&list, cache->max_size, UINT64_MAX, &victims);
	vec__for_each(victim, &victims)
		if ((*victim)->origin &&
		    (compare((*victim)->used.tv_sec, cache->opened.tv_sec) ?:
			     compare((*victim)->used.tv_nsec, cache->opened.tv_nsec)) >= 0)
			log__warn("buildid.max-size leaves no room in the cache for %s",
				  (*victim)->origin);
	log__warn_error(cache_list__remove(&list, &victims));
}
