// SPDX-License-Identifier: GPL-2.0-or-later
#include "buildid-cache/add.h"

#include <errno.h>
#include <unistd.h>

#include "base/pool.h"
#include "binary/store.h"
#include "cache/aliases.h"
#include "cache/links.h"
#include "cache/lock.h"
#include "cache/prune.h"
#include "cache/variants.h"
#include "io/file.h"
#include "io/log.h"

#define COPY_THREADS 8

struct addition {
	const struct operand *operand;
	struct addition *next_name; /* of the same file */
	bool is_later_name;
	struct build_id id;
	u64_vec used;	/* the inodes of the debug files that went with it */
	char *replaced; /* the entry that an update has made needless */
	struct error *err;
};

struct additions {
	struct operands operands;
	struct search_paths paths;
	struct named_debug_files named;
	bool replace;
	VEC(struct addition) all;
	VEC(struct addition *) due;
	struct hashmap used; /* by inode */
};

static void additions__free(struct additions *additions)
{
	vec__for_each(addition, &additions->all) {
		vec__free(&addition->used);
		free(addition->replaced);
	}
	vec__free(&additions->all);
	vec__free(&additions->due);
	hashmap__free(&additions->used);
	hashmap__free(&additions->named.by_id);
	vec__free(&additions->named.split);
	operands__free(&additions->operands);
}

static void name_debug_file(struct additions *additions, const struct operand *operand)
{
	struct hashmap *by_id = &additions->named.by_id;
	u64 key = build_id__hash(&operand->id);
	struct named_debug_file *file = arena__alloc(&additions->operands.arena, sizeof(*file));

	*file = (struct named_debug_file){ operand->names.outer, hashmap__get_pointer(by_id, key) };
	hashmap__set_pointer(by_id, key, file);
}

/* Mesa's drivers, for one, are a dozen names of one large file. It is copied once. */
static void plan(struct additions *additions)
{
	AUTO_HASHMAP struct hashmap latest = {};

	vec__reserve(&additions->all, additions->operands.files.len);
	vec__for_each(operand, &additions->operands.files) {
		struct addition *before = hashmap__get_pointer(&latest, operand->inode);
		struct addition *addition = vec__push(
			&additions->all, { operand, .is_later_name = before, .id = operand->id });

		hashmap__set_pointer(&latest, operand->inode, addition);
		if (before)
			before->next_name = addition;
		else if (operand->kind == OPERAND_SPLIT)
			vec__push(&additions->named.split, operand->names.outer);
		else if (operand->kind != OPERAND_BINARY)
			name_debug_file(additions, operand);
	}
}

/* The entry that was linked before an update, if the new one holds all that it did. */
static char *needless_entry(const struct cache *cache, const char *before, const char *origin,
			    const struct elf_file *file)
{
	AUTO_FREE char *after = cache->preview ? variants__place(cache, origin, file) :
						 cache__linked_entry(cache, &file->build_id);
	AUTO_ARENA struct arena arena = {};

	if (!content_flags__of_entry(cache, before) || !after || streq(before, after))
		return NULL;
	/* Its debug file would be copied, but a fuller binary would keep the link. */
	if (cache->preview &&
	    !content_flags__cover(content_flags__of_file(file),
				  content_flags__of_stored(cache, before, CACHE_ELF)))
		return NULL;
	if (!streq(cache__entry_origin(before, &arena), origin) &&
	    variants__conflict(cache, before, &file->build_id,
			       &(struct known_binary){ .file = file }))
		return NULL;
	return xstrdup(before);
}

static struct error *store(const struct additions *additions, struct addition *addition,
			   const struct elf_file *file, int *copy)
{
	const struct located_file *names = &addition->operand->names;
	const struct cache *cache = additions->paths.cache;
	AUTO_FREE char *before =
		additions->replace ? cache__linked_entry(cache, &file->build_id) : NULL;

	TRY(cache__store_elf(&additions->paths, names->inner, file,
			     (struct store_options){ .in_full = true,
						     .replace = additions->replace,
						     .copy = copy,
						     .inodes = &addition->used }));
	addition->replaced = before ? needless_entry(cache, before, names->inner, file) : NULL;
	return NULL;
}

static struct error *store_aliases(const struct cache *cache, const struct addition *addition)
{
	const struct located_file *names = &addition->operand->names;

	located_file__for_each_alias(alias, names)
		TRY(aliases__add(cache, &addition->id, alias, names->inner));
	return NULL;
}

static bool is_same_version(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       memcmp(&a->st_ctim, &b->st_ctim, sizeof(a->st_ctim)) == 0;
}

/* Whether an earlier name of the file, such as a symlink, led to the same path. */
static bool is_stored(const struct addition *first, const struct addition *name)
{
	for (; first != name; first = first->next_name)
		if (!first->err && streq(first->operand->names.inner, name->operand->names.inner))
			return true;
	return false;
}

