// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/binaries.h"

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cache/inventory.h"
#include "cache/store.h"
#include "cache/variants.h"
#include "data/order.h"
#include "data/sample.h"
#include "elf/module.h"
#include "record/kernel-symbols.h"
#include "record/mapped-file.h"
#include "symbol/jit.h"
#include "symbol/vdso.h"
#include "sys/kernel.h"
#include "sys/procfs.h"

#define COPY_BUDGET (256 << 20)

static void take_digest(struct binary *binary)
{
	if (binary->dso->kind == DSO_FILE && binary->file && binary->id.size &&
	    !digest__is_known(&binary->digest) && elf_file__is_unchanged(binary->file))
		binary->digest = elf_file__digest(binary->file);
}

static bool is_cached(const struct cache *cache, const struct binary *binary)
{
	AUTO_FREE char *entry = cache__linked_entry(cache, &binary->id);

	return entry && !variants__conflict(cache, entry, &binary->id,
					    &(struct known_binary){ .recorded = binary->digest });
}

/* Packages replace their files, but a developer's may be overwritten before it is first sampled. */
static void hold_file(struct binaries *binaries, struct binary *binary, const char *path)
{
	bool is_packaged = starts_with(path, "/usr/") || starts_with(path, "/lib");
	struct elf_file *original = binary->file;

	if (!is_packaged)
		take_digest(binary);
	if (!is_packaged && binaries->cache && binary->id.size &&
	    !is_cached(binaries->cache, binary) &&
	    original->bytes.left <= (COPY_BUDGET - binaries->copied) / 2 &&
	    !failed(elf_file__open_image(path, original->bytes, &binary->file))) {
		binaries->copied += original->bytes.left;
		binary->file->stat.st_mode = original->stat.st_mode;
		elf_file__close(original);
	}
	elf_file__release_fd(binary->file);
}

static void note_user(struct binary *binary)
{
	AUTO_ARENA struct arena arena = {};
	struct proc_task task;

	if (binary->dso->kind == DSO_JIT &&
	    procfs__read_task((int)binary->dso->key.instance, &arena, &task))
		binary->user = task.uid;
}

static void identify(struct binaries *binaries, struct binary *binary,
		     const struct mmap_record *mmap)
{
	AUTO_FREE char *module = module__name_from_path(binary->dso->key.path);

	note_user(binary);
	if (binary->dso->kind == DSO_FILE && *mmap->path == '/')
		binary->file = mapped_file__open(mmap);
	else if (binary->dso->kind == DSO_VDSO)
		binary->file = vdso__open(binary->dso);
	else if (binary->dso->kind == DSO_KERNEL)
		binary->id = kernel__build_id();
	else if (binary->dso->kind == DSO_MODULE)
		binary->id =
			binary->dso->id.size ? binary->dso->id : kernel__module_build_id(module);
	if (binary->file) {
		struct stat st;

		binary->id = binary->file->build_id;
		binary->is_ours = stat(mmap->path, &st) == 0 &&
				  st.st_ino == binary->file->stat.st_ino &&
				  st.st_dev == binary->file->stat.st_dev;
		binary->stat = binary->file->stat;
		if (binary->dso->kind == DSO_FILE)
			hold_file(binaries, binary, mmap->path);
	}
	/* With no file to go back to, a module's symbols must be taken before it is unloaded. */
	if (binary->dso->kind == DSO_MODULE && !binary->dso->is_init && *mmap->path != '/' &&
	    binaries->cache)
		binary->symbols = kernel_symbols__of_module(binaries->cache, &binaries->kallsyms,
							    module, &binary->id, mmap->start);
}

/* The table of build-ids has one for each path. Any other build of it is named in its mapping. */
static const struct binary *first_build(struct binaries *binaries, const struct binary *binary)
{
	u32 index;

	if (intern__insert(&binaries->paths, binary->dso->key.path, strlen(binary->dso->key.path),
			   &index))
		vec__push(&binaries->first_builds, binary->dso->index);
	return &binaries->all.items[binaries->first_builds.items[index]];
}

static bool has_first_build_id(struct binaries *binaries, const struct binary *binary)
{
	return memcmp(&first_build(binaries, binary)->id, &binary->id, sizeof(binary->id)) == 0;
}

static bool is_first_build(struct binaries *binaries, const struct binary *binary)
{
	return has_first_build_id(binaries, binary) &&
	       !digest__conflicts(&first_build(binaries, binary)->digest, &binary->digest);
}

static struct binary *map_binary(struct binaries *binaries, const struct mmap_record *mmap)
{
	const struct dso *dso = machine__map(&binaries->machine, mmap);

