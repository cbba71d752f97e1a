// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/machine.h"

#include <sys/mman.h>

#include "base/text.h"
#include "elf/module.h"

/* Huge pages have 2, 32 or 512 MiB where pages have 4, 16 or 64 KiB. */
#define MIN_HUGE_PAGE (2 << 20)
#define MAX_HUGE_PAGE (512 << 20)
#define HUGE_PAGE_STEP 16

static struct dso *map_in_kernel(struct machine *machine, struct dso *dso, u64 size)
{
	u64 start = dso->key.instance;

	dso->size = dso->mapped_size = size;

	struct dso *first = dsos__first_load(&machine->dsos, dso);

	kernel_space__map(&machine->kernel, &machine->threads.history,
			  (struct map){ .start = start,
					map__end_of(start, size),
					first->key.instance,
					.dso = first },
			  false);
	return dso;
}

/*
 * __init code is a dso of its own with its module's path and build-id, as a second load would be.
 */
static struct dso *map_module(struct machine *machine, struct dso_key key,
			      const struct mmap_record *mmap)
{
	const struct map *module =
		*mmap->path == '[' && ends_with(mmap->path, MODULE_INIT_SUFFIX) ?
			address_space__find(&machine->kernel.modules, mmap->offset) :
			NULL;
	bool is_init = module && module->dso->kind == DSO_MODULE;

	if (is_init)
		key = (struct dso_key){ module->dso->key.path, mmap->start, module->dso->key.id,
					.generation = 1 };

	struct dso *dso = dsos__get(&machine->dsos, &key, DSO_MODULE);

	dso->is_init = is_init;
	return map_in_kernel(machine, dso, mmap->size);
}

static struct dso *map_kernel(struct machine *machine, const struct mmap_record *mmap)
{
	struct dso_key key = { machine->dsos.kernel_path ?: KERNEL_NAME, mmap->offset,
			       .id = mmap->build_id };
	struct dso *dso = dsos__get(&machine->dsos, &key, DSO_KERNEL);
	const char *ref_symbol = strchr(mmap->path, ']');
	u64 end = mmap->start || mmap->size ? map__end_of(mmap->start, mmap->size) : UINT64_MAX;
	LOCK_DSO(dso); /* the preloader may be reading it */

	dso->ref_symbol =
		arena__strdup(&dso->arena, ref_symbol && ref_symbol[1] ? ref_symbol + 1 : "_text");
	dso->ref_address = mmap->offset;
	/* In old files it reaches from 0 to the last address. */
	dso->mapped_size = mmap->size <= INT64_MAX ? mmap->size : 0;
	machine->dsos.context.kernel = dso;

	struct dso *first = dsos__first_load(&machine->dsos, dso);
	u64 offset = mmap->start + first->ref_address - dso->ref_address;

	kernel_space__map(&machine->kernel, &machine->threads.history,
			  (struct map){ .start = mmap->start, end, offset, .dso = first }, true);
	return dso;
}

/* A program may be run from a memfd too, but then it has a build-id. */
static bool is_generated_in_memfd(struct machine *machine, const struct mmap_record *mmap)
{
	const struct dso_context *context = &machine->dsos.context;

	if (!starts_with(mmap->path, MEMFD_PREFIX) || build_id__is_known(&mmap->build_id) ||
	    (!mmap->build_id.size && dsos__has_build_id(&machine->dsos, mmap->path)))
		return false;

	AUTO_ELF struct elf_file *file =
		context->open_mapped ? context->open_mapped(context->opener, mmap) : NULL;

	return !file;
}

enum dso_kind machine__kind_of_mapping(const struct mmap_record *mmap)
{
	static const char *const anonymous[] = { "//anon", "/dev/zero", "/anon_hugepage", "[heap]",
						 "[stack", "/SYSV",	"[anon:" };

	for (size_t i = 0; i < ARRAY_SIZE(anonymous); i++)
		if (starts_with(mmap->path, anonymous[i]))
			return mmap->executable ? DSO_JIT : DSO_ANONYMOUS;
	if (jitdump__is_path(mmap->path))
		return DSO_JITDUMP;
	return streq(mmap->path, VDSO_NAME) ? DSO_VDSO : DSO_FILE;
}

/* A later program with the same pid gets a new dso, keyed by the time of its first mapping. */
static struct dso *get_jit_dso(struct machine *machine, struct address_space *space,
			       const struct mmap_record *mmap)
{
	if (space->jit)
		return space->jit;

	AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", mmap->pid);
	struct dso_key key = { .path = path, .instance = mmap->pid };

	if (dsos__find(&machine->dsos, &key))
		key.generation = mmap->time;
	return space->jit = dsos__get(&machine->dsos, &key, DSO_JIT);
}

