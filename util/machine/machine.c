// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/machine.h"

#include <sys/mman.h>

#include "base/text.h"
#include "elf/module.h"

#define HUGE_PAGE_SIZE (2 << 20)

static int compare_key(const void *wanted, const struct rb_node *node)
{
	const struct dso_key *a = wanted, *b = &container_of(node, struct dso, node)->key;

	return compare(a->instance, b->instance)	     ?:
		       compare(a->generation, b->generation) ?:
		       strcmp(a->path, b->path)		     ?:
							       memcmp(&a->id, &b->id, sizeof(a->id));
}

static void identify(struct dso *dso, const struct build_id_record *build)
{
	if (!dso->id.size)
		dso->id = build->id;
	if (build_id__matches(&build->id, &dso->id))
		dso->digest = build->digest;
}

static struct dso *get_dso(struct machine *machine, const struct dso_key *key, enum dso_kind kind)
{
	struct rb_node *node = rb__find(&machine->dsos, key, compare_key);
	u32 path;

	if (node)
		return container_of(node, struct dso, node);

	struct dso *dso = dso__new(key, kind);

	dso->index = machine->dso_count++;
	if (intern__find(&machine->build_paths, key->path, strlen(key->path), &path))
		identify(dso, &machine->build_ids.items[path]);
	rb__insert(&machine->dsos, &dso->node, &dso->key, compare_key);
	return dso;
}

static const char *note_build_id(struct machine *machine, const char *path,
				 const struct build_id_record *build)
{
	u32 index;

	if (intern__insert(&machine->build_paths, path, strlen(path), &index))
		vec__push(&machine->build_ids, *build);
	return intern__get(&machine->build_paths, index);
}

void machine__add_build_id(struct machine *machine, const struct build_id_record *build)
{
	if (build->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    build->cpumode == PERF_RECORD_MISC_GUEST_USER)
		return;

	const char *path = note_build_id(machine, build->path, build);

	if (build->cpumode != PERF_RECORD_MISC_KERNEL)
		return;
	if (module__is_path(path)) {
		/* The mapping may call the module by its name alone. */
		AUTO_FREE char *name = module__name_from_path(path);
		AUTO_FREE char *bracketed = xasprintf("[%s]", name);

		note_build_id(machine, bracketed, build);
	} else if (streq(path, KERNEL_NAME) || (*path == '/' && !machine->kernel_path)) {
		machine->kernel_path =
			path; /* perf names the kernel by the vmlinux that it found */
	}
}

static void place(struct machine *machine, struct address_space *space, const struct map *map)
{
	if (map->end <= map->start)
		return;
	if (address_space__unmap(space, map->start, map->end))
		space->version = ++machine->threads.versions;
	address_space__map(space, map);
}

static u64 end_of(u64 start, u64 size)
{
	return start + size < start ? UINT64_MAX : start + size;
}

static struct dso *map_in_kernel(struct machine *machine, const struct dso_key *key,
				 enum dso_kind kind, u64 size)
{
	struct dso *dso = get_dso(machine, key, kind);
	u64 start = key->instance;

	dso->size = size;
	place(machine, &machine->kernel_space,
	      &(struct map){ .start = start, end_of(start, size), start, .dso = dso });
	machine->kernel_space.version = ++machine->threads.versions;
	return dso;
}

/* __init code is a dso of its own with its module's path and build, as a second load would be. */
static struct dso *map_module(struct machine *machine, struct dso_key key,
			      const struct mmap_record *mmap)
{
	const struct map *module =
		*mmap->path == '[' && ends_with(mmap->path, MODULE_INIT_SUFFIX) ?
			address_space__find(&machine->kernel_space, mmap->offset) :
			NULL;
	bool is_init = module && module->dso->kind == DSO_MODULE;

	if (is_init)
		key = (struct dso_key){ module->dso->key.path, mmap->start, module->dso->key.id,
					.generation = 1 };

	struct dso *dso = map_in_kernel(machine, &key, DSO_MODULE, mmap->size);

	dso->is_init = is_init;
	return dso;
}

static struct dso *map_kernel(struct machine *machine, const struct mmap_record *mmap)
{
	struct dso_key key = { machine->kernel_path ?: KERNEL_NAME, mmap->offset,
			       .id = mmap->build_id };
	struct dso *dso = get_dso(machine, &key, DSO_KERNEL);
	const char *anchor = strchr(mmap->path, ']');
	u64 end = mmap->start || mmap->size ? end_of(mmap->start, mmap->size) : UINT64_MAX;

