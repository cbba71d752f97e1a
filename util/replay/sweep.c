// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/sweep.h"

void sweep__start(struct sweep *sweep, struct session *session)
{
	struct locations *locations = &session->locations;

	*sweep = (struct sweep){ session, .old_locations = *locations };
	*locations = (struct locations){ locations->dsos, locations->keep_mangled,
					 .full_paths = locations->full_paths };
	locations__init(locations);
	resolver__clear_caches(&session->resolver);
	stack_walker__clear_caches(&session->stacks);
	session->filter.by_comm.len = session->filter.by_task.len =
		session->filter.by_location.len = 0;
}

u32 sweep__keep_location(struct sweep *sweep, u32 id)
{
	const struct location *old = locations__get(&sweep->old_locations, id);

	return locations__in(&sweep->session->locations, old->dso, old->address);
}

/* Two placeholder names stay apart even if they read the same. */
u32 sweep__keep_comm(struct sweep *sweep, u32 comm)
{
	const char *text = threads__comm(&sweep->session->machine.threads, comm);

	if (!hashmap__get(&sweep->comm_ids, comm))
		hashmap__set(&sweep->comm_ids, comm,
			     1 + (*text == ':' ? intern__append : intern__add)(&sweep->comms, text,
									       strlen(text)));
	return hashmap__get(&sweep->comm_ids, comm) - 1;
}

u32 sweep__keep_task(struct sweep *sweep, u32 task)
{
	struct task old = sweep->session->machine.threads.tasks.items[task];

	if (!hashmap__get(&sweep->task_ids, task)) {
		vec__push(&sweep->tasks, { old.tid, sweep__keep_comm(sweep, old.comm) });
		hashmap__set(&sweep->task_ids, task, sweep->tasks.len);
	}
	return hashmap__get(&sweep->task_ids, task) - 1;
}

/*
 * A task is sampled for a moment after its exit, so it is kept until the sweep after that. A leader
 * stays while its threads do, since new ones find their address space through it.
 */
static void sweep_threads(struct sweep *sweep)
{
	struct threads *threads = &sweep->session->machine.threads;
	AUTO_VEC int_vec ended = {};

	hashmap__for_each(entry, &threads->by_tid) {
		struct thread *thread = entry->pointer;

		threads__finish_exec(threads, thread);
		thread->task = thread->task ? hashmap__get(&sweep->task_ids, thread->task - 1) : 0;
		if (thread->is_stale && !thread->task &&
		    (thread->pid != thread->tid || thread->space->users == 1))
			vec__push(&ended, thread->tid);
		else
			thread->comm = sweep__keep_comm(sweep, thread->comm);
		thread->is_stale = thread->exited || (!thread->named && !thread->space->maps.root);
	}
	vec__for_each(tid, &ended)
		threads__forget(threads, *tid);
	hashmap__free(&threads->later_names);
	intern__free(&threads->comms);
	threads->comms = sweep->comms;
	vec__free(&threads->tasks);
	threads->tasks = sweep->tasks;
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

/* Those that stay are numbered anew, and their tables of locations move with them. */
static void sweep_dsos(struct session *session)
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

void sweep__finish(struct sweep *sweep)
{
	sweep_threads(sweep);
	machine__retire(&sweep->session->machine);
	sweep_dsos(sweep->session);
	locations__free(&sweep->old_locations);
	hashmap__free(&sweep->comm_ids);
	hashmap__free(&sweep->task_ids);
}