/* A live session opens the file at once, while /proc/PID can still identify the inode. */
static struct dso *get_live_dso(struct machine *machine, struct dso_key key,
				const struct mmap_record *mmap)
{
	const struct dso_context *context = &machine->dsos.context;
	struct dso *dso;

	while ((dso = dsos__get(&machine->dsos, &key, DSO_FILE))->binary &&
	       file__was_rewritten(key.path, &dso->binary->stat))
		key.generation++;
	if (!dso->binary && !dso->loaded && mmap->executable &&
	    (dso->binary = context->open_mapped(context->opener, mmap)))
		elf_file__release_fd(dso->binary);
	if (dso->binary || !mmap->executable || build_id__is_known(&dso->id))
		return dso;
	/* A later mapping may find the file, but what ran in this one stays unknown. */
	key.id = BUILD_ID_UNKNOWN;
	return dsos__get(&machine->dsos, &key, DSO_FILE);
}

/* The largest that the mapping may consist of. */
static u64 huge_page_size(const struct mmap_record *mmap)
{
	u64 size = MAX_HUGE_PAGE;

	while (size > MIN_HUGE_PAGE && (mmap->start | mmap->size) % size)
		size /= HUGE_PAGE_STEP;
	return size;
}

/*
 * A program may move its code to anonymous huge pages, at the same addresses. There is no record
 * for munmap(), so a library's symbols are kept only if the new mapping is clearly huge pages.
 */
static const struct map *find_moved_code(const struct address_space *space,
					 const struct mmap_record *mmap)
{
	u64 end = map__end_of(mmap->start, mmap->size);
	const struct map *old = address_space__find(space, mmap->start + mmap->size / 2);
	bool is_huge = starts_with(mmap->path, "/anon_hugepage") || mmap->flags & MAP_HUGETLB ||
		       (mmap->start | mmap->size) % MIN_HUGE_PAGE == 0;

	if (!old || !old->is_code || old->dso->kind != DSO_FILE)
		return NULL;

	u64 slack = is_huge ? huge_page_size(mmap) - 1 : 0;
	bool is_inside = mmap->start >= old->start && end <= old->end;
	bool is_around = mmap->start + slack >= old->start && end <= old->end + slack;

	return (old->dso == space->program ? is_around : is_huge && is_inside) ? old : NULL;
}

static struct dso *get_user_dso(struct machine *machine, struct address_space *space,
				struct dso_key key, enum dso_kind kind,
				const struct mmap_record *mmap)
{
	if (kind == DSO_JIT)
		return get_jit_dso(machine, space, mmap);
	if (kind == DSO_FILE && machine->dsos.context.open_mapped)
		return get_live_dso(machine, key, mmap);
	if (kind == DSO_VDSO && machine->is_64_bit && mmap->start <= UINT32_MAX)
		key.path = VDSO32_NAME;
	if (kind != DSO_JITDUMP)
		return dsos__get(&machine->dsos, &key, kind);

	/* A runtime mmaps its jitdump only so that an MMAP record names the file. */
	struct dso *jit = get_jit_dso(machine, space, mmap);
	struct dso *dump = dsos__get(&machine->dsos,
				     &(struct dso_key){ key.path, .instance = mmap->pid,
							.generation = jit->key.generation },
				     kind);

	dump->mapped_time = dump->mapped_time ?: machine->now;
	if (jit->dump != dump)
		address_space__renew_version(space, &machine->threads.history);
	return jit->dump = dump;
}

static struct dso *map_in_process(struct machine *machine, struct dso_key key,
				  const struct mmap_record *mmap)
{
	struct address_space *space =
		threads__get_alive(&machine->threads, mmap->pid, mmap->tid, machine->now)->space;
	enum dso_kind kind = machine__kind_of_mapping(mmap);

	if (kind == DSO_FILE && mmap->executable && is_generated_in_memfd(machine, mmap))
		kind = DSO_JIT;

	struct dso *dso = get_user_dso(machine, space, key, kind, mmap);
	bool has_no_code_of_its_own = kind == DSO_JIT || kind == DSO_ANONYMOUS ||
				      (kind == DSO_FILE && mmap->flags & MAP_HUGETLB);
	const struct map *moved = has_no_code_of_its_own ? find_moved_code(space, mmap) : NULL;
	bool has_offset = kind == DSO_FILE || (kind == DSO_ANONYMOUS && mmap->flags & MAP_SHARED);
	u64 offset = has_offset ? mmap->offset : kind == DSO_VDSO ? 0 : mmap->start;

	if (moved) {
		struct map changed = *moved;

		changed.jit = kind == DSO_JIT ? dso : moved->jit;
		address_space__map(space, &machine->threads.history, changed);
		return dso;
	}
	if (mmap->executable)
		dso->mapped_size = max(dso->mapped_size, mmap->size);
	if (kind == DSO_FILE && mmap->executable && !space->program)
		space->program = dso;
	address_space__map(space, &machine->threads.history,
			   (struct map){ .start = mmap->start,
					 map__end_of(mmap->start, mmap->size),
					 offset,
					 dso,
					 mmap->executable,
					 mmap->flags & MAP_SHARED });
	return dso;
}