	dso->anchor = arena__strdup(&dso->arena, anchor && anchor[1] ? anchor + 1 : "_text");
	dso->anchor_address = mmap->offset;
	machine->context.kernel = dso;
	machine->kernel_map = (struct map){ .start = mmap->start, end, mmap->start, .dso = dso };
	machine->kernel_space.version = ++machine->threads.versions;
	return dso;
}

/* A program may be run from a memfd too, but then it has a build-id. */
static bool is_generated_in_memfd(struct machine *machine, const struct mmap_record *mmap)
{
	const struct dso_context *context = &machine->context;
	u32 path;

	if (!starts_with(mmap->path, MEMFD_PREFIX) || build_id__is_known(&mmap->build_id) ||
	    (!mmap->build_id.size &&
	     intern__find(&machine->build_paths, mmap->path, strlen(mmap->path), &path)))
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

/* A later program with the same pid has its own, which is known by the time of its first mapping.
 */
static struct dso *get_jit_dso(struct machine *machine, struct address_space *space,
			       const struct mmap_record *mmap)
{
	if (space->jit)
		return space->jit;

	AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", mmap->pid);
	struct dso_key key = { .path = path, .instance = mmap->pid };

	if (rb__find(&machine->dsos, &key, compare_key))
		key.generation = mmap->time;
	return space->jit = get_dso(machine, &key, DSO_JIT);
}

/* A live session opens a file while its process is there to show which one it is. */
static struct dso *get_live_dso(struct machine *machine, struct dso_key key,
				const struct mmap_record *mmap)
{
	const struct dso_context *context = &machine->context;
	struct dso *dso;

	while ((dso = get_dso(machine, &key, DSO_FILE))->binary &&
	       file__was_rewritten(key.path, &dso->binary->stat))
		key.generation++;
	if (!dso->binary && !dso->loaded && mmap->executable &&
	    (dso->binary = context->open_mapped(context->opener, mmap)))
		elf_file__release_fd(dso->binary);
	if (dso->binary || !mmap->executable || build_id__is_known(&dso->id))
		return dso;
	/* A later mapping may find the file, but what ran in this one stays unknown. */
	key.id = BUILD_ID_UNKNOWN;
	return get_dso(machine, &key, DSO_FILE);
}

/*
 * A program may move its code to anonymous huge pages, at the same addresses. No record tells that
 * a library was unloaded, so only memory that is clearly for that purpose keeps a library's names.
 */
static struct map *find_moved_code(struct address_space *space, const struct mmap_record *mmap)
{
	u64 end = end_of(mmap->start, mmap->size);
	const struct map *old = address_space__find(space, mmap->start + mmap->size / 2);
	bool is_huge = starts_with(mmap->path, "/anon_hugepage") || mmap->flags & MAP_HUGETLB ||
		       (mmap->start | mmap->size) % HUGE_PAGE_SIZE == 0;

	if (!old || !old->is_code || old->dso->kind != DSO_FILE)
		return NULL;

	u64 slack = is_huge ? HUGE_PAGE_SIZE - 1 : 0;
	bool is_inside = mmap->start >= old->start && end <= old->end;
	bool is_around = mmap->start + slack >= old->start && end <= old->end + slack;

	return (old->dso == space->program ? is_around : is_huge && is_inside) ? (struct map *)old :
										 NULL;
}

static struct dso *get_user_dso(struct machine *machine, struct address_space *space,
				struct dso_key key, enum dso_kind kind,
				const struct mmap_record *mmap)
{
	if (kind == DSO_JIT)
		return get_jit_dso(machine, space, mmap);
	if (kind == DSO_FILE && machine->context.open_mapped)
		return get_live_dso(machine, key, mmap);
	if (kind == DSO_VDSO && machine->is_64_bit && mmap->start <= UINT32_MAX)
		key.path = VDSO32_NAME;
	if (kind != DSO_JITDUMP)
		return get_dso(machine, &key, kind);

	/* A runtime maps its dump only so that the recording tells of it. */
	struct dso *jit = get_jit_dso(machine, space, mmap);
	struct dso *dump = get_dso(machine,
				   &(struct dso_key){ key.path, .instance = mmap->pid,
						      .generation = jit->key.generation },
				   kind);

	dump->mapped_time = dump->mapped_time ?: machine->now;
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
	struct map *moved = has_no_code_of_its_own ? find_moved_code(space, mmap) : NULL;
	u64 offset = kind == DSO_FILE ? mmap->offset : kind == DSO_VDSO ? 0 : mmap->start;

	if (moved) {
		moved->jit = kind == DSO_JIT ? dso : moved->jit;
		space->version = ++machine->threads.versions;
		return dso;
	}
	if (kind == DSO_FILE && mmap->executable && !space->program)
		space->program = dso;
	place(machine, space,
	      &(struct map){ .start = mmap->start,
			     end_of(mmap->start, mmap->size),
			     offset,
			     dso,
			     mmap->executable });
	return dso;
}

struct dso *machine__map(struct machine *machine, const struct mmap_record *mmap)
{
	struct dso_key key = { mmap->path, mmap->in_kernel ? mmap->start : mmap->inode,
			       mmap->build_id, mmap->generation + mmap->version };

	if (mmap->in_kernel && starts_with(mmap->path, "[kernel.kallsyms"))
		return map_kernel(machine, mmap);
	return mmap->in_kernel ? map_module(machine, key, mmap) :
				 map_in_process(machine, key, mmap);
}

static void apply_ksymbol(struct machine *machine, const struct ksymbol_record *symbol)
{
	if (!(symbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		map_in_kernel(machine,
			      &(struct dso_key){ .path = symbol->name, .instance = symbol->start },
			      DSO_KSYMBOL, symbol->size);
	else if (address_space__unmap(&machine->kernel_space, symbol->start,
				      symbol->start + symbol->size))
		machine->kernel_space.version = ++machine->threads.versions;
}

static void apply_comm(struct threads *threads, const struct comm_record *comm,
		       const struct record *record)
{
	bool is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	struct thread *thread =
		is_exec ? threads__exec(threads, comm->pid, comm->tid, record->time) :
			  threads__get_alive(threads, comm->pid, comm->tid, record->time);

	threads__set_comm(threads, thread, comm->comm);
	if (is_exec)
		thread->space->program = thread->space->jit = NULL;
}

bool machine__apply(struct machine *machine, const struct record *record)
{
	unsigned int cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct threads *threads = &machine->threads;
	struct ksymbol_record symbol;
	struct mmap_record mmap;
	struct comm_record comm;
	struct task_record task;

	if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_USER)
		return true;
	machine->now = record->time;
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!mmap_record__decode(record, &mmap))
			return false;
		machine__map(machine, &mmap);
		break;
	case PERF_RECORD_COMM:
		if (!comm_record__decode(record, &comm))
			return false;
		apply_comm(threads, &comm, record);
		break;
	case PERF_RECORD_FORK:
		if (!task_record__decode(record, &task))
			return false;
		threads__fork(threads, &task, record->time,
			      !(record->misc & PERF_RECORD_MISC_FORK_EXEC));
		return !threads->is_full;
	case PERF_RECORD_EXIT:
		if (!task_record__decode(record, &task))
			return false;
		threads__exit(threads, threads__get(threads, task.pid, task.tid), record->time);
		break;
	case PERF_RECORD_KSYMBOL:
		if (!ksymbol_record__decode(record, &symbol))
			return false;
		apply_ksymbol(machine, &symbol);
		break;
	}
	return true;
}

