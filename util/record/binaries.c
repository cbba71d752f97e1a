// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/binaries.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>

#include "base/clock.h"
#include "binary/vdso.h"
#include "cache/links.h"
#include "cache/prune.h"
#include "cache/search.h"
#include "cache/variants.h"
#include "data/branch.h"
#include "data/order.h"
#include "elf/module.h"
#include "io/file.h"
#include "io/log.h"
#include "record/module-kallsyms.h"
#include "sys/kernel.h"
#include "ustack/stack-scrub.h"
#include "ustack/stack-trim.h"

static bool is_cached(const struct cache *cache, const struct binary *binary)
{
	AUTO_FREE char *entry = cache__linked_entry(cache, &binary->id);

	return entry && !variants__conflict(cache, entry, &binary->id,
					    &(struct known_binary){ .recorded = binary->digest });
}

/*
 * A package manager replaces files by rename, but a build may overwrite one in place before its
 * first sample. So an unpackaged file is copied to memory.
 */
static void pin_file(struct binaries *binaries, struct binary *binary, struct elf_file *file,
		     const struct mmap_record *mmap)
{
	bool is_packaged = file__is_packaged(mmap->path);
	struct pinned_file pinned = { binary->dso->index,
				      file,
				      mmap_record__inode_key(mmap),
				      mmap->version,
				      is_packaged,
				      is_packaged ? -1 : fcntl(file->fd, F_DUPFD_CLOEXEC, 0),
				      file->stat };

	binary->id = file->build_id;
	if (!is_packaged)
		binary->digest = elf_file__digest(file);
	if (!is_packaged && binaries->cache && !is_cached(binaries->cache, binary) &&
	    pinned_files__have_room(&binaries->pinned, file->bytes.left))
		elf_file__copy_to_memory(file);
	binary->was_overwritten = !elf_file__is_unchanged(file);
	if (binary->was_overwritten)
		binary->id = (struct build_id){};
	elf_file__release_fd(file);
	pinned_files__add(&binaries->pinned, pinned);
}

static struct binary *binary_of(struct binaries *binaries, const struct dso *dso, bool *is_new)
{
	if (binaries->all.len <= dso->index)
		vec__resize(&binaries->all, dso->index + 1ULL);

	struct binary *binary = &binaries->all.items[dso->index];

	*is_new = !binary->dso;
	binary->dso = dso;
	return binary;
}

/* The build-id table has one entry per path. Any other build is identified in its MMAP2 record. */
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

/*
 * Puts a build-id in the MMAP2 record where a reader would otherwise pick the wrong file: the
 * table's build, or without one whatever is at that path, even on the host.
 */
static void name_in_mapping(struct binaries *binaries, const struct binary *binary,
			    const struct record *record)
{
	if (!binary->id.size && binary->is_unreadable && has_first_build_id(binaries, binary))
		return;
	if (!binary->id.size ||
	    (has_first_build_id(binaries, binary) && !is_first_build(binaries, binary)))
		mmap_record__set_build_id(record, &BUILD_ID_UNKNOWN);
	else if (!has_first_build_id(binaries, binary) ||
		 (!binary->is_ours && build_id__is_of_contents(&binary->id)) ||
		 starts_with(binary->dso->key.path, MEMFD_PREFIX))
		mmap_record__set_build_id(record, &binary->id);
}

/* A file that was overwritten in place is the same inode, but another binary. */
static u64 version_of(const struct stat *st)
{
	return (hash__u64(clock__from_timespec(st->st_ctim)) + st->st_size) | 1;
}

static struct error *open_file(const struct mapped_file *found, const struct mmap_record *mmap,
			       struct elf_file **file)
{
	TRY(mapped_file__open(found, mmap, file));
	if (!(*file)->build_id.size)
		(*file)->build_id = elf_file__id_of_contents(*file);
	return NULL;
}

static void note_file(struct binaries *binaries, const struct record *record,
		      struct mmap_record mmap)
{
	AUTO_MAPPED_FILE struct mapped_file found = {};
	AUTO_ELF struct elf_file *file = NULL;
	bool is_there = mapped_file__find(&found, &mmap), is_new;
	bool is_intact =
		is_there && mapped_file__is_unmodified(&found, binaries->mapped_files, &mmap);
	struct mmap_record named = mmap;

