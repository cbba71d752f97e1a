// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/dsos.h"

#include "base/text.h"
#include "elf/module.h"

_Static_assert(offsetof(struct dso, node) == 0, "dsos__for_each() casts a node to its dso");

static int compare_key(const void *wanted, const struct rb_node *node)
{
	const struct dso_key *a = wanted, *b = &container_of(node, struct dso, node)->key;

	return compare(a->instance, b->instance)	     ?:
		       compare(a->generation, b->generation) ?:
		       strcmp(a->path, b->path)		     ?:
							       memcmp(&a->id, &b->id, sizeof(a->id));
}

static const struct build_id_record *find_build_id(const struct dsos *dsos, const char *path)
{
	u32 index;

	return intern__find(&dsos->build_paths, path, strlen(path), &index) ?
		       &dsos->build_ids.items[index] :
		       NULL;
}

bool dsos__has_build_id(const struct dsos *dsos, const char *path)
{
	return find_build_id(dsos, path);
}

const struct build_id_record *dsos__find_build_id(const struct dsos *dsos, const struct dso *dso)
{
	if (dso->kind == DSO_GUEST && !starts_with(dso->key.path, GUEST_KERNEL_PREFIX))
		return NULL;
	return find_build_id(dsos, dso->key.path);
}

struct dso *dsos__find(const struct dsos *dsos, const struct dso_key *key)
{
	struct rb_node *node = rb__find(&dsos->tree, key, compare_key);

	return node ? container_of(node, struct dso, node) : NULL;
}

struct dso *dsos__get(struct dsos *dsos, const struct dso_key *key, enum dso_kind kind)
{
	struct dso *dso = dsos__find(dsos, key);

	if (dso)
		return dso;

	dso = dso__new(key, kind);
	dso->index = dsos->count++;

	const struct build_id_record *build = dsos__find_build_id(dsos, dso);

	if (build)
		dso__apply_build_id(dso, build);
	rb__insert(&dsos->tree, &dso->node, &dso->key, compare_key);
	return dso;
}

struct dso *dsos__unknown(struct dsos *dsos, unsigned int cpumode)
{
	struct dso_key key = { .path = "[unknown]", .instance = UINT64_MAX - cpumode };
	struct dso *dso = dsos__find(dsos, &key);

	if (!dso) {
		dso = dsos__get(dsos, &key, DSO_UNKNOWN);
		dso->level = "Hk.HguHH"[cpumode & PERF_RECORD_MISC_CPUMODE_MASK];
	}
	return dso;
}

static const char *note_build_id(struct dsos *dsos, const char *path,
				 const struct build_id_record *build)
{
	u32 index;

	if (intern__insert(&dsos->build_paths, path, strlen(path), &index))
		vec__push(&dsos->build_ids, *build);
	return intern__get(&dsos->build_paths, index);
}

void dsos__add_build_id(struct dsos *dsos, const struct build_id_record *build)
{
	/* Of a guest's paths, only that of its kernel cannot be one of the host too. */
	if (cpumode__is_guest(build->cpumode) && !starts_with(build->path, GUEST_KERNEL_PREFIX))
		return;

	const char *path = note_build_id(dsos, build->path, build);

	if (build->cpumode != PERF_RECORD_MISC_KERNEL)
		return;
	if (module__is_path(path)) {
		/* The mapping may call the module by its name alone. */
		AUTO_FREE char *name = module__name_from_path(path);
		AUTO_FREE char *bracketed = xasprintf("[%s]", name);

		note_build_id(dsos, bracketed, build);
	} else if (streq(path, KERNEL_NAME) || (*path == '/' && !dsos->kernel_path)) {
		/* perf names the kernel by the vmlinux that it found. */
		dsos->kernel_path = path;
	}
}

int dso__compare_indexes(const void *left, const void *right)
{
	return compare((*(struct dso *const *)left)->index, (*(struct dso *const *)right)->index);
}

void dsos__free_unused(struct dsos *dsos)
{
	AUTO_VEC dso_vec all = {};

	dsos__for_each(dso, dsos)
		vec__push(&all, dso);
	vec__sort(&all, dso__compare_indexes);
	dsos->count = 0;
	vec__for_each(dso, &all) {
		if ((*dso)->is_in_use) {
			(*dso)->is_in_use = false;
			(*dso)->index = dsos->count++;
		} else {
			rb__erase(&dsos->tree, &(*dso)->node);
			dso__free(*dso);
		}
	}
}

void dsos__free(struct dsos *dsos)
{
	for (struct rb_node *node; (node = dsos->tree.root);) {
		rb__erase(&dsos->tree, node);
		dso__free(container_of(node, struct dso, node));
	}
	intern__free(&dsos->build_paths);
	vec__free(&dsos->build_ids);
}