const struct map *machine__find_map(struct machine *machine, struct thread *thread,
				    unsigned int cpumode, u64 address)
{
	const struct map *kernel = &machine->kernel_map;

	if (cpumode == PERF_RECORD_MISC_USER)
		return address_space__find(thread->space, address) ?:
								     (thread->before_exec ?
									      address_space__find(thread->before_exec, address) :
									      NULL);
	if (cpumode != PERF_RECORD_MISC_KERNEL)
		return NULL;
	return address_space__find(&machine->kernel_space, address)	 ?:
		       address >= kernel->start && address < kernel->end ? kernel :
									   NULL;
}

struct dso *machine__unknown_dso(struct machine *machine, unsigned int cpumode)
{
	struct dso_key key = { .path = "[unknown]", .instance = UINT64_MAX - cpumode };
	struct dso *dso = get_dso(machine, &key, DSO_UNKNOWN);

	dso->level = "Hk.HguHH"[cpumode & PERF_RECORD_MISC_CPUMODE_MASK];
	return dso;
}

void machine__free(struct machine *machine)
{
	for (struct rb_node *node; (node = machine->dsos.root);) {
		rb__erase(&machine->dsos, node);
		dso__free(container_of(node, struct dso, node));
	}
	threads__free(&machine->threads);
	address_space__clear(&machine->kernel_space);
	intern__free(&machine->build_paths);
	vec__free(&machine->build_ids);
}