	if (!mmap.build_id.size)
		named.version = mmap.version =
			is_intact ? version_of(&found.stat) :
			is_there  ? 0 :
				    pinned_files__version(&binaries->pinned,
							  mmap_record__inode_key(&mmap));
	/* Only its build-id tells a program in a memfd from generated code. */
	if (is_intact && starts_with(mmap.path, MEMFD_PREFIX) &&
	    !failed(open_file(&found, &mmap, &file)))
		named.build_id = file->build_id;

	const struct dso *dso = machine__map(&binaries->machine, &named);
	struct binary *binary = binary_of(binaries, dso, &is_new);

	if (dso->kind == DSO_JIT) {
		if (binaries->cache)
			jit_copies__note_mapping(&binaries->jit, dso, &mmap);
		return;
	}
	if (is_new) {
		AUTO_ERROR struct error *err =
			is_intact && !file ? open_file(&found, &mmap, &file) : NULL;

		binary->is_ours = found.is_ours;
		binary->is_unreadable = err && err->code == EACCES && found.is_ours;
		binary->was_overwritten = is_there && !is_intact;
		if (file)
			pin_file(binaries, binary, take(file), &mmap);
	}
	if (record->type == PERF_RECORD_MMAP2 && !mmap.build_id.size)
		name_in_mapping(binaries, binary, record);
}

static void identify_module(struct binaries *binaries, struct binary *binary,
			    const struct mmap_record *mmap)
{
	AUTO_FREE char *module = module__name_from_path(binary->dso->key.path);

	binary->id = binary->dso->id.size ? binary->dso->id : kernel__module_build_id(module);
	/* With no file to go back to, its symbols must be taken before it is unloaded. */
	if (!binary->dso->is_init && *mmap->path != '/' && binaries->cache)
		binary->symbols = module_kallsyms__read(binaries->cache, &binaries->kallsyms,
							module, &binary->id, mmap->start);
}

static void note_other_mapping(struct binaries *binaries, const struct record *record,
			       const struct mmap_record *mmap)
{
	const struct dso *dso = machine__map(&binaries->machine, mmap);
	bool is_new;
	struct binary *binary = binary_of(binaries, dso, &is_new);
	AUTO_ELF struct elf_file *vdso = is_new && dso->kind == DSO_VDSO ? vdso__open(dso) : NULL;

	if (dso__is_generated(dso) && binaries->cache)
		jit_copies__note_mapping(&binaries->jit, dso, mmap);
	if (vdso)
		binary->id = vdso->build_id;
	else if (is_new && dso->kind == DSO_KERNEL)
		binary->id = kernel__build_id();
	else if (is_new && dso->kind == DSO_MODULE)
		identify_module(binaries, binary, mmap);
	if (record->type == PERF_RECORD_MMAP2 && !mmap->build_id.size && binary->id.size)
		name_in_mapping(binaries, binary, record);
}

static void note_mapping(struct binaries *binaries, const struct record *record)
{
	struct mmap_record mmap;

	if (!mmap_record__decode(record, &mmap) || !mmap.executable ||
	    cpumode__is_guest(record->misc & PERF_RECORD_MISC_CPUMODE_MASK))
		return;

	bool is_file =
		!mmap.in_kernel && *mmap.path == '/' && machine__kind_of_mapping(&mmap) == DSO_FILE;

	if (is_file && binaries->skips_files)
		machine__map(&binaries->machine, &mmap);
	else if (is_file)
		note_file(binaries, record, mmap);
	else
		note_other_mapping(binaries, record, &mmap);
	hashmap__remove(
		&binaries->unwound,
		threads__get(&binaries->machine.threads, mmap.pid, mmap.tid)->space->version);
}

/* A module has a dso for each load and for its __init code. They share one entry in the table. */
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

/* For a binary that is not pinned: the file at its path, if that is still the same build. */
static struct elf_file *open_again(const struct binary *binary)
{
	AUTO_ELF struct elf_file *file = NULL;

