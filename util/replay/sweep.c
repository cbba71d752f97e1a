// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/sweep.h"

void sweep__start(struct sweep *sweep, struct session *session)
{
	struct locations *locations = &session->locations;

	*sweep = (struct sweep){ session, .old_locations = *locations };
	*locations = (struct locations){ .keep_mangled = locations->keep_mangled,
					 .full_paths = locations->full_paths };
	locations__init(locations, &session->machine);
	rb__for_each(node, &session->machine.dsos)
		hashmap__free(&container_of(node, struct dso, node)->locations);
	session->unwinder.rules.len = session->roles.len = session->fibers.roles.len = 0;
	session->unwinder.framings.len = 0;
	session->filter.by_comm.len = session->filter.by_task.len =
		session->filter.by_location.len = 0;
}

u32 sweep__keep_location(struct sweep *sweep, u32 id)
{
	const struct location *old = &sweep->old_locations.all.items[id];

	return locations__in(&sweep->session->locations, old->dso, old->address);
}

/* Two stand-ins stay apart even if they read the same. */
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

static void sweep_dsos(struct machine *machine)
{
	mark_mapped(&machine->kernel_space);
	hashmap__for_each(entry, &machine->threads.by_tid) {
		const struct thread *thread = entry->pointer;

		if (thread->pid == thread->tid || thread->space->users == 1)
			mark_mapped(thread->space);
	}
	rb__for_each(node, &machine->dsos) {
		const struct dso *dso = container_of(node, struct dso, node);

		if (dso->dump && (dso->is_in_use || dso->locations.len))
			dso->dump->is_in_use = true;
	}
	for (struct rb_node *node = rb__first(&machine->dsos), *next; node; node = next) {
		struct dso *dso = container_of(node, struct dso, node);

		next = rb__next(node);
		if (dso->is_in_use || dso->locations.len || dso->kind == DSO_KERNEL) {
			dso->is_in_use = false;
			continue;
		}
		rb__erase(&machine->dsos, node);
		dso__free(dso);
	}
}

void sweep__finish(struct sweep *sweep)
{
	sweep_threads(sweep);
	sweep_dsos(&sweep->session->machine);
	locations__free(&sweep->old_locations);
	hashmap__free(&sweep->comm_ids);
	hashmap__free(&sweep->task_ids);
}
