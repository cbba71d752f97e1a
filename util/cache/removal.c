// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/removal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/pool.h"
#include "base/text.h"
#include "cache/links.h"
#include "cache/staging.h"
#include "io/deferred-close.h"
#include "io/log.h"

/* More than there are CPUs: a file system may wait for the disk each time that it frees a block. */
#define REMOVAL_THREADS 16
/* From so many items on, the blocks of their links and directories are freed in the background. */
#define MANY_ITEMS 1000
/* So are those of a file up to this size. */
#define SMALL_FILE (64 << 10)

enum {
	HELD_LINK,
	HELD_ENTRY,
	HELD_ORIGIN,
	HELD_FILES,
	HELD_COUNT = HELD_FILES + 2
};

struct removal {
	const struct cache *cache;
	struct cache_item *item;
	int root, staging;
	int *held; /* HELD_COUNT descriptors, or NULL */
	bool was_linked;
	struct error *err;
};

static int hold(int dir, const char *name)
{
	return openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

static void hold_link(const struct removal *removal, const struct build_id *id)
{
	AUTO_FREE char *link = cache__link_name(id);

	removal->held[HELD_LINK] = hold(removal->root, link);
}

/* As cache__discard(), without a listing. An entry of one file is never seen in part. */
static bool remove_known_files(struct removal *removal, int parent, int entry)
{
	const struct cache_item *item = removal->item;
	AUTO_FREE char *hidden = item->files[1] ? cache_dir__temp_name() : NULL;

	if (!item->files[0] || (hidden && renameat(parent, item->id, removal->staging, hidden)))
		return false;
	if (item->has_empty_probes)
		unlinkat(entry, CACHE_PROBES, 0);
	for (size_t i = 0; i < ARRAY_SIZE(item->files) && item->files[i]; i++) {
		if (removal->held && item->size <= SMALL_FILE)
			removal->held[HELD_FILES + i] = hold(entry, item->files[i]);
		unlinkat(entry, item->files[i], 0);
	}
	if (unlinkat(hidden ? removal->staging : parent, hidden ?: item->id, AT_REMOVEDIR) == 0)
		return true;
	if (hidden)
		renameat(removal->staging, hidden, parent, item->id);
	return false;
}

static struct error *remove_directory(struct removal *removal, const char *origin)
{
	const struct cache_item *item = removal->item;
	AUTO_CLOSE int parent = -1, entry = -1;

	TRY(cache_dir__open(removal->cache, origin, false, &parent));
	entry = hold(parent, item->id);
	if (!remove_known_files(removal, parent, entry))
		TRY(cache__discard(removal->cache, parent, item->name));
	cache__remove_if_empty(removal->cache, origin);
	if (removal->held) {
		removal->held[HELD_ENTRY] = item->origin ? take_fd(&entry) : -1;
		removal->held[HELD_ORIGIN] = take_fd(&parent);
	}
	return NULL;
}

static void remove_item(void *context)
{
	struct removal *removal = context;
	const struct cache_item *item = removal->item;
	AUTO_FREE char *origin = xstrndup(item->name, item->id - item->name - 1);
	struct build_id id;

	if (item->origin && build_id__parse(item->id, &id)) {
		if (removal->held)
			hold_link(removal, &id);
		removal->was_linked = links__remove(removal->cache, &id, item->name);
	}
	removal->err = remove_directory(removal, origin);
}

static void remove_in_batches(const struct cache_list *list, struct removal *removals, size_t count)
{
	struct deferred_close deferred = {};
	AUTO_VEC int_vec held = {};

	for (size_t done = 0; done < count;) {
		struct pool pool = { .max_threads = REMOVAL_THREADS };
		size_t room = list->may_fork && count >= MANY_ITEMS ?
				      deferred_close__capacity(&deferred) / HELD_COUNT :
				      0;
		size_t size = min(count - done, room ?: count);

		while (room && held.len < size * HELD_COUNT)
			vec__push(&held, -1);
		for (size_t i = 0; i < size; i++, done++) {
			removals[done].held = room ? &held.items[i * HELD_COUNT] : NULL;
			pool__add(&pool, remove_item, &removals[done]);
		}
		pool__close(&pool);
		deferred_close__hand_over(&deferred, &held);
	}
	deferred_close__start(&deferred);
}

/* Each is tried once, since rmdir() takes long to find that a large directory is not empty. */
static void remove_empty_parents(const struct cache *cache, const cache_item_vec *items)
{
	AUTO_INTERN struct intern_table parents = {};
	AUTO_ARENA struct arena arena = {};

	vec__for_each(item, items)
		intern__add_string(&parents,
				   path__directory(&arena, path__directory(&arena, (*item)->name)));
	for (u32 i = 0; i < intern__count(&parents); i++)
		cache__remove_empty_upwards(cache, intern__get(&parents, i));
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
	AUTO_CLOSE int aliases = -1, staging = -1;
	struct error *first = NULL;

	if (items->len && !cache->preview)
		error__free(cache_dir__open(cache, CACHE_STAGING, true, &staging));
	vec__for_each(item, items)
		vec__push(&removals, { cache, *item, list->lock, .staging = staging });
	if (!cache->preview)
		remove_in_batches(list, removals.items, removals.len);
	vec__for_each(removal, &removals) {
		mark_removed(list, removal->item, removal->err);
		keep_first(&first, removal->err);
	}
	if (cache->preview)
		return NULL;
	remove_empty_parents(cache, items);
	error__free(cache_dir__open(cache, CACHE_ALIASES, false, &aliases));
	vec__for_each(removal, &removals)
		keep_first(&first, update_same_id(removal, aliases));
	return first;
}