	if (failed(elf_file__open(binary->dso->key.path, &file)))
		return NULL;
	if (!file->build_id.size)
		file->build_id = elf_file__id_of_contents(file);
	return build_id__matches(&binary->id, &file->build_id) &&
			       !known_binary__conflicts(
				       &(struct known_binary){ .recorded = binary->digest }, file,
				       true) ?
		       take(file) :
		       NULL;
}

/* A driver that is being written is loaded from where it was built, and may be gone again. */
static struct elf_file *find_module_here(const struct build_id *id)
{
	struct elf_file *found = NULL;
	glob_t paths = {};

	glob("*.ko", 0, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc && !found; i++) {
		AUTO_ELF struct elf_file *file = NULL;

		if (!failed(elf_file__open(paths.gl_pathv[i], &file)) &&
		    build_id__matches(id, &file->build_id))
			found = take(file);
	}
	globfree(&paths);
	return found;
}

static void find_module(struct binaries *binaries, struct binary *binary, struct cache_job *job)
{
	AUTO_FREE char *name = module__name_from_path(binary->dso->key.path);
	AUTO_FREE char *cached = cache__find(binaries->cache, &binary->id, CACHE_ELF);

	if (cached || (job->file = open_again(binary)))
		return;
	job->symbols = take(binary->symbols);
	if (!job->symbols && !binary->dso->is_init)
		job->symbols = module_kallsyms__read(binaries->cache, &binaries->kallsyms, name,
						     &binary->id, binary->dso->key.instance);
	if (!job->symbols)
		job->file = find_module_here(&binary->id);
}

static void cache_binary(struct binaries *binaries, struct binary *binary)
{
	const struct dso *dso = binary->dso;
	struct cache_job job = { dso, .id = binary->id };

	if (dso->kind == DSO_FILE)
		job.file = pinned_files__take(&binaries->pinned, dso->index) ?: open_again(binary);
	if (job.file && !digest__is_known(&binary->digest) && elf_file__is_unchanged(job.file))
		binary->digest = elf_file__digest(job.file);
	if (!binaries->cache) {
		elf_file__close(job.file);
		return;
	}
	if (dso->kind == DSO_VDSO)
		job.file = vdso__open(dso);
	else if (dso->kind == DSO_MODULE)
		find_module(binaries, binary, &job);
	else if (dso->kind == DSO_FILE && !job.file)
		log__warn("%s was gone by its first sample, and cannot be cached", dso->key.path);
	if (job.file)
		elf_file__release_fd(job.file);
	cache_writer__add(&binaries->writer, binaries->cache, job);
}

static void warn_of_no_symbols(struct binaries *binaries, const struct binary *binary)
{
	const char *path = binary->dso->key.path;
	u32 id;

	if (binary->dso->kind != DSO_FILE || *path != '/' || binary->dso->id.size ||
	    (binary->is_ours && !binary->was_overwritten) ||
	    !intern__insert(&binaries->warned, path, strlen(path), &id))
		return;
	log__warn("samples in %s will have no symbols: %s", path,
		  binary->was_overwritten ?
			  "it may have been overwritten before the recorder could read it" :
			  "it was gone, or could not be read, when it was mapped");
}

static void need(struct binaries *binaries, const struct dso *dso)
{
	struct binary *binary =
		dso->index < binaries->all.len ? &binaries->all.items[dso->index] : NULL;

	if (dso->kind == DSO_JIT)
		jit_copies__note_sample(&binaries->jit, dso);
	if (!binary || binary->needed || !binary->dso)
		return;
	binary->needed = true;
	if (!binary->id.size) {
		warn_of_no_symbols(binaries, binary);
		return;
	}
	cache_binary(binaries, binary);
	if (is_first_build(binaries, binary) && !is_in_table(binaries, binary)) {
		struct build_id_record record = dso__build_id_record(dso, &binary->id);

		record.digest = binary->digest;
		build_id_record__encode(&binaries->new_build_ids, &record);
	}
	/* perf finds a module's symbols through the kernel's. */
	if (dso->kind == DSO_MODULE && binaries->machine.dsos.context.kernel)
		need(binaries, binaries->machine.dsos.context.kernel);
}

