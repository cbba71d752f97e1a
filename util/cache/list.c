// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/list.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cache/directory.h"
#include "io/file.h"

#define MAX_DEPTH 512

/* The same name, in static storage; or NULL. */
static const char *as_entry_file(const char *name)
{
	static const char *const files[] = { CACHE_ELF, CACHE_DEBUG, CACHE_VDSO, CACHE_KALLSYMS,
					     CACHE_PROBES };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (streq(name, files[i]))
			return files[i];
	return NULL;
}

/* What a walk found in one directory and below it, apart from the items that it has added. */
struct subtree {
	u64 size;
	bool has_entry_file;
	const char *shared, *files[2]; /* as in an item */
	size_t children;
	bool has_others, has_empty_probes;
};

static void add_item(struct cache_list *list, struct buf *path, const struct stat *st,
		     struct subtree contents)
{
	const char *name = arena__strdup(&list->arena, buf__string(path) + 1);
	const char *origin = starts_with(name, CACHE_PRIVATE "/") ?
				     NULL :
				     cache__entry_origin(name, &list->arena);
	struct cache_item *item =
		vec__push(&list->items, { name, origin, path__base(name), contents.shared,
					  contents.has_empty_probes, .size = contents.size,
					  .used = st->st_mtim });

	if (!contents.has_others)
		memcpy(item->files, contents.files, sizeof(item->files));
	list->size += contents.size;
}

static struct subtree walk(struct cache_list *list, int fd, struct buf *path, int depth);

/* A directory is an entry if it is named like a build-id and holds an entry's files. */
static void visit(struct cache_list *list, int parent, const char *name, struct buf *path,
		  int depth, struct subtree *subtree)
{
	bool is_private = depth == 2 && (starts_with(path->data, "/" CACHE_INDEXES "/") ||
					 starts_with(path->data, "/" CACHE_JIT "/"));
	bool is_kcore = depth == 1 && starts_with(path->data, "/" CACHE_KCORE "/");
	struct build_id id;
	bool has_id = depth && build_id__parse(name, &id);
	struct stat st;

	if (fstatat(parent, name, &st, AT_SYMLINK_NOFOLLOW))
		return;

	struct subtree inner = { S_ISREG(st.st_mode) ? st.st_size : 0,
				 .has_entry_file = S_ISREG(st.st_mode) };

	if (S_ISDIR(st.st_mode) && depth < MAX_DEPTH)
		inner = walk(list,
			     openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC),
			     path, depth + 1);
	if (has_id && (is_private || is_kcore ||
		       (inner.has_entry_file && !starts_with(path->data, "/" CACHE_PRIVATE "/"))))
		add_item(list, path, &st, inner);
	else
		subtree->size += inner.size;
	subtree->has_entry_file |= S_ISREG(st.st_mode) && as_entry_file(name);
	if (S_ISREG(st.st_mode) && !st.st_size && streq(name, CACHE_PROBES)) {
		subtree->has_empty_probes = true;
		return;
	}
	subtree->has_others |= subtree->children == ARRAY_SIZE(subtree->files) ||
			       !S_ISREG(st.st_mode) || !as_entry_file(name);
	if (!subtree->has_others)
		subtree->files[subtree->children++] = as_entry_file(name);
	if (S_ISREG(st.st_mode) && skip_prefix(name, CACHE_NEEDS_SHARED, &name))
		subtree->shared = arena__strdup(&list->arena, name);
}

static struct subtree walk(struct cache_list *list, int fd, struct buf *path, int depth)
{
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);
	struct subtree subtree = {};
	size_t length = path->len;

	for (const struct dirent *entry; dir && (entry = readdir(dir)); path->len = length) {
		if (streq(entry->d_name, ".") || streq(entry->d_name, "..") ||
		    (!depth && streq(entry->d_name, CACHE_LINKS)))
			continue;
		buf__printf(path, "/%s", entry->d_name);
		visit(list, fd, entry->d_name, path, depth, &subtree);
	}
	if (dir)
		closedir(dir);
	return subtree;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct cache_item *)a)->name, ((const struct cache_item *)b)->name);
}

struct cache_item *cache_list__find(const struct cache_list *list, const char *id)
{
	struct cache_item *item = hashmap__get_pointer(&list->by_id, hash__bytes(id, strlen(id)));

	return item && streq(item->id, id) ? item : NULL;
}

static void link_same_ids(struct cache_list *list)
{
	vec__for_each(item, &list->items) {
		struct cache_item *known = cache_list__find(list, item->id);

		item->same_id = known ? known->same_id : item;
		if (known)
			known->same_id = item;
		else
			hashmap__set_pointer(&list->by_id, hash__bytes(item->id, strlen(item->id)),
					     item);
	}
}

/* A report without lines does not read the dwz file, which must not be pruned for that. */
static void date_shared_files(struct cache_list *list)
{
	vec__for_each(user, &list->items)
		cache_item__for_each_same_id(item, cache_list__find(list, user->shared ?: ""))
			if (clock__from_timespec(item->used) <= clock__from_timespec(user->used))
				item->used = (struct timespec){ user->used.tv_sec,
								user->used.tv_nsec + 1 };
}

struct error *cache_list__read(struct cache_list *list, const struct cache *cache)
{
	AUTO_BUF struct buf path = {};
	int root;

	*list = (struct cache_list){ cache, .lock = -1 };

	AUTO_ERROR struct error *err = cache_dir__open(cache, "", false, &root);

	if (err)
		return err->code == ENOENT ? NULL : take(err);
	walk(list, root, &path, 0);
	vec__sort(&list->items, compare_names);
	link_same_ids(list);
	date_shared_files(list);
	return NULL;
}

void cache_list__free(struct cache_list *list)
{
	if (list->cache)
		guard__close(&list->lock);
	vec__free(&list->items);
	hashmap__free(&list->by_id);
	arena__free(&list->arena);
}