static void add_names(void *context, size_t index)
{
	const struct additions *additions = context;
	struct addition *first = additions->due.items[index];
	AUTO_CLOSE int copy = -1;
	struct stat copied = {};

	for (struct addition *name = first; name; name = name->next_name) {
		AUTO_ELF struct elf_file *file = NULL;

		name->err = operand__open(name->operand, &file);
		if (name->err)
			continue;
		if (copy >= 0 && !is_same_version(&copied, &file->stat))
			close(take_fd(&copy));
		copied = file->stat;
		name->id = file->build_id;
		if (!is_stored(first, name))
			name->err = store(additions, name, file, first->next_name ? &copy : NULL);
		name->err = name->err ?: store_aliases(additions->paths.cache, name);
	}
}

static bool lacked_room(const struct addition *first)
{
	for (const struct addition *name = first; name; name = name->next_name)
		if (name->err && (name->err->code == ENOSPC || name->err->code == EDQUOT))
			return true;
	return false;
}

/* A file that does not fit fills the disk for a moment, which fails those copied beside it too. */
static void retry_one_by_one(struct additions *additions)
{
	vec__for_each(first, &additions->due) {
		if (!lacked_room(*first))
			continue;
		for (struct addition *name = *first; name; name = name->next_name)
			error__free(take(name->err));
		add_names(additions, first - additions->due.items);
	}
}

static bool is_used(const struct additions *additions, const struct addition *addition)
{
	return hashmap__get(&additions->used, addition->operand->inode);
}

/* Stores the files of one kind that have not gone with a file of an earlier kind. */
static void add_kind(struct additions *additions, enum operand_kind kind)
{
	const struct cache *cache = additions->paths.cache;
	size_t threads = cache->fetcher || cache->preview || additions->replace ? 1 : COPY_THREADS;

	additions->due.len = 0;
	vec__for_each(addition, &additions->all)
		if (addition->operand->kind == kind && !addition->is_later_name &&
		    (kind == OPERAND_BINARY || !is_used(additions, addition)))
			vec__push(&additions->due, addition);
	/* Two names of one build-id race for its link, but the fuller file gets it in any order. */
	pool__for_each(additions->due.len, threads, add_names, additions);
	if (min(threads, additions->due.len) > 1)
		retry_one_by_one(additions);
	vec__for_each(addition, &additions->all)
		vec__for_each(inode, &addition->used)
			hashmap__set(&additions->used, *inode, true);
}

/* A build tree has .dwo files that no binary needs, or whose units are in a .dwp file too. */
static struct error *check_split_file(const struct additions *additions,
				      const struct addition *addition)
{
	const struct operand *operand = addition->operand;

	if (is_used(additions, addition) ||
	    (operand->is_from_directory && !ends_with(operand->typed, ".dwp")))
		return NULL;
	return error__new(
		"%s is needed by none of the other files; name it together with its binary",
		operand->typed);
}

static struct error *remove_replaced(const struct additions *additions)
{
	AUTO_CACHE_LIST struct cache_list list = {};
	AUTO_VEC cache_item_vec victims = {};

	vec__for_each(addition, &additions->all) {
		if (!addition->replaced)
			continue;
		TRY(list.cache ? NULL : cache_list__read_locked(&list, additions->paths.cache));
		cache_item__for_each_same_id(
			item, cache_list__find(&list, path__base(addition->replaced)))
			if (streq(item->name, addition->replaced) && !vec__contains(&victims, item))
				vec__push(&victims, item);
	}
	return list.cache ? cache_list__remove(&list, &victims) : NULL;
}

static void report(struct additions *additions, struct addition *addition)
{
	if (addition->operand->kind == OPERAND_SPLIT)
		addition->err = check_split_file(additions, addition);
	if (!additions->paths.cache->preview)
		log__debug("%s %s %s: %s", additions->replace ? "Updating" : "Adding",
			   addition->id.size ? build_id__hex(&addition->id) : "-",
			   addition->operand->typed, addition->err ? "FAIL" : "Ok");
	operands__fail(&additions->operands, take(addition->err));
}

bool buildid_cache__add(const struct path_view *view, const string_vec *lists, bool replace)
{
	GUARD(additions__free)
	struct additions additions = { .operands.view = view, .replace = replace };
	struct operands *operands = &additions.operands;
	AUTO_VEC string_vec paths = {};
	AUTO_CLOSE int lock = -1;

	operands__split(operands, lists, &paths);
	vec__for_each(path, &paths)
		operands__add(operands, *path);
	additions.paths = (struct search_paths){ view->cache, operands__root(operands),
						 .named = &additions.named };
	plan(&additions);

	/* Held throughout, so that a dwz file is not pruned before what needs it is stored. */
	struct error *err = additions.all.len ? cache__lock(view->cache, false, &lock) : NULL;

	if (err) {
		log__error(err);
		return false;
	}
	add_kind(&additions, OPERAND_BINARY);
	add_kind(&additions, OPERAND_DEBUG);
	add_kind(&additions, OPERAND_DWZ);
	vec__for_each(addition, &additions.all)
		report(&additions, addition);
	if (lock >= 0)
		close(take_fd(&lock));
	operands__fail(operands, remove_replaced(&additions));
	return !operands->has_failed;
}
