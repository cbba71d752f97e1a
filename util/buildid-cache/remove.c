// SPDX-License-Identifier: GPL-2.0-or-later
#include "buildid-cache/remove.h"

#include <ctype.h>

#include "cache/aliases.h"
#include "cache/directory.h"
#include "cache/prune.h"
#include "cache/variants.h"
#include "io/file.h"
#include "io/log.h"

/* The items that are to go are marked as removed from the start. */
struct selection {
	struct operands operands;
	struct cache_list list;
	cache_item_vec items;
	string_vec paths;
};

static void selection__free(struct selection *selection)
{
	vec__free(&selection->paths);
	vec__free(&selection->items);
	cache_list__free(&selection->list);
	operands__free(&selection->operands);
}

#define AUTO_SELECTION GUARD(selection__free)

static bool selection__start(struct selection *selection)
{
	struct operands *operands = &selection->operands;
	struct error *err = cache_list__read_locked(&selection->list, operands->view->cache);

	operands__fail(operands, err);
	selection->list.may_fork = true;
	return !err;
}

static void select_item(struct selection *selection, struct cache_item *item, const char *typed)
{
	if (item->removed)
		return;
	item->removed = true;
	item->typed = typed;
	vec__push(&selection->items, item);
}

static bool is_index(const struct cache_item *item)
{
	return starts_with(item->name, CACHE_INDEXES "/");
}

/* Selects the index of a build-id if no entry has that any more. Says whether there was one. */
static bool select_index(struct selection *selection, const char *id)
{
	struct cache_item *index = NULL;

	cache_item__for_each_same_id(item, cache_list__find(&selection->list, id)) {
		if (item->origin && !item->removed)
			return false;
		index = is_index(item) ? item : index;
	}
	if (index)
		select_item(selection, index, NULL);
	return index;
}

static void find_needed_dwz(const struct selection *selection, struct intern_table *needed)
{
	vec__for_each(item, &selection->list.items)
		if (item->shared && !item->removed)
			intern__add_string(needed, item->shared);
}

static bool has_id(const struct intern_table *ids, const char *hex)
{
	u32 id;

	return intern__find(ids, hex, strlen(hex), &id);
}

static bool selection__finish(struct selection *selection)
{
	AUTO_INTERN struct intern_table needed = {};

	find_needed_dwz(selection, &needed);
	for (size_t i = 0, named = selection->items.len; i < named; i++) {
		const struct cache_item *gone = selection->items.items[i];
		const char *shared = gone->shared;

		if (has_id(&needed, gone->id))
			log__warn("other entries lose their lines with the dwz file %s",
				  gone->origin);
		select_index(selection, gone->id);
		if (shared && !has_id(&needed, shared))
			cache_item__for_each_same_id(item,
						     cache_list__find(&selection->list, shared))
				select_item(selection, item, NULL);
	}
	operands__fail(&selection->operands,
		       cache_list__remove(&selection->list, &selection->items));
	return !selection->operands.has_failed;
}

/* A recording has only the start of a long build-id. */
static struct error *select_build_id(struct selection *selection, const struct build_id *wanted,
				     const char *typed)
{
	bool found = false;
	struct build_id id;

	vec__for_each(item, &selection->list.items) {
		if ((item->origin || is_index(item)) && build_id__parse(item->id, &id) &&
		    build_id__matches(wanted, &id)) {
			select_item(selection, item, NULL);
			found = true;
		}
	}
	return found ? NULL : error__new("%s is neither a file nor a build-id in the cache", typed);
}

/* A directory's .dwp and .dwo files go with the entries of their binaries. */
static struct error *select_file(struct selection *selection, const struct operand *operand)
{
	const struct cache *cache = selection->list.cache;
	AUTO_ELF struct elf_file *file = NULL;
	struct cache_item *chosen = NULL;

	if (operand->is_from_directory && operand->kind == OPERAND_SPLIT)
		return NULL;
	TRY(operand__open(operand, &file));

