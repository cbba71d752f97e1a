// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/manage.h"

#include <unistd.h>

#include "base/hashmap.h"
#include "base/pool.h"
#include "base/text.h"
#include "cache/directory.h"
#include "cache/links.h"
#include "cache/lock.h"
#include "cache/prune.h"
#include "cache/staging.h"
#include "cache/store.h"
#include "cache/variants.h"
#include "io/file.h"
#include "io/log.h"
#include "sys/namespace.h"

#define COPY_THREADS 8

struct named_binary {
	struct located_file names;
	struct elf_file *file;
};

static void named_binary__close(struct named_binary *binary)
{
	located_file__free(&binary->names);
	elf_file__close(binary->file);
}

static struct error *named_binary__open(struct named_binary *binary, const struct manager *manager,
					const char *path)
{
	TRY(namespace__locate(manager->namespace_pid, path, false, &binary->names));
	TRY(elf_file__open(manager->namespace_pid ? binary->names.outer : path, &binary->file));
	if (!binary->file->build_id.size)
		return error__new("%s has no build-id; link it with -Wl,--build-id", path);
	return NULL;
}

static struct error *log_result(const char *verb, const char *id, const char *path,
				struct error *err)
{
	log__debug("%s %s %s: %s", verb, id, path, err ? "FAIL" : "Ok");
	return err;
}

/* The process's root directory, or NULL. The caller frees it. */
static char *namespace_root(const struct manager *manager)
{
	return manager->namespace_pid ? xasprintf("/proc/%d/root", manager->namespace_pid) : NULL;
}

struct addition {
	const char *path;
	struct addition *next_name; /* which is likely a hard link to the same file */
	bool is_later_name;
	struct build_id id;
	struct error *err;
};

struct additions {
	const struct manager *manager;
	struct search_paths paths;
	struct addition *all;
};

static bool is_same_version(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       memcmp(&a->st_ctim, &b->st_ctim, sizeof(a->st_ctim)) == 0;
}

static void add_names(void *context, size_t index)
{
	const struct additions *additions = context;
	struct addition *first = &additions->all[index];
	AUTO_CLOSE int copy = -1;
	struct stat copied = {};

	for (struct addition *name = first->is_later_name ? NULL : first; name;
	     name = name->next_name) {
		GUARD(named_binary__close) struct named_binary binary = {};

		name->err = named_binary__open(&binary, additions->manager, name->path);
		if (name->err)
			continue;
		if (copy >= 0 && !is_same_version(&copied, &binary.file->stat))
			close(take_fd(&copy));
		copied = binary.file->stat;
		name->id = binary.file->build_id;
		name->err = cache__store_name(&additions->paths, binary.names.inner, binary.file,
					      first->next_name ? &copy : NULL);
	}
}

/* Mesa's drivers, for one, are a dozen names of one large file. It is copied once. */
static void group_hard_links(struct addition *all, const string_vec *paths, const char *root)
{
	AUTO_HASHMAP struct hashmap latest = {};

	for (size_t i = 0; i < paths->len; i++) {
		AUTO_FREE char *path = xasprintf("%s%s", root ?: "", paths->items[i]);
		struct stat st;

		all[i].path = paths->items[i];
		if (stat(path, &st) || st.st_nlink < 2)
			continue;

		struct addition *before = hashmap__get_pointer(&latest, st.st_ino);

		if (before)
			before->next_name = &all[i];
		all[i].is_later_name = before;
		hashmap__set_pointer(&latest, st.st_ino, &all[i]);
	}
}

bool manager__add_all(struct manager *manager, const string_vec *paths)
{
	AUTO_FREE struct addition *results = xcalloc(paths->len, sizeof(*results));
	AUTO_FREE char *root = namespace_root(manager);
	bool succeeded = true;

	group_hard_links(results, paths, root);
	/* Two names of one build-id race for its link, but the fuller file gets it in any order. */
	pool__for_each(paths->len, manager->cache->fetcher ? 1 : COPY_THREADS, add_names,
		       &(struct additions){ manager, { manager->cache, .root = root }, results });
	for (size_t i = 0; i < paths->len; i++) {
		succeeded &= !results[i].err;
		log__error(log_result("Adding",
				      results[i].id.size ? build_id__hex(&results[i].id) : "-",
				      paths->items[i], results[i].err));
	}
	return succeeded;
}

static bool is_other_program(const struct cache *cache, const char *entry,
			     const struct named_binary *binary)
{
	AUTO_ARENA struct arena arena = {};

	return !streq(cache__entry_origin(entry, &arena), binary->names.inner) &&
	       variants__conflict(cache, entry, &binary->file->build_id,
				  &(struct known_binary){ .file = binary->file });
}

/* The entry that was linked before is removed, since the new one holds all that it did. */
static struct error *replace(struct manager *manager, const struct named_binary *binary)
{
	const struct cache *cache = manager->cache;
	AUTO_FREE char *before = cache__linked_entry(cache, &binary->file->build_id);
	AUTO_FREE char *root = namespace_root(manager);
	AUTO_CLOSE int lock = -1;