	while (binaries->all.len <= dso->index)
		vec__push(&binaries->all, {});

	struct binary *binary = &binaries->all.items[dso->index];

	if (!binary->dso) {
		binary->dso = dso;
		identify(binaries, binary, mmap);
	}
	return binary;
}

static void note_mapping(struct binaries *binaries, const struct record *record)
{
	struct mmap_record mmap;
	struct stat now;

	if (!mmap_record__decode(record, &mmap) || !mmap.executable)
		return;

	struct binary *binary = map_binary(binaries, &mmap);

	/* A file that was overwritten in place is the same inode, but another binary. */
	if (binary->is_ours && file__was_rewritten(mmap.path, &binary->stat) &&
	    stat(mmap.path, &now) == 0) {
		mmap.version = hash__bytes(&now.st_mtim, sizeof(now.st_mtim)) + now.st_size;
		binary = map_binary(binaries, &mmap);
	}

	const struct dso *dso = binary->dso;

	hashmap__remove(
		&binaries->unwound,
		threads__get(&binaries->machine.threads, mmap.pid, mmap.tid)->space->version);
	if (record->type != PERF_RECORD_MMAP2 || mmap.build_id.size)
		return;
	/* Without a build-id, a report would trust any file at that path, even the host's. */
	if (!binary->id.size && dso->kind == DSO_FILE && *mmap.path == '/' && !binary->is_ours)
		mmap_record__set_build_id(record,
					  &(struct build_id){ .size = BUILD_ID_RECORDED_MAX });
	else if ((binary->id.size || binary->is_ours) && !is_first_build(binaries, binary))
		mmap_record__set_build_id(
			record, binary->id.size && !has_first_build_id(binaries, binary) ?
					&binary->id :
					&(struct build_id){ .size = BUILD_ID_RECORDED_MAX });
}

/* A module has a dso for each load and for its __init code, and they share an entry in the table.
 */
static bool is_in_table(const struct binaries *binaries, const struct binary *binary)
{
	if (binary->dso->kind != DSO_MODULE)
		return false;
	vec__for_each(other, &binaries->all)
		if (other != binary && other->needed &&
		    streq(other->dso->key.path, binary->dso->key.path) &&
		    build_id__matches(&other->id, &binary->id))
			return true;
	return false;
}

static void need(struct binaries *binaries, const struct dso *dso)
{
	struct binary *binary =
		dso->index < binaries->all.len ? &binaries->all.items[dso->index] : NULL;

	if (!binary || binary->needed || !binary->dso)
		return;
	binary->needed = true;
	/* A server may have given up root since it mapped its code. */
	if (!binary->user)
		note_user(binary);
	if (!binary->id.size)
		return;
	take_digest(binary);
	if (binaries->cache && dso->kind != DSO_MODULE)
		stash__add(&binaries->stash, binaries->cache, dso->key.path, &binary->id,
			   take(binary->file));
	if (is_first_build(binaries, binary) && !is_in_table(binaries, binary)) {
		struct build_id_record record = dso__build_id_record(dso, &binary->id);

		record.digest = binary->digest;
		build_id_record__encode(&binaries->new_build_ids, &record);
	}
	/* perf finds a module's symbols through the kernel's. */
	if (dso->kind == DSO_MODULE && binaries->machine.context.kernel)
		need(binaries, binaries->machine.context.kernel);
}

static inline void need_address(struct binaries *binaries, struct thread *thread,
				unsigned int cpumode, u64 address)
{
	const struct map *map = machine__find_map(&binaries->machine, thread, cpumode, address);

	if (map)
		need(binaries, map->dso);
}

static void note_sample(struct binaries *binaries, const struct record *record)
{
	struct sample sample;

	if (!record->event || !sample__decode(record, &sample))
		return;

	struct thread *thread = threads__get(&binaries->machine.threads, sample.pid, sample.tid);
	unsigned int cpumode = sample__cpumode(&sample);

	need_address(binaries, thread, cpumode, sample.ip);
	/* Which files a copied stack leads through is known only once it is unwound. */
	if (sample.user_stack.left && !hashmap__get(&binaries->unwound, thread->space->version)) {
		hashmap__set(&binaries->unwound, thread->space->version, true);
		rb__for_each(node, &thread->space->maps)
			need(binaries, container_of(node, struct map, node)->dso);
	}
	while (sample.callchain.left) {
		u64 entry = cursor__u64(&sample.callchain);

		if (!callchain__switch_context(entry, &cpumode))
			need_address(binaries, thread, cpumode, entry);
	}
}