struct dso *machine__map(struct machine *machine, const struct mmap_record *mmap)
{
	struct dso_key key = { mmap->path, mmap->in_kernel ? mmap->start : mmap->inode,
			       mmap->build_id, .generation = mmap->generation + mmap->version };

	if (mmap->in_kernel && starts_with(mmap->path, "[kernel.kallsyms"))
		return map_kernel(machine, mmap);
	return mmap->in_kernel ? map_module(machine, key, mmap) :
				 map_in_process(machine, key, mmap);
}

static void apply_ksymbol(struct machine *machine, const struct ksymbol_record *symbol)
{
	struct dso_key key = { .path = symbol->name, .instance = symbol->start };

	if (!(symbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		map_in_kernel(machine, dsos__get(&machine->dsos, &key, DSO_KSYMBOL), symbol->size);
	else
		address_space__unmap(&machine->kernel.modules, &machine->threads.history,
				     symbol->start, symbol->start + symbol->size);
}

static void follow_first_exec(struct machine *machine, const struct record *record)
{
	struct comm_record comm;
	struct task_record task;

	if (!machine->first_exec && record->type == PERF_RECORD_COMM &&
	    record->misc & PERF_RECORD_MISC_COMM_EXEC && comm_record__decode(record, &comm))
		machine->first_exec = comm.pid;
	else if (record->type == PERF_RECORD_EXIT && task_record__decode(record, &task) &&
		 machine->first_exec > 0 && task.tid == machine->first_exec)
		machine->first_exec = -1;
}

bool machine__apply(struct machine *machine, const struct record *record)
{
	struct ksymbol_record symbol;
	struct mmap_record mmap;

	if (cpumode__is_guest(record->misc & PERF_RECORD_MISC_CPUMODE_MASK))
		return guests__apply(&machine->guests, &machine->dsos, record);
	machine->now = record->time;
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!mmap_record__decode(record, &mmap))
			return false;
		machine__map(machine, &mmap);
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		follow_first_exec(machine, record);
		return threads__apply(&machine->threads, record);
	case PERF_RECORD_KSYMBOL:
		if (!ksymbol_record__decode(record, &symbol))
			return false;
		apply_ksymbol(machine, &symbol);
		break;
	case PERF_RECORD_CGROUP:
	case PERF_RECORD_NAMESPACES:
		return cgroups__apply(&machine->cgroups, record);
	case RECORD_ID_INDEX:
		guests__read_id_index(&machine->guests, record);
		break;
	}
	return true;
}

void machine__add_guest_maps(const struct machine *machine, u64 id, const struct sample *sample,
			     struct map_snapshot *snapshot)
{
	const struct guest *guest = guests__find(&machine->guests, id, sample->pid);
	const struct thread *thread = guests__find_thread(&machine->guests, id, sample->tid);

	if (!guest)
		return;
	snapshot->guest_kernel = &guest->kernel;
	snapshot->guest_user = thread ? thread->space : NULL;
	snapshot->guest_generation = guest->threads.history.generation;
}

void machine__retire(struct machine *machine)
{
	threads__retire(&machine->threads, machine->now);
	guests__retire(&machine->guests, machine->now);
}

void machine__end_recording(struct machine *machine)
{
	threads__forget_all(&machine->threads);
	kernel_space__clear(&machine->kernel);
	guests__free(&machine->guests);
	hashmap__free(&machine->cgroups.paths);
	hashmap__free(&machine->cgroups.namespaces);
	machine->kernel = (struct kernel_space){};
	machine->guests = (struct guests){};
	machine->now = 0;
	machine->first_exec = 0;
}

void machine__free(struct machine *machine)
{
	cgroups__free(&machine->cgroups);
	guests__free(&machine->guests);
	threads__free(&machine->threads);
	kernel_space__clear(&machine->kernel);
	dsos__free(&machine->dsos);
}