	struct build_id_text hex = build_id__format(&file->build_id);
	AUTO_FREE char *own =
		cache->root ? variants__place(cache, operand->names.inner, file) : NULL;
	AUTO_FREE char *linked = variants__find(cache, operand->names.inner, &file->build_id,
						&(struct known_binary){ .file = file });

	/* The file may have been cached under another name. */
	cache_item__for_each_same_id(item, cache_list__find(&selection->list, hex.text))
		if (streq(item->name, own ?: "") || (!chosen && streq(item->name, linked ?: "")))
			chosen = item;
	if (!chosen) {
		log__debug("Removing %s %s: FAIL", hex.text, operand->typed);
		return error__new("%s (%s) is not in the cache", operand->typed, hex.text);
	}
	select_item(selection, chosen, operand->typed);
	return NULL;
}

bool buildid_cache__remove(const struct path_view *view, const string_vec *lists)
{
	AUTO_SELECTION struct selection selection = { .operands.view = view };
	struct operands *operands = &selection.operands;
	AUTO_INTERN struct intern_table needed = {};

	if (!lists->len || !selection__start(&selection))
		return !operands->has_failed;
	operands__split(operands, lists, &selection.paths);
	vec__for_each(path, &selection.paths) {
		AUTO_LOCATED struct located_file names = {};
		AUTO_FREE char *hex = xstrdup(*path);
		struct build_id id;

		for (char *digit = hex; *digit; digit++)
			*digit = (char)tolower((u8)*digit);
		if (build_id__parse(hex, &id) &&
		    failed(operands__locate(operands, *path, false, &names)))
			operands__fail(operands, select_build_id(&selection, &id, *path));
		else
			operands__add(operands, *path);
	}
	vec__for_each(operand, &operands->files)
		if (operand->kind != OPERAND_DWZ)
			operands__fail(operands, select_file(&selection, operand));
	/* A directory's dwz file may serve binaries elsewhere too. */
	find_needed_dwz(&selection, &needed);
	vec__for_each(operand, &operands->files)
		if (operand->kind == OPERAND_DWZ &&
		    !(operand->is_from_directory && has_id(&needed, build_id__hex(&operand->id))))
			operands__fail(operands, select_file(&selection, operand));
	return selection__finish(&selection);
}

/* All the names of the paths that are to be purged. */
struct purge {
	cache_alias_vec aliases;
	struct intern_table cached_paths;
	struct intern_table names;
	VEC(struct purged_path {
		const char *typed;
		u32_vec names;
		bool is_directory;
	})
	paths;
	VEC(struct purged_name {
		const char *typed;
		bool was_found;
	})
	by_name;
};

static void purge__free(struct purge *purge)
{
	vec__for_each(path, &purge->paths)
		vec__free(&path->names);
	vec__free(&purge->paths);
	vec__free(&purge->by_name);
	intern__free(&purge->names);
	intern__free(&purge->cached_paths);
	vec__free(&purge->aliases);
}

static void add_name(struct purge *purge, const char *name)
{
	struct purged_path *path = vec__last(&purge->paths);
	u32 id;

	if (intern__insert(&purge->names, name, strlen(name), &id))
		vec__push(&purge->by_name, { .typed = path->typed });
	vec__push(&path->names, id);
}

static bool has_entries_below(const struct cache_list *list, const char *dir)
{
	const char *rest;

	vec__for_each(item, &list->items)
		if (item->origin && skip_prefix(item->origin, streq(dir, "/") ? "" : dir, &rest) &&
		    *rest == '/')
			return true;
	return false;
}

static struct error *add_path(struct purge *purge, struct selection *selection, const char *typed)
{
	AUTO_LOCATED struct located_file names = {};
	struct stat st;

	TRY(operands__locate(&selection->operands, typed, true, &names));
	vec__push(&purge->paths,
		  { typed, .is_directory = !stat(names.outer, &st) && S_ISDIR(st.st_mode) });
	add_name(purge, names.inner);
	/* What was a file when it was cached may be a link by now. */
	located_file__for_each_alias(alias, &names)
		add_name(purge, alias);
	if (*typed == '[')
		add_name(purge, typed);
	return NULL;
}

static struct purged_name *find_name(const struct purge *purge, const char *name)
{
	u32 id;

