// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/gc.h"

void gc__start(struct gc *gc, struct session *session)
{
	struct locations *locations = &session->locations;

	*gc = (struct gc){ session, .old_locations = *locations };
	*locations = (struct locations){ locations->dsos, locations->keep_mangled,
					 locations->keep_kernel_mangled,
					 .full_paths = locations->full_paths };
	locations__init(locations);
	resolver__clear_caches(&session->resolver);
	stack_walker__clear_caches(&session->stacks);
	filter__clear_caches(&session->filter);
}

u32 gc__keep_location(struct gc *gc, u32 id)
{
	const struct location *old = locations__get(&gc->old_locations, id);

	return locations__in(&gc->session->locations, old->dso, old->address);
}

/* Two placeholder comms keep separate ids even if their text is the same. */
u32 gc__keep_comm(struct gc *gc, u32 comm)
{
	const char *text = threads__comm(&gc->session->machine.threads, comm);

	if (!hashmap__get(&gc->comm_ids, comm))
		hashmap__set(&gc->comm_ids, comm,
			     1 + (*text == ':' ? intern__append : intern__add)(&gc->comms, text,
									       strlen(text)));
	return hashmap__get(&gc->comm_ids, comm) - 1;
}

u32 gc__keep_task(struct gc *gc, u32 task)
{
	struct task old = gc->session->machine.threads.tasks.items[task];

	if (!hashmap__get(&gc->task_ids, task)) {
		vec__push(&gc->tasks, { old.tid, gc__keep_comm(gc, old.comm) });
		hashmap__set(&gc->task_ids, task, gc->tasks.len);
	}
	return hashmap__get(&gc->task_ids, task) - 1;
}

/*
 * A task is sampled for a moment after its exit, so it survives one more collection. A leader stays
 * while its threads do, since new ones find their address space through it.
 */
static void collect_threads(struct gc *gc)
{
	struct threads *threads = &gc->session->machine.threads;
	AUTO_VEC int_vec ended = {};

	hashmap__for_each(entry, &threads->by_tid) {
		struct thread *thread = entry->pointer;

		threads__finish_exec(threads, thread);
		thread->task = thread->task ? hashmap__get(&gc->task_ids, thread->task - 1) : 0;
		if (thread->is_stale && !thread->task &&
		    (thread->pid != thread->tid || thread->space->users == 1))
			vec__push(&ended, thread->tid);
		else
			thread->comm = gc__keep_comm(gc, thread->comm);
		thread->is_stale = thread->exited || (!thread->named && !thread->space->maps.root);
	}
	vec__for_each(tid, &ended) {
		threads__forget(threads, *tid);
		lbr_stitcher__forget(&gc->session->stacks.stitcher, *tid);
		hashmap__remove(&gc->session->machine.cgroups.namespaces, (u32)*tid);
	}
	hashmap__free(&threads->later_names);
	intern__free(&threads->comms);
	threads->comms = gc->comms;
	vec__free(&threads->tasks);
	threads->tasks = gc->tasks;
}

static void mark_mapped(const struct address_space *space)
{
	rb__for_each(node, &space->maps) {
		const struct map *map = container_of(node, struct map, node);

		map->dso->is_in_use = true;
		if (map->jit)
			map->jit->is_in_use = true;
	}
	if (space->program)
		space->program->is_in_use = true;
	if (space->jit)
		space->jit->is_in_use = true;
}

static void mark_used_dsos(struct session *session)
{
	struct machine *machine = &session->machine;
	AUTO_HASHMAP struct hashmap spaces = {};

	mark_mapped(&machine->kernel.modules);
	hashmap__for_each(entry, &machine->threads.by_tid) {
		struct address_space *space = ((struct thread *)entry->pointer)->space;

		hashmap__set_pointer(&spaces, (uintptr_t)space, space);
	}
	hashmap__for_each(entry, &spaces)
		mark_mapped(entry->pointer);
	dsos__for_each(dso, &machine->dsos) {
		dso->is_in_use |= locations__count_in(&session->locations, dso) ||
				  dso->kind == DSO_KERNEL || dso->kind == DSO_GUEST;
		if (dso->is_in_use && dso->dump)
			dso->dump->is_in_use = true;
	}
}

/* The surviving dsos are renumbered, and their tables of locations move with them. */
static void collect_dsos(struct session *session)
{
	typeof(session->locations.by_dso) *tables = &session->locations.by_dso;
	AUTO_FREE bool *stays = xcalloc(session->machine.dsos.count + 1ULL, sizeof(*stays));
	size_t kept = 0;

	mark_used_dsos(session);
	dsos__for_each(dso, &session->machine.dsos)
		stays[dso->index] = dso->is_in_use;
	for (size_t i = 0; i < tables->len; i++)
		if (stays[i])
			tables->items[kept++] = tables->items[i];
	tables->len = kept;
	dsos__free_unused(&session->machine.dsos);
}

void gc__finish(struct gc *gc)
{
	collect_threads(gc);
	machine__retire(&gc->session->machine);
	collect_dsos(gc->session);
	locations__free(&gc->old_locations);
	hashmap__free(&gc->comm_ids);
	hashmap__free(&gc->task_ids);
}
