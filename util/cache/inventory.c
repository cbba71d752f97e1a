// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/inventory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "cache/draft.h"
#include "cache/links.h"
#include "cache/variants.h"

#define MAX_DEPTH 512

static bool is_payload(const char *name)
{
	return streq(name, CACHE_ELF) || streq(name, CACHE_DEBUG) || streq(name, CACHE_VDSO) ||
	       streq(name, CACHE_KALLSYMS) || streq(name, CACHE_PROBES);
}

static void add_item(struct inventory *inventory, struct buf *path, const struct stat *st, u64 size)
{
	const char *name = arena__strdup(&inventory->arena, buf__string(path) + 1);
	const char *origin = starts_with(name, CACHE_PRIVATE "/") ?
				     NULL :
				     variants__origin(name, &inventory->arena);

	vec__push(&inventory->items, { name, origin, path__base(name), size, .used = st->st_mtim });
	inventory->size += size;
}

/* What a walk found in one folder and below it, apart from the items that it has added. */
struct finding {
	u64 size;
	bool has_payload;
};

static struct finding walk(struct inventory *inventory, int fd, struct buf *path, int depth);

/* A folder is an entry if it is named like a build-id and holds an entry's files. */
static void visit(struct inventory *inventory, int parent, const char *name, struct buf *path,
		  int depth, struct finding *finding)
{
	bool is_private = depth == 2 && (starts_with(path->data, "/" CACHE_INDEXES "/") ||
					 starts_with(path->data, "/" CACHE_JIT "/"));
	bool is_kcore = depth == 1 && starts_with(path->data, "/" CACHE_KCORE "/");
	struct build_id id;
	bool has_id = depth && build_id__parse(name, &id);
	struct stat st;

	if (fstatat(parent, name, &st, AT_SYMLINK_NOFOLLOW))
		return;

	struct finding inner = { S_ISREG(st.st_mode) ? st.st_size : 0, S_ISREG(st.st_mode) };

	if (S_ISDIR(st.st_mode) && depth < MAX_DEPTH)
		inner = walk(inventory,
			     openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC),
			     path, depth + 1);
	if (has_id && (is_private || is_kcore ||
		       (inner.has_payload && !starts_with(path->data, "/" CACHE_PRIVATE "/"))))
		add_item(inventory, path, &st, inner.size);
	else
		finding->size += inner.size;
	finding->has_payload |= S_ISREG(st.st_mode) && is_payload(name);
}

static struct finding walk(struct inventory *inventory, int fd, struct buf *path, int depth)
{
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	struct finding finding = {};
	size_t length = path->len;

	for (const struct dirent *entry; folder && (entry = readdir(folder)); path->len = length) {
		if (streq(entry->d_name, ".") || streq(entry->d_name, "..") ||
		    (!depth && streq(entry->d_name, CACHE_LINKS)))
			continue;
		buf__printf(path, "/%s", entry->d_name);
		visit(inventory, fd, entry->d_name, path, depth, &finding);
	}
	if (folder)
		closedir(folder);
	return finding;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct cache_item *)a)->name, ((const struct cache_item *)b)->name);
}

static void join_twins(struct inventory *inventory)
{
	AUTO_HASHMAP struct hashmap first = {};

	vec__for_each(item, &inventory->items) {
		u64 key = hash__bytes(item->id, strlen(item->id));
		struct cache_item *known = hashmap__get_pointer(&first, key);

		item->twin = item;
		if (known && streq(known->id, item->id)) {
			item->twin = known->twin;
			known->twin = item;
		} else {
			hashmap__set_pointer(&first, key, item);
		}
	}
}

struct error *inventory__take(struct inventory *inventory, const struct cache *cache,
			      bool to_change)
{
	AUTO_BUF struct buf path = {};
	int root;

	*inventory = (struct inventory){ cache, .lock = -1 };

	AUTO_ERROR struct error *err = folder__open(cache, "", false, &root);

	if (err)
		return err->code == ENOENT ? NULL : take(err);
	err = to_change ? cache__lock(cache, true, &inventory->lock) : NULL;
	walk(inventory, root, &path, 0);
	vec__sort(&inventory->items, compare_names);
	join_twins(inventory);
	return take(err);
}

struct error *inventory__remove(struct inventory *inventory, struct cache_item *item)
{
	const struct cache *cache = inventory->cache;
	struct build_id id;
	bool was_linked = build_id__parse(item->id, &id) && item->origin &&
			  links__withdraw(cache, &id, item->name);

	TRY(cache__discard(cache, item->name));
	item->removed = true;
	inventory->size -= item->size;
	for (const struct cache_item *twin = item->twin; was_linked && twin != item;
	     twin = twin->twin)
		if (!twin->removed && twin->origin && !streq(twin->origin, CACHE_KCORE))
			TRY(links__offer(cache, &id, twin->name, false));
	return NULL;
}

void inventory__free(struct inventory *inventory)
{
	if (inventory->cache)
		guard__close(&inventory->lock);
	vec__free(&inventory->items);
	arena__free(&inventory->arena);
}

static int compare_use(const void *left, const void *right)
{
	const struct cache_item *a = *(struct cache_item *const *)left,
				*b = *(struct cache_item *const *)right;

	return compare(a->used.tv_sec, b->used.tv_sec)		 ?:
		       compare(a->used.tv_nsec, b->used.tv_nsec) ?:
								   compare(a, b);
}

void inventory__choose_victims(const struct inventory *inventory, u64 max_size, u64 max_age,
			       cache_item_vec *victims)
{
	u64 size = inventory->size;
	time_t now = time(NULL);
	size_t count = 0;

	vec__for_each(item, &inventory->items)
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
	AUTO_INVENTORY struct inventory inventory = {};
	AUTO_VEC cache_item_vec victims = {};

	if (!cache->max_size)
		return;
	log__warn_error(inventory__take(&inventory, cache, true));
	inventory__choose_victims(&inventory, cache->max_size, UINT64_MAX, &victims);
	vec__for_each(victim, &victims) {
		if ((*victim)->origin &&
		    (compare((*victim)->used.tv_sec, cache->opened.tv_sec) ?:
			     compare((*victim)->used.tv_nsec, cache->opened.tv_nsec)) >= 0)
			log__warn("buildid.max-size leaves no room in the cache for %s",
				  (*victim)->origin);
		log__warn_error(inventory__remove(&inventory, *victim));
	}
}