	return name && intern__find(&purge->names, name, strlen(name), &id) ?
		       &purge->by_name.items[id] :
		       NULL;
}

static void select_purged(struct purge *purge, struct selection *selection)
{
	struct purged_name *name;

	vec__for_each(item, &selection->list.items) {
		if ((name = find_name(purge, item->origin))) {
			select_item(selection, item, name->typed);
			name->was_found = true;
		}
	}
	vec__for_each(alias, &purge->aliases) {
		if (!(name = find_name(purge, alias->alias)))
			continue;
		cache_item__for_each_same_id(item, cache_list__find(&selection->list, alias->id)) {
			if (item->origin && streq(item->origin, alias->origin)) {
				select_item(selection, item, name->typed);
				name->was_found = true;
			}
		}
	}
	vec__for_each(alias, &purge->aliases)
		if ((name = find_name(purge, alias->alias)))
			name->was_found |= select_index(selection, alias->id);
}

static struct error *check_found(const struct purge *purge, const struct selection *selection,
				 const struct purged_path *path)
{
	vec__for_each(id, &path->names)
		if (purge->by_name.items[*id].was_found)
			return NULL;
	if (path->is_directory ||
	    has_entries_below(&selection->list, intern__get(&purge->names, path->names.items[0])))
		return error__new(
			"%s is a folder, and --purge takes files; --remove takes the builds that it has now",
			path->typed);
	log__warn("the cache has nothing for %s", path->typed);
	return NULL;
}

bool buildid_cache__purge(const struct path_view *view, const string_vec *lists)
{
	AUTO_SELECTION struct selection selection = { .operands.view = view };
	GUARD(purge__free) struct purge purge = {};

	if (!lists->len || !selection__start(&selection))
		return !selection.operands.has_failed;
	aliases__read(view->cache, &selection.operands.arena, &purge.aliases);
	vec__for_each(item, &selection.list.items)
		intern__add_string(&purge.cached_paths, item->origin ?: "");
	vec__for_each(alias, &purge.aliases)
		intern__add_string(&purge.cached_paths, alias->alias);
	selection.operands.cached_paths = &purge.cached_paths;
	operands__split(&selection.operands, lists, &selection.paths);
	vec__for_each(path, &selection.paths)
		operands__fail(&selection.operands, add_path(&purge, &selection, *path));
	select_purged(&purge, &selection);
	vec__for_each(path, &purge.paths)
		operands__fail(&selection.operands, check_found(&purge, &selection, path));
	return selection__finish(&selection);
}

struct error *buildid_cache__prune(const struct cache *cache, u64 max_size, u64 max_age,
				   struct buf *out)
{
	AUTO_CACHE_LIST struct cache_list list = {};
	AUTO_VEC cache_item_vec victims = {};

	TRY(cache_list__read_locked(&list, cache));
	list.may_fork = true;

	u64 before = list.size;

	cache_list__choose_victims(&list, max_size, max_age, &victims);
	TRY(cache_list__remove(&list, &victims));
	buf__printf(out, "%s %zu entr%s, ", cache->preview ? "That would be" : "Pruned",
		    victims.len, victims.len == 1 ? "y" : "ies");
	buf__size(out, before - list.size);
	buf__putc(out, '\n');
	return NULL;
}

static void empty_directory(const struct cache *cache, const char *name)
{
	AUTO_CLOSE int dir = -1;

	if (!cache->preview && !failed(cache_dir__open(cache, name, false, &dir)))
		cache_dir__empty(dir);
}

struct error *buildid_cache__purge_all(const struct cache *cache)
{
	AUTO_CACHE_LIST struct cache_list list = {};
	AUTO_VEC cache_item_vec all = {};

	TRY(cache_list__read_locked(&list, cache));
	list.may_fork = true;
	vec__for_each(item, &list.items)
		vec__push(&all, item);
	TRY(cache_list__remove(&list, &all));
	/* Other tools may have left some that lead nowhere. */
	empty_directory(cache, CACHE_LINKS);
	empty_directory(cache, CACHE_ALIASES);
	return NULL;
}