static void need_map(struct binaries *binaries, const struct map *map)
{
	need(binaries, map->dso);
	if (unlikely(map->jit))
		need(binaries, map->jit);
}

static inline const struct map *need_address(struct binaries *binaries,
					     const struct map_snapshot *maps, unsigned int cpumode,
					     u64 address)
{
	const struct map *map = map_snapshot__find(maps, &binaries->map_cache, cpumode, address);

	if (map)
		need_map(binaries, map);
	return map;
}

struct sampled_task {
	struct binaries *binaries;
	const struct map_snapshot *maps;
};

static const struct map *need_code(void *context, u64 address)
{
	const struct sampled_task *task = context;

	return need_address(task->binaries, task->maps, PERF_RECORD_MISC_USER, address);
}

static void note_stack_copy(struct sampled_task *task, const struct sample *sample)
{
	struct binaries *binaries = task->binaries;
	const struct address_space *space = task->maps->user;

	if (!event__is_unwound(sample->event)) {
		stack_scrub__keep_return_addresses(sample, space->program, need_code, task);
		binaries->has_cut_stacks = true;
		return;
	}
	stack_scrub__keep_addresses(sample, need_code, task);
	if (hashmap__get(&binaries->unwound, space->version))
		return;
	/* Which files a stack dump passes through is known only once it is unwound. */
	hashmap__set(&binaries->unwound, space->version, true);
	rb__for_each(node, &space->maps)
		need_map(binaries, container_of(node, struct map, node));
}

/* A branch does not say in which mode it was taken. */
static void need_branch_end(struct binaries *binaries, const struct map_snapshot *maps, u64 address)
{
	if (!need_address(binaries, maps, PERF_RECORD_MISC_USER, address))
		need_address(binaries, maps, PERF_RECORD_MISC_KERNEL, address);
}

static void note_sample(struct binaries *binaries, const struct record *record)
{
	struct sample sample;

	if (!record->event || !sample__decode(record, &sample))
		return;

	struct thread *thread = threads__get(&binaries->machine.threads, sample.pid, sample.tid);
	struct map_snapshot maps = machine__snapshot(&binaries->machine, thread);
	unsigned int cpumode = sample__cpumode(&sample);

	need_address(binaries, &maps, cpumode, sample.ip);
	if (sample.user_stack.left)
		note_stack_copy(&(struct sampled_task){ binaries, &maps }, &sample);
	for (struct branch branch; branch__next(&sample.branches, &branch);) {
		need_branch_end(binaries, &maps, branch.from);
		need_branch_end(binaries, &maps, branch.to);
	}
	while (sample.callchain.left) {
		const u8 *place = sample.callchain.next;
		u64 entry = cursor__u64(&sample.callchain);

		if (!callchain__switch_context(entry, &cpumode) &&
		    !need_address(binaries, &maps, cpumode, entry))
			stack_scrub__hide_text(place);
	}
}

/* A thread is kept for one more batch, since it is sampled for a moment after its EXIT. */
static void forget_exited(struct binaries *binaries)
{
	struct threads *threads = &binaries->machine.threads;
	int_vec *old = &binaries->exited[1], recent = binaries->exited[0];

	vec__for_each(tid, old) {
		const struct thread *thread = hashmap__get_pointer(&threads->by_tid, *tid);

		if (!thread || !thread->exited ||
		    (thread->tid == thread->pid && thread->space->users > 1))
			continue;

		const struct thread *leader = hashmap__get_pointer(&threads->by_tid, thread->pid);

		if (thread->space->users == 1 && thread->space->jit)
			jit_copies__note_exit(&binaries->jit, thread->space->jit);
		else if (thread->space->users == 2 && leader && leader->exited)
			vec__push(&recent, leader->tid);
		threads__forget(threads, *tid);
	}
	old->len = 0;
	binaries->exited[0] = *old;
	*old = recent;
}

static void note_end_of_program(struct binaries *binaries, const struct record *record,
				const struct dso *jit)
{
	if (jit)
		jit_copies__note_end(&binaries->jit, jit,
				     mapped_files__wall_time(binaries->mapped_files, record->time),
				     record->type == PERF_RECORD_COMM);
}

