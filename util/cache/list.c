// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/list.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "cache/directory.h"
#include "io/file.h"

#define MAX_DEPTH 512

static bool is_entry_file(const char *name)
{
	return streq(name, CACHE_ELF) || streq(name, CACHE_DEBUG) || streq(name, CACHE_VDSO) ||
	       streq(name, CACHE_KALLSYMS) || streq(name, CACHE_PROBES);
}

static void add_item(struct cache_list *list, struct buf *path, const struct stat *st, u64 size)
{
	const char *name = arena__strdup(&list->arena, buf__string(path) + 1);
	const char *origin = starts_with(name, CACHE_PRIVATE "/") ?
				     NULL :
				     cache__entry_origin(name, &list->arena);

	vec__push(&list->items, { name, origin, path__base(name), size, .used = st->st_mtim });
	list->size += size;
}

/* What a walk found in one directory and below it, apart from the items that it has added. */
struct subtree {
	u64 size;
	bool has_entry_file;
};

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

	struct subtree inner = { S_ISREG(st.st_mode) ? st.st_size : 0, S_ISREG(st.st_mode) };

	if (S_ISDIR(st.st_mode) && depth < MAX_DEPTH)
		inner = walk(list,
			     openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC),
			     path, depth + 1);
	if (has_id && (is_private || is_kcore ||
		       (inner.has_entry_file && !starts_with(path->data, "/" CACHE_PRIVATE "/"))))
		add_item(list, path, &st, inner.size);
	else
		subtree->size += inner.size;
	subtree->has_entry_file |= S_ISREG(st.st_mode) && is_entry_file(name);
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

static void link_same_ids(struct cache_list *list)
{
	AUTO_HASHMAP struct hashmap first = {};

	vec__for_each(item, &list->items) {
		u64 key = hash__bytes(item->id, strlen(item->id));
		struct cache_item *known = hashmap__get_pointer(&first, key);

		item->same_id = item;
		if (known && streq(known->id, item->id)) {
			item->same_id = known->same_id;
			known->same_id = item;
		} else {
			hashmap__set_pointer(&first, key, item);
		}
	}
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
	return NULL;
}

void cache_list__free(struct cache_list *list)
{
	if (list->cache)
		guard__close(&list->lock);
	vec__free(&list->items);
	arena__free(&list->arena);
}
