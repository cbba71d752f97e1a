// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbol/thread.h"

static u32 intern_comm(struct threads *threads, const char *comm)
{
	AUTO_BUF struct buf text = {};

	buf__text(&text, comm);
	return intern__add(&threads->comms, text.data, text.len);
}

static void leave_space(struct thread *thread)
{
	if (thread->space && !--thread->space->users) {
		address_space__clear(thread->space);
		free(thread->space);
	}
}

static void join_space(struct threads *threads, struct thread *thread)
{
	struct address_space *space = NULL;

	if (thread->pid != thread->tid && thread->pid != -1)
		space = threads__look_up(threads, thread->pid, thread->pid)->space;
	if (!space) {
		space = xcalloc(1, sizeof(*space));
		space->version = ++threads->versions;
	}
	space->users++;
	leave_space(thread);
	thread->space = space;
}

static struct thread *create(struct threads *threads, s32 pid, s32 tid)
{
	struct thread *thread = xmalloc(sizeof(*thread));
	AUTO_FREE char *stand_in = xasprintf(":%d", tid);

	*thread = (struct thread){ pid, tid, intern_comm(threads, tid ? stand_in : "swapper"),
				   .named = !tid };
	hashmap__set_pointer(&threads->by_tid, (u32)tid, thread);
	join_space(threads, thread);
	return thread;
}

struct thread *threads__look_up(struct threads *threads, s32 pid, s32 tid)
{
	struct thread *thread = hashmap__get_pointer(&threads->by_tid, (u32)tid);

	if (!thread) {
		thread = create(threads, pid, tid);
	} else if (thread->pid == -1 && pid != -1) {
		thread->pid = pid;
		if (pid != tid)
			join_space(threads, thread);
	}
	return threads->last_found = thread;
}

void threads__set_comm(struct threads *threads, struct thread *thread, const char *comm)
{
	u32 id = intern_comm(threads, comm);

	if (!thread->named)
		hashmap__set(&threads->later_names, thread->comm, id + 1ULL);
	thread->comm = id;
	thread->named = true;
}

void threads__forget(struct threads *threads, s32 tid)
{
	struct thread *thread = hashmap__get_pointer(&threads->by_tid, (u32)tid);

	if (!thread)
		return;
	hashmap__remove(&threads->by_tid, (u32)tid);
	threads->last_found = NULL;
	leave_space(thread);
	free(thread);
}

/* Frees the mappings of the processes that have ended, and counts the others'. */
static size_t sweep(struct threads *threads)
{
	AUTO_HASHMAP struct hashmap alive = {};
	size_t count = 0;

	hashmap__for_each(entry, &threads->by_tid) {
		const struct thread *thread = entry->pointer;

		if (!thread->exited)
			hashmap__set_pointer(&alive, (uintptr_t)thread->space, thread->space);
	}
	hashmap__for_each(entry, &threads->by_tid) {
		struct address_space *space = ((struct thread *)entry->pointer)->space;

		if (space->maps.root && !hashmap__get(&alive, (uintptr_t)space)) {
			address_space__clear(space);
			space->version = ++threads->versions;
		}
	}
	hashmap__for_each(entry, &alive)
		rb__for_each(node, &((struct address_space *)entry->pointer)->maps)
			count++;
	return count;
}

static void inherit(struct threads *threads, struct thread *child, const struct thread *parent)
{
	threads->copied += threads->is_full ? 0 : address_space__copy(child->space, parent->space);
	if (threads->copied <= MAPPINGS_MAX)
		return;
	threads->copied = 0;
	threads->is_full = sweep(threads) > MAPPINGS_MAX;
}

void threads__fork(struct threads *threads, const struct task_record *task, bool share_maps)
{
	if (task->tid == task->parent_tid)
		return;
	/* A thread that has this number in another process is one whose exit was not recorded. */
	if (threads__get(threads, task->parent_pid, task->parent_tid)->pid != task->parent_pid)
		threads__forget(threads, task->parent_tid);
	threads__forget(threads, task->tid);

	const struct thread *parent = threads__get(threads, task->parent_pid, task->parent_tid);
	struct thread *child = threads__get(threads, task->pid, task->tid);

	if (parent->named) {
		child->comm = parent->comm;
		child->named = true;
	}
	if (share_maps && !child->space->maps.root && child->space != parent->space)
		inherit(threads, child, parent);
}

const char *threads__comm(const struct threads *threads, u32 comm)
{
	u64 later = hashmap__get(&threads->later_names, comm);

	return intern__get(&threads->comms, later ? later - 1 : comm);
}

void threads__free(struct threads *threads)
{
	hashmap__for_each(entry, &threads->by_tid) {
		leave_space(entry->pointer);
		free(entry->pointer);
	}
	hashmap__free(&threads->by_tid);
	hashmap__free(&threads->later_names);
	intern__free(&threads->comms);
}