static void note_exec(struct binaries *binaries, const struct record *record)
{
	struct comm_record comm;

	if (!comm_record__decode(record, &comm))
		return;

	const struct dso *jit =
		threads__get(&binaries->machine.threads, comm.pid, comm.tid)->space->jit;

	note_end_of_program(binaries, record, jit);
	if (jit && !binaries->samples_come_late)
		jit_copies__note_exit(&binaries->jit, jit);
}

static void note_exit(struct binaries *binaries, const struct record *record)
{
	struct task_record task;

	if (!task_record__decode(record, &task))
		return;

	const struct address_space *space =
		threads__get(&binaries->machine.threads, task.pid, task.tid)->space;

	if (space->exited_users == space->users)
		note_end_of_program(binaries, record, space->jit);
	vec__push(&binaries->exited[0], task.tid);
}

bool binaries__scan(struct binaries *binaries, const struct event_list *events, struct buf *batch)
{
	size_t known = binaries->all.len;
	struct order order = {};
	AUTO_MERGE struct merge merge = {};
	struct record record;

	order__set(&order, cursor__of(batch->data, batch->len), events);
	merge__start(&merge, &order, events);
	while (merge__next(&merge, &record)) {
		if (record.type == PERF_RECORD_COMM && record.misc & PERF_RECORD_MISC_COMM_EXEC)
			note_exec(binaries, &record);
		if (record.type == PERF_RECORD_SAMPLE)
			note_sample(binaries, &record);
		else if (record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2)
			note_mapping(binaries, &record);
		else
			machine__apply(&binaries->machine, &record);
		if (record.type == PERF_RECORD_EXIT)
			note_exit(binaries, &record);
	}
	for (size_t i = known; binaries->needs_all && i < binaries->all.len; i++)
		if (binaries->all.items[i].dso && binaries->all.items[i].id.size)
			need(binaries, binaries->all.items[i].dso);
	vec__free(&order.runs);
	kallsyms__free(&binaries->kallsyms);
	if (binaries->has_cut_stacks)
		stack_trim__batch(batch, events);
	binaries->has_cut_stacks = false;
	if (binaries->samples_come_late)
		binaries->exited[0].len = 0;
	forget_exited(binaries);
	machine__retire(&binaries->machine);
	if (binaries->unwound.len > 4096)
		hashmap__free(&binaries->unwound);
	return binaries->all.len > known;
}

void binaries__save_jit_files(struct binaries *binaries, const char *jit_dir)
{
	if (binaries->cache)
		jit_copies__update(&binaries->jit, binaries->cache, jit_dir, false);
}

void binaries__finish_file(struct binaries *binaries, const char *jit_dir)
{
	if (!binaries->cache)
		return;
	jit_copies__update(&binaries->jit, binaries->cache, jit_dir, true);
	jit_copies__start_file(&binaries->jit);
	hashmap__free(&binaries->unwound);
	cache_writer__finish(&binaries->writer);
	cache__keep_limit(binaries->cache);
}

void binaries__fetch_debug_files(const struct binaries *binaries, const struct cache *cache,
				 const struct signals *signals)
{
	const struct search_paths paths = { .cache = cache };

	vec__for_each(binary, &binaries->all) {
		if (!binary->needed || !binary->id.size || binary->dso->kind != DSO_FILE)
			continue;
		if (signals__interruption(signals))
			return;

		AUTO_SEARCH struct search search = { &paths, .path = binary->dso->key.path,
						     .id = binary->id };

		elf_file__close(search__find(&search, NEED_DWARF));
	}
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
	cache_writer__finish(&binaries->writer);
	pinned_files__free(&binaries->pinned);
	jit_copies__free(&binaries->jit);
	hashmap__free(&binaries->unwound);
	vec__for_each(binary, &binaries->all)
		free(binary->symbols);
	vec__free(&binaries->all);
	vec__free(&binaries->first_builds);
	vec__free(&binaries->exited[0]);
	vec__free(&binaries->exited[1]);
	intern__free(&binaries->paths);
	intern__free(&binaries->warned);
	kallsyms__free(&binaries->kallsyms);
	buf__free(&binaries->new_build_ids);
	machine__free(&binaries->machine);
}