/* A thread is kept for one more batch, since it is sampled for a moment after its EXIT. */
static void forget_exited(struct binaries *binaries)
{
	int_vec *old = &binaries->exited[1], recent = binaries->exited[0];

	vec__for_each(tid, old) {
		const struct thread *thread =
			hashmap__get_pointer(&binaries->machine.threads.by_tid, *tid);

		if (thread && thread->exited &&
		    (thread->tid != thread->pid || thread->space->users == 1))
			threads__forget(&binaries->machine.threads, *tid);
	}
	old->len = 0;
	binaries->exited[0] = *old;
	*old = recent;
}

bool binaries__scan(struct binaries *binaries, const struct event_list *events, struct buf *batch)
{
	size_t known = binaries->all.len;
	struct order order = {};
	AUTO_MERGE struct merge merge = {};
	struct task_record task;
	struct record record;

	order__add_all(&order, cursor__of(batch->data, batch->len), events);
	merge__start(&merge, &order, events);
	while (merge__next(&merge, &record)) {
		if (record.type == PERF_RECORD_SAMPLE)
			note_sample(binaries, &record);
		else if (record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2)
			note_mapping(binaries, &record);
		else
			machine__apply(&binaries->machine, &record);
		if (record.type == PERF_RECORD_EXIT && task_record__decode(&record, &task))
			vec__push(&binaries->exited[0], task.tid);
	}
	vec__free(&order.runs);
	kallsyms__free(&binaries->kallsyms);
	if (binaries->samples_come_late)
		binaries->exited[0].len = 0;
	forget_exited(binaries);
	if (binaries->unwound.len > 4096)
		hashmap__free(&binaries->unwound);
	return binaries->all.len > known;
}

static struct error *cache_module(struct binaries *binaries, struct binary *binary)
{
	const struct dso *dso = binary->dso;
	AUTO_FREE char *name = module__name_from_path(dso->key.path);
	AUTO_FREE char *cached = cache__find(binaries->cache, &binary->id, CACHE_ELF);
	AUTO_ELF struct elf_file *file = NULL;

	if (cached)
		return NULL;
	if (!failed(elf_file__open(dso->key.path, &file)) &&
	    build_id__matches(&binary->id, &file->build_id))
		return cache__store_elf(&(struct places){ .cache = binaries->cache }, dso->key.path,
					file, false);
	if (!binary->symbols && !dso->is_init)
		binary->symbols = kernel_symbols__of_module(binaries->cache, &binaries->kallsyms,
							    name, &binary->id, dso->key.instance);
	if (!binary->symbols)
		return NULL;
	return cache__store_bytes(binaries->cache, dso->short_name, &binary->id, CACHE_KALLSYMS,
				  cursor__of(binary->symbols, strlen(binary->symbols)));
}

void binaries__cache(struct binaries *binaries, const char *jit_folder)
{
	if (!binaries->cache)
		return;
	stash__finish(&binaries->stash);
	vec__for_each(binary, &binaries->all) {
		if (binary->needed && binary->id.size)
			log__warn_error(binary->dso->kind == DSO_MODULE ?
						cache_module(binaries, binary) :
						NULL);
		else if (binary->needed && binary->dso->kind == DSO_JIT)
			log__warn_error(jit__save(
				binary->dso, &(struct dso_context){ .places.cache = binaries->cache,
								    .jit_folder = jit_folder,
								    .jit_owner = binary->user }));
		else if (binary->needed && binary->dso->kind == DSO_FILE &&
			 *binary->dso->key.path == '/' && !binary->is_ours)
			log__warn("%s will have no symbols: %s", binary->dso->key.path,
				  binary->file ?
					  "it has no build-id, and is not at that path here" :
					  "it was gone, or could not be read, when it was mapped");
	}
	cache__keep_limit(binaries->cache);
}

void binaries__list_processes(const struct binaries *binaries, int_vec *pids)
{
	hashmap__for_each(entry, &binaries->machine.threads.by_tid) {
		const struct thread *thread = entry->pointer;

		if (thread->pid > 0 && thread->pid == thread->tid &&
		    (!thread->exited || thread->space->users > 1))
			vec__push(pids, thread->pid);
	}
}

void binaries__free(struct binaries *binaries)
{
	stash__finish(&binaries->stash);
	hashmap__free(&binaries->unwound);
	vec__for_each(binary, &binaries->all) {
		elf_file__close(binary->file);
		free(binary->symbols);
	}
	vec__free(&binaries->all);
	vec__free(&binaries->first_builds);
	vec__free(&binaries->exited[0]);
	vec__free(&binaries->exited[1]);
	intern__free(&binaries->paths);
	kallsyms__free(&binaries->kallsyms);
	buf__free(&binaries->new_build_ids);
	machine__free(&binaries->machine);
}