	TRY(cache__store_elf(&(struct search_paths){ manager->cache, .root = root },
			     binary->names.inner, binary->file, true));

	AUTO_FREE char *after = cache__linked_entry(cache, &binary->file->build_id);

	if (!before || !after || streq(before, after) || !content_flags__of_entry(cache, before))
		return NULL;
	if (is_other_program(cache, before, binary))
		return NULL;
	TRY(cache__lock(cache, true, &lock));
	return cache__discard(cache, before);
}

struct error *manager__update(struct manager *manager, const char *path)
{
	GUARD(named_binary__close) struct named_binary binary = {};

	TRY(named_binary__open(&binary, manager, path));
	return log_result("Updating", build_id__hex(&binary.file->build_id), path,
			  replace(manager, &binary));
}

static struct error *read_list(struct manager *manager)
{
	if (manager->list.cache)
		return NULL;
	return manager->dry_run ? cache_list__read(&manager->list, manager->cache) :
				  cache_list__read_locked(&manager->list, manager->cache);
}

static struct error *remove_item(struct manager *manager, struct cache_item *item,
				 const char *shown)
{
	return log_result("Removing", item->id,
			  shown		       ?:
				  item->origin ?:
						 item->name,
			  cache_list__remove(&manager->list, item));
}

struct error *manager__remove(struct manager *manager, const char *path)
{
	GUARD(named_binary__close) struct named_binary binary = {};
	struct cache_item *chosen = NULL;

	TRY(named_binary__open(&binary, manager, path));
	TRY(read_list(manager));

	const struct build_id *id = &binary.file->build_id;
	struct build_id_text hex = build_id__format(id);
	AUTO_FREE char *own =
		manager->cache->root ?
			variants__place(manager->cache, binary.names.inner, binary.file) :
			NULL;
	AUTO_FREE char *linked = variants__find(manager->cache, binary.names.inner, id,
						&(struct known_binary){ .file = binary.file });

	/* The file may have been cached under another name. */
	vec__for_each(item, &manager->list.items)
		if (!item->removed && (streq(item->name, own ?: "") ||
				       (!chosen && linked && streq(item->name, linked))))
			chosen = item;
	if (!chosen)
		return log_result("Removing", hex.text, path,
				  error__new("%s (%s) is not in the cache", path, hex.text));
	return remove_item(manager, chosen, path);
}

struct error *manager__purge(struct manager *manager, const char *path)
{
	AUTO_LOCATED struct located_file file = {}, dir = {};
	AUTO_ARENA struct arena arena = {};

	TRY(namespace__locate(manager->namespace_pid, path, true, &file));
	TRY(namespace__locate(manager->namespace_pid,
			      arena__printf(&arena, "%s/", path__directory(&arena, path)), true,
			      &dir));
	TRY(read_list(manager));

	/* What was a file when it was cached may be a link by now. */
	const char *literal = arena__printf(&arena, "%s/%s", streq(dir.inner, "/") ? "" : dir.inner,
					    path__base(path));

	vec__for_each(item, &manager->list.items)
		if (!item->removed && item->origin &&
		    (streq(item->origin, file.inner) || streq(item->origin, literal) ||
		     streq(item->origin, path)))
			TRY(remove_item(manager, item, path));
	return NULL;
}

static struct error *remove_items(struct manager *manager, const cache_item_vec *items,
				  struct buf *out)
{
	struct error *first = NULL;

	vec__for_each(item, items) {
		if (manager->dry_run) {
			buf__printf(out, "Would remove %s ", (*item)->id);
			buf__text(out, (*item)->origin ?: (*item)->name);
			buf__putc(out, '\n');
			continue;
		}

		struct error *err = remove_item(manager, *item, NULL);

		if (first)
			log__error(err);
		else
			first = err;
	}
	return first;
}

struct error *manager__prune(struct manager *manager, u64 max_size, u64 max_age, struct buf *out)
{
	AUTO_VEC cache_item_vec victims = {};
	u64 size = 0;

	TRY(read_list(manager));
	cache_list__choose_victims(&manager->list, max_size, max_age, &victims);
	vec__for_each(victim, &victims)
		size += (*victim)->size;
	TRY(remove_items(manager, &victims, out));
	buf__printf(out, "%s %zu entr%s, ", manager->dry_run ? "That would be" : "Pruned",
		    victims.len, victims.len == 1 ? "y" : "ies");
	buf__size(out, size);
	buf__putc(out, '\n');
	return NULL;
}

struct error *manager__purge_all(struct manager *manager, struct buf *out)
{
	AUTO_VEC cache_item_vec all = {};
	AUTO_CLOSE int links = -1;

	TRY(read_list(manager));
	vec__for_each(item, &manager->list.items)
		if (!item->removed)
			vec__push(&all, item);
	/* The links go first and all at once, with any that other tools left dangling. */
	if (!manager->dry_run &&
	    !failed(cache_dir__open(manager->cache, CACHE_LINKS, false, &links)))
		cache_dir__empty(links);
	return remove_items(manager, &all, out);
}

void manager__release(struct manager *manager)
{
	cache_list__free(&manager->list);
	manager->list = (struct cache_list){};
}
