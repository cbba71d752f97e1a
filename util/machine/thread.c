// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/thread.h"

static u32 intern_comm(struct threads *threads, const char *comm)
{
	AUTO_BUF struct buf text = {};

	buf__text(&text, comm);
	return intern__add(&threads->comms, text.data, text.len);
}

static void leave_space(struct threads *threads, struct thread *thread)
{
	if (thread->space)
		thread->space->exited_users -= thread->exited;
	address_space__release(take(thread->space), &threads->history);
	address_space__release(take(thread->before_exec), &threads->history);
}

static void join_space(struct threads *threads, struct thread *thread)
{
	struct address_space *space = NULL;

	if (thread->pid != thread->tid && thread->pid != -1)
		space = threads__look_up(threads, thread->pid, thread->pid)->space;
	space = space ?: address_space__new(&threads->history);
	space->users++;
	space->exited_users += thread->exited;
	leave_space(threads, thread);
	thread->space = space;
}

/*
 * Each placeholder ":TID" gets its own id, so that a later COMM renames no other user of the tid.
 */
static u32 add_placeholder(struct threads *threads, s32 tid)
{
	AUTO_FREE char *placeholder = xasprintf(":%d", tid);

	return intern__append(&threads->comms, placeholder, strlen(placeholder));
}

/* @parent may be NULL. */
static struct thread *create(struct threads *threads, s32 pid, s32 tid, const struct thread *parent)
{
	struct thread *thread = xmalloc(sizeof(*thread));

	*thread = (struct thread){ pid, tid, .named = !tid || (parent && parent->named) };
	thread->comm = !tid	     ? intern_comm(threads, "swapper") :
		       thread->named ? parent->comm :
				       add_placeholder(threads, tid);
	hashmap__set_pointer(&threads->by_tid, (u32)tid, thread);
	join_space(threads, thread);
	return thread;
}

struct thread *threads__look_up(struct threads *threads, s32 pid, s32 tid)
{
	struct thread *thread = hashmap__get_pointer(&threads->by_tid, (u32)tid);

	if (!thread) {
		thread = create(threads, pid, tid, NULL);
	} else if (thread->pid == -1 && pid != -1) {
		thread->pid = pid;
		if (pid != tid)
			join_space(threads, thread);
	} else if (threads->detects_tid_reuse && thread->pid != pid && pid > 0 && tid > 0 &&
		   thread->pid > 0) {
		threads__forget(threads, tid);
		thread = create(threads, pid, tid, NULL);
	}
	return threads->last_found = thread;
}

/* The tid of a thread group leader is not reused until its whole process has exited. */
static bool had_ended(const struct thread *thread, u64 time)
{
	u64 end = thread->space->end_time ?: thread->pid == thread->tid ? 0 : thread->exit_time;

	return end && time > end;
}

struct thread *threads__get_alive(struct threads *threads, s32 pid, s32 tid, u64 time)
{
	struct thread *thread = threads__get(threads, pid, tid);

	if (!had_ended(thread, time))
		return thread;
	if (pid != -1 && had_ended(threads__get(threads, pid, pid), time))
		threads__forget(threads, pid);
	threads__forget(threads, tid);
	return threads__get(threads, pid, tid);
}

void threads__finish_exec(struct threads *threads, struct thread *thread)
{
	if (!thread->before_exec)
		return;
	address_space__release(take(thread->before_exec), &threads->history);
	address_space__renew_version(thread->space, &threads->history);
}

struct thread *threads__check_sampled(struct threads *threads, struct thread *thread, u64 time,
				      bool in_user_code)
{
	if (in_user_code)
		threads__finish_exec(threads, thread);
	else
		time -= min(time, EXIT_LINGER_NS);
	return threads__get_alive(threads, thread->pid, thread->tid, time);
}

/* Gives the process an empty address space, and returns its one thread. */
static struct thread *apply_exec(struct threads *threads, s32 pid, s32 tid, u64 time)
{
	struct thread *thread = threads__get_alive(threads, pid, tid, time);

	if (!threads->detects_tid_reuse || !time || pid != tid)
		return thread;

	struct address_space *old = thread->space;

	old->end_time = time;
	old->users++;
	/*
	 * If another thread called execve(), the leader has exited and that thread takes its tid.
	 */
	if (thread->exited) {
		threads__forget(threads, tid);
		thread = threads__get(threads, pid, tid);
	} else {
		join_space(threads, thread);
	}
	thread->before_exec = old;
	return thread;
}

static void apply_exit(struct threads *threads, struct thread *thread, u64 time)
{
	struct address_space *space = thread->space;

	space->exited_users += !thread->exited;
	thread->exited = true;
	if (!threads->detects_tid_reuse || thread->tid <= 0)
		return;
	threads__finish_exec(threads, thread);
	thread->exit_time = time;
	if (space->exited_users == space->users)
		space->end_time = time;
	if (!time)
		return;
	vec__push(&threads->exits, { thread->tid, time });
	if (space->end_time && thread->pid != thread->tid)
		vec__push(&threads->exits, { thread->pid, time });
	threads->history.size++;
}

