// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/dsos.h"

#include "base/text.h"
#include "elf/module.h"

_Static_assert(offsetof(struct dso, node) == 0, "dsos__for_each() casts a node to its dso");

static int compare_key(const void *wanted, const struct rb_node *node)
{
	const struct dso_key *a = wanted, *b = &container_of(node, struct dso, node)->key;

	return compare(a->recording, b->recording)	     ?:
		       compare(a->instance, b->instance)     ?:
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

static struct dso *find(const struct dsos *dsos, const struct dso_key *key)
{
	struct rb_node *node = rb__find(&dsos->tree, key, compare_key);

	return node ? container_of(node, struct dso, node) : NULL;
}

static struct dso_key in_open_recording(const struct dsos *dsos, struct dso_key key)
{
	key.recording = dsos->recording;
	return key;
}

struct dso *dsos__find(const struct dsos *dsos, const struct dso_key *key)
{
	struct dso_key own = in_open_recording(dsos, *key);

	return find(dsos, &own);
}

static struct dso *insert(struct dsos *dsos, struct dso *dso)
{
	dso->index = dsos->count++;
	rb__insert(&dsos->tree, &dso->node, &dso->key, compare_key);
	return dso;
}

/*
 * Without a build-id, the symbols are those of this machine's file or kernel, or none. Which of the
 * two depends only on when the recording was made.
 */
static bool describe_local_source(const struct dso *dso, const struct dso_context *context,
				  struct buf *out)
{
	struct stat st;

	buf__puts(out, dso->key.path);
	buf__putc(out, dso->kind == DSO_FILE ?
			       !stat(dso->key.path, &st) && dso_context__predates(context, &st) :
			       dso_context__is_since_boot(context));
	return dso->kind != DSO_VDSO;
}

/* Rows show a binary by its name, so a copy under another name is another dso. */
static u32 identify_binary(struct dsos *dsos, const struct dso *dso)
{
	AUTO_BUF struct buf facts = {};
	u32 id;

	if (!dso__is_binary(dso) || dso__is_generated(dso))
		return 0;
	buf__putc(&facts, (char)dso->kind);
	buf__add(&facts, &dso->id, 1 + dso->id.size);
	buf__add(&facts, &dso->digest, sizeof(dso->digest));
	buf__puts(&facts, dsos->keeps_paths ? dso->key.path : dso->short_name);
	if (!dso->id.size && !describe_local_source(dso, &dsos->context, &facts))
		return 0;
	if (intern__insert(&dsos->binaries, facts.data, facts.len, &id))
		vec__push(&dsos->earlier, {});
	return id + 1;
}

static bool is_same_load(const struct dso *earlier, const struct dso *dso,
			 const struct dso_context *context)
{
	return earlier->key.instance == dso->key.instance &&
	       earlier->key.generation == dso->key.generation &&
	       streq(earlier->sections ?: "", dso->sections ?: "") &&
	       streq(earlier->context->paths.kallsyms ?: "", context->paths.kallsyms ?: "") &&
	       (dso->kind == DSO_KERNEL || earlier->context->kernel == context->kernel);
}

static bool has_all_symbols(const struct dso *dso)
{
	const struct elf_file *file = dso->symbol_file ?: dso->binary;

	return dso->kind == DSO_FILE ? file && elf_file__has_symtab(file) : dso->symbols.count;
}

/* Another path or another archive may have the file that was not found for @earlier. */
static bool can_replace(struct dso *earlier, const struct dso *dso,
			const struct dso_context *context)
{
	if (dso__in_kernel(dso) && !is_same_load(earlier, dso, context))
		return false;
	if (!earlier->context->is_of_archive && !context->is_of_archive &&
	    streq(earlier->key.path, dso->key.path))
		return true;
	dso__load(earlier, context);
	return has_all_symbols(earlier) ||
	       (earlier->binary && earlier->context->is_of_archive == context->is_of_archive);
}

static struct dso *find_earlier(struct dsos *dsos, struct dso *dso)
{
	dso->binary_id = identify_binary(dsos, dso);
	if (dso->binary_id)
		vec__for_each(earlier, &dsos->earlier.items[dso->binary_id - 1])
			if (can_replace(*earlier, dso, &dsos->context))
				return *earlier;
	return NULL;
}

struct dso *dsos__get(struct dsos *dsos, const struct dso_key *key, enum dso_kind kind)
{
	struct dso_key own = in_open_recording(dsos, *key);
	struct dso *dso = find(dsos, &own);

	if (dso)
		return dso;
	dso = dso__new(&own, kind);

	const struct build_id_record *build = dsos__find_build_id(dsos, dso);

	if (build)
		dso__apply_build_id(dso, build);

	struct dso *earlier = dsos->recording ? find_earlier(dsos, dso) : NULL;

	if (!earlier)
		return insert(dsos, dso);
	dso__free(dso);
	return earlier;
}

/* One kernel lays out the code of one module in the same way at each load. */
static bool has_same_layout(const struct dso *earlier, const struct dso *dso,
			    const struct dso *kernel)
{
	if (dso->kind == DSO_KERNEL)
		return earlier->ref_address && dso->ref_address &&
		       streq(earlier->ref_symbol, dso->ref_symbol);
	return !earlier->is_init && !dso->is_init && earlier->size == dso->size && kernel &&
	       build_id__is_known(&kernel->id) && earlier->context->kernel &&
	       build_id__matches(&kernel->id, &earlier->context->kernel->id);
}

struct dso *dsos__first_load(struct dsos *dsos, struct dso *dso)
{
	if (!dso->binary_id || !build_id__is_known(&dso->id))
		return dso;
	vec__for_each(it, &dsos->earlier.items[dso->binary_id - 1]) {
		struct dso *earlier = *it;

		if (earlier == dso)
			break;
		if (!has_same_layout(earlier, dso, dsos->context.kernel))
			continue;
		dso__load(earlier, &dsos->context);
		if (!earlier->symbols.count || earlier->lacks_layout)
			continue;
		if (dso->kind == DSO_KERNEL && !dso->loaded)
			dso->lender = earlier;
		return dsos->keeps_addresses ? dso : earlier;
	}
	return dso;
}

struct dso *dsos__unknown(struct dsos *dsos, unsigned int cpumode)
{
	struct dso_key key = { .path = "[unknown]", .instance = UINT64_MAX - cpumode };
	struct dso *dso = find(dsos, &key);

	if (!dso) {
		dso = insert(dsos, dso__new(&key, DSO_UNKNOWN));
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

/* @last has the dsos with the highest indexes, in order. */
static void free_unused(struct dsos *dsos, const dso_vec *last)
{
	dsos->count -= last->len;
	vec__for_each(dso, last) {
		if ((*dso)->is_in_use) {
			(*dso)->is_in_use = false;
			(*dso)->index = dsos->count++;
		} else {
			rb__erase(&dsos->tree, &(*dso)->node);
			dso__free(*dso);
		}
	}
}

void dsos__free_unused(struct dsos *dsos)
{
	AUTO_VEC dso_vec all = {};

	dsos__for_each(dso, dsos)
		vec__push(&all, dso);
	vec__sort(&all, dso__compare_indexes);
	free_unused(dsos, &all);
}

static const char *copy_text(struct arena *arena, const char *text)
{
	return text ? arena__strdup(arena, text) : NULL;
}

static const struct dso_context *copy_context(struct dsos *dsos)
{
	struct dso_context *copy = arena__alloc(&dsos->contexts, sizeof(*copy));

	*copy = dsos->context;
	copy->paths.kallsyms = copy_text(&dsos->contexts, copy->paths.kallsyms);
	copy->release = copy_text(&dsos->contexts, copy->release);
	copy->jit_dir = copy_text(&dsos->contexts, copy->jit_dir);
	return copy;
}

void dsos__end_recording(struct dsos *dsos, const dso_vec *created)
{
	const struct dso_context *context = NULL;

	vec__for_each(it, created) {
		struct dso *dso = *it;

		if (!dso->is_in_use)
			continue;
		dso->context = context = context ?: copy_context(dsos);
		if (dso->binary_id)
			vec__push(&dsos->earlier.items[dso->binary_id - 1], dso);
	}
	free_unused(dsos, created);
	intern__free(&dsos->build_paths);
	vec__free(&dsos->build_ids);
	dsos->kernel_path = dsos->context.release = dsos->context.jit_dir = NULL;
	dsos->context.paths.kallsyms = NULL;
	dsos->context.kernel = NULL;
}

void dsos__free(struct dsos *dsos)
{
	for (struct rb_node *node; (node = dsos->tree.root);) {
		rb__erase(&dsos->tree, node);
		dso__free(container_of(node, struct dso, node));
	}
	intern__free(&dsos->build_paths);
	vec__free(&dsos->build_ids);
	vec__for_each(alike, &dsos->earlier)
		vec__free(alike);
	vec__free(&dsos->earlier);
	intern__free(&dsos->binaries);
	arena__free(&dsos->contexts);
}