void threads__set_future_comm(struct threads *threads, const struct thread *thread,
			      const char *comm)
{
	if (!thread->named)
		hashmap__set(&threads->later_names, thread->comm,
			     intern_comm(threads, comm) + 1ULL);
}

static void set_comm(struct threads *threads, struct thread *thread, const char *comm)
{
	threads__set_future_comm(threads, thread, comm);
	thread->comm = intern_comm(threads, comm);
	thread->named = true;
	if (thread->task)
		threads->tasks.items[thread->task - 1].comm = thread->comm;
}

void threads__forget(struct threads *threads, s32 tid)
{
	struct thread *thread = hashmap__get_pointer(&threads->by_tid, (u32)tid);

	if (!thread)
		return;
	hashmap__remove(&threads->by_tid, (u32)tid);
	threads->last_found = NULL;
	leave_space(threads, thread);
	free(thread);
}

/* Frees the mappings of the processes that have ended, and counts the others'. */
static size_t count_live_maps(struct threads *threads)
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
			address_space__renew_version(space, &threads->history);
		}
	}
	hashmap__for_each(entry, &alive)
		rb__for_each(node, &((struct address_space *)entry->pointer)->maps)
			count++;
	return count;
}

/* With @share_maps the child starts with a copy of its parent's mappings. */
static void apply_fork(struct threads *threads, const struct task_record *task, u64 time,
		       bool share_maps)
{
	if (task->tid == task->parent_tid)
		return;
	/* If the parent's tid belongs to another process, that thread's EXIT record was lost. */
	if (threads__get(threads, task->parent_pid, task->parent_tid)->pid != task->parent_pid)
		threads__forget(threads, task->parent_tid);

	const struct thread *parent = threads__get_alive(threads, task->parent_pid,
							 task->parent_tid, time),
			    *old = hashmap__get_pointer(&threads->by_tid, (u32)task->tid);

	if (threads->detects_tid_reuse && old && old->pid == old->tid &&
	    old->space != parent->space)
		old->space->end_time = time;
	threads__forget(threads, task->tid);

	struct thread *child = create(threads, task->pid, task->tid, parent);

	/* Finding the child's leader may have replaced a parent that the record contradicts. */
	parent = threads__get(threads, -1, task->parent_tid);
	if (share_maps && !child->space->maps.root && child->space != parent->space &&
	    !threads->is_full)
		threads->copied +=
			address_space__copy(child->space, &threads->history, parent->space);
}

static void apply_comm(struct threads *threads, const struct comm_record *comm,
		       const struct record *record)
{
	bool is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	struct thread *thread =
		is_exec ? apply_exec(threads, comm->pid, comm->tid, record->time) :
			  threads__get_alive(threads, comm->pid, comm->tid, record->time);

	set_comm(threads, thread, comm->comm);
	if (is_exec)
		thread->space->program = thread->space->jit = NULL;
}

bool threads__apply(struct threads *threads, const struct record *record)
{
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_COMM ? !comm_record__decode(record, &comm) :
					       !task_record__decode(record, &task))
		return false;
	if (record->type == PERF_RECORD_COMM)
		apply_comm(threads, &comm, record);
	else if (record->type == PERF_RECORD_FORK)
		apply_fork(threads, &task, record->time,
			   !(record->misc & PERF_RECORD_MISC_FORK_EXEC));
	else
		apply_exit(threads, threads__get(threads, task.pid, task.tid), record->time);
	return true;
}

/* A process with JIT code is kept, since quality__explain() needs to identify its runtime. */
static void forget_ended(struct threads *threads, u64 before)
{
	size_t done = 0;

	for (; done < threads->exits.len && threads->exits.items[done].time < before; done++) {
		s32 tid = threads->exits.items[done].tid;
		const struct thread *thread = hashmap__get_pointer(&threads->by_tid, (u32)tid);

		if (thread && had_ended(thread, before) &&
		    !(thread->space->jit && thread->pid == tid))
			threads__forget(threads, tid);
	}
	threads->exits.len -= done;
	if (done)
		memmove(threads->exits.items, threads->exits.items + done,
			threads->exits.len * sizeof(*threads->exits.items));
}

void threads__retire(struct threads *threads, u64 now)
{
	forget_ended(threads, now - min(now, EXIT_LINGER_NS));
	map_history__clear(&threads->history);
	if (threads->copied > MAPPINGS_MAX) {
		threads->copied = 0;
		threads->is_full = count_live_maps(threads) > MAPPINGS_MAX;
	}
}

const char *threads__comm(const struct threads *threads, u32 comm)
{
	u64 later = hashmap__get(&threads->later_names, comm);

	return intern__get(&threads->comms, later ? later - 1 : comm);
}

void threads__forget_all(struct threads *threads)
{
	hashmap__for_each(entry, &threads->by_tid) {
		leave_space(threads, entry->pointer);
		free(entry->pointer);
	}
	map_history__clear(&threads->history);
	vec__free(&threads->exits);
	hashmap__free(&threads->by_tid);
	threads->last_found = NULL;
	threads->copied = 0;
	threads->is_full = false;
}

void threads__free(struct threads *threads)
{
	threads__forget_all(threads);
	hashmap__free(&threads->later_names);
	vec__free(&threads->tasks);
	intern__free(&threads->comms);
}
