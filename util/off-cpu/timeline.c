// SPDX-License-Identifier: GPL-2.0-or-later
#include "off-cpu/timeline.h"

/* A wait that is still going on is written in pieces of at least this length. */
#define WAIT_PIECE_NS 1000000000ULL

/* The bits of sched_switch's prev_state. None of them is set after a preemption. */
#define TASK_STATE_BITS 0xff
#define TASK_UNINTERRUPTIBLE 0x02
#define TASK_DEAD_OR_ZOMBIE 0x30

void timeline__init(struct timeline *timeline)
{
	timeline->known_from = NOT_YET;
	timeline->machine.is_64_bit = sizeof(long) == 8;
	timeline->machine.threads.detects_tid_reuse = true;
	timeline->writer.threads = &timeline->machine.threads;
}

void timeline__start(struct timeline *timeline, u64 time)
{
	timeline->known_from = time;
	hashmap__for_each(entry, &timeline->threads)
		((struct thread_time *)entry->pointer)->since = time;
}

static struct thread_time *find_thread(const struct timeline *timeline, s32 tid)
{
	return hashmap__get_pointer(&timeline->threads, (u32)tid);
}

static void remove_thread(struct timeline *timeline, s32 tid)
{
	struct thread_time *thread = find_thread(timeline, tid);

	if (!thread)
		return;
	if (hashmap__get(&timeline->tids, thread->kernel_tid) == (u64)tid)
		hashmap__remove(&timeline->tids, thread->kernel_tid);
	hashmap__remove(&timeline->threads, (u32)tid);
	thread_time__free(thread);
	free(thread);
}

static void set_kernel_tid(struct timeline *timeline, struct thread_time *thread, u32 kernel_tid)
{
	if (kernel_tid != thread->kernel_tid)
		hashmap__set(&timeline->tids, kernel_tid, thread->tid);
	thread->kernel_tid = kernel_tid;
}

/* It replaces any earlier thread with that id. Its state is unknown from @since on. */
static struct thread_time *create_thread(struct timeline *timeline, s32 pid, s32 tid, u64 since)
{
	struct thread_time *thread = xmalloc(sizeof(*thread));

	*thread = (struct thread_time){ &timeline->writer, pid, tid,
					.since = max(since, timeline->known_from) };
	remove_thread(timeline, tid);
	hashmap__set_pointer(&timeline->threads, (u32)tid, thread);
	if (timeline->has_kernel_tids)
		set_kernel_tid(timeline, thread, tid);
	return thread;
}

void timeline__add_thread(struct timeline *timeline, s32 pid, s32 tid)
{
	if (!find_thread(timeline, tid))
		create_thread(timeline, pid, tid, 0);
}

/* It is kept for a while, since a whole CPU's events still see it on its way out. */
static void end_thread(struct thread_time *thread, u64 time)
{
	if (!thread->has_exited)
		thread_time__write_all(thread, time);
	thread_time__forget_state(thread, 0);
	thread->since = time;
	thread->has_exited = true;
}

/* A thread that leaves a CPU without a switch has lost its id, by ending or by an exec. */
static void take_cpu(struct timeline *timeline, const struct sample *sample)
{
	if (timeline->running.len <= (size_t)sample->cpu)
		vec__resize(&timeline->running, sample->cpu + 1ULL);

	int *tid = &timeline->running.items[sample->cpu];
	struct thread_time *last = *tid == sample->tid ? NULL : find_thread(timeline, *tid);

	if (last && last->state == THREAD_RUNNING && last->cpu == sample->cpu)
		end_thread(last, sample->time);
	*tid = sample->tid;
}

/* The thread that wrote a record. NULL for the idle task, and for those of other pid namespaces. */
static struct thread_time *thread_on_cpu(struct timeline *timeline, const struct sample *sample)
{
	take_cpu(timeline, sample);
	if (sample->tid <= 0)
		return NULL;

	struct thread_time *thread =
		find_thread(timeline, sample->tid) ?:
			create_thread(timeline, sample->pid, sample->tid, sample->time);

	return thread->has_exited ? NULL : thread;
}

static void add_wakeup(struct timeline *timeline, const struct sample *sample)
{
	u32 woken = format_field__number(timeline->writer.events->woken_pid, sample->raw);
	struct thread_time *thread =
		find_thread(timeline, (s32)hashmap__get(&timeline->tids, woken));

	if (thread && !thread->has_exited)
		thread_time__wake(thread, sample->time);
}

static void add_switch_sample(struct timeline *timeline, struct thread_time *thread,
			      const struct sample *sample)
{
	const struct off_cpu_events *events = timeline->writer.events;

	if (!events->prev_state) {
		thread_time__add_switch_sample(thread, sample, THREAD_UNKNOWN);
		return;
	}

	u64 bits = format_field__number(events->prev_state, sample->raw) & TASK_STATE_BITS;

	set_kernel_tid(timeline, thread, format_field__number(events->prev_pid, sample->raw));
	thread_time__add_switch_sample(thread, sample,
				       !bits			   ? THREAD_RUNNABLE :
				       bits & TASK_UNINTERRUPTIBLE ? THREAD_IN_IO :
								     THREAD_SLEEPING);
	if (bits & TASK_DEAD_OR_ZOMBIE)
		end_thread(thread, sample->time);
}

void timeline__add_input(struct timeline *timeline, const struct record *record)
{
	const struct off_cpu_events *events = timeline->writer.events;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	struct sample sample;

	if (record->time < timeline->known_from || (is_sample && !sample__decode(record, &sample)))
		return;
	if (!is_sample)
		sample__decode_trailer(record, &sample);
	if (record->event == events->wakeups) {
		add_wakeup(timeline, &sample);
		return;
	}

	struct thread_time *thread = thread_on_cpu(timeline, &sample);

	if (!thread)
		return;
	thread->cpu = sample.cpu;
	if (record->event == events->clock)
		thread_time__add_clock_sample(thread, &sample);
	else if (is_sample)
		add_switch_sample(timeline, thread, &sample);
	else if (record->misc & PERF_RECORD_MISC_SWITCH_OUT)
		thread_time__switch_out(thread, sample.time,
					record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	else
		thread_time__switch_in(thread, sample.time);
}

/* A new thread is on a run queue from its birth. */
static void add_fork(struct timeline *timeline, const struct record *record)
{
	struct task_record task;

	if (!timeline->follows_forks || !task_record__decode(record, &task) || task.tid <= 0)
		return;

	struct thread_time *thread = create_thread(timeline, task.pid, task.tid, record->time);

	if (record->time >= timeline->known_from)
		thread->state = THREAD_RUNNABLE;
}

static void add_exit(struct timeline *timeline, const struct record *record)
{
	struct task_record task;

	if (!task_record__decode(record, &task) || task.tid <= 0)
		return;

	struct thread_time *thread =
		find_thread(timeline, task.tid) ?:
			create_thread(timeline, task.pid, task.tid, record->time);

	if (!thread->has_exited && record->time >= timeline->known_from)
		thread_time__note_running(thread, record->time);
	end_thread(thread, record->time);
}

/* A thread that calls exec takes the id of its process's first thread, which has then exited. */
static void add_exec(struct timeline *timeline, const struct record *record,
		     const struct comm_record *comm)
{
	struct thread_time *thread = find_thread(timeline, comm->tid);
	struct sample trailer;

	if (!thread || thread->has_exited)
		thread = create_thread(timeline, comm->pid, comm->tid, record->time);
	if (record->time < timeline->known_from)
		return;
	sample__decode_trailer(record, &trailer);
	take_cpu(timeline, &trailer);
	thread->cpu = trailer.cpu;
	thread_time__note_running(thread, record->time);
	thread_time__write_all(thread, record->time);
}

static void add_comm(struct timeline *timeline, const struct record *record)
{
	struct comm_record comm;

	if (!comm_record__decode(record, &comm) || comm.tid <= 0)
		return;

	struct thread_time *thread = find_thread(timeline, comm.tid);

	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		add_exec(timeline, record, &comm);
	else if (thread && record->time >= timeline->known_from)
		thread_time__write_all(thread, record->time);
}

static bool replaces_code(const struct address_space *space, const struct mmap_record *mmap)
{
	rb__for_each(node, &space->maps) {
		const struct map *map = container_of(node, struct map, node);

		if (map->start >= map__end_of(mmap->start, mmap->size))
			break;
		if (map->end > mmap->start && map->is_code && map->dso->kind == DSO_FILE)
			return true;
	}
	return false;
}

/* Stacks that were saved before a library was unloaded are written while they still resolve. */
static void add_mapping(struct timeline *timeline, const struct record *record)
{
	struct machine *machine = &timeline->machine;
	struct mmap_record mmap;

	if (!mmap_record__decode(record, &mmap) || mmap.in_kernel)
		return;

	bool replaces =
		replaces_code(threads__get(&machine->threads, mmap.pid, mmap.tid)->space, &mmap);

	if (replaces && record->time)
		hashmap__for_each(entry, &timeline->threads)
			if (((struct thread_time *)entry->pointer)->pid == mmap.pid)
				thread_time__write_all(entry->pointer, record->time);
	if (!mmap.executable && !replaces)
		return;
	machine->now = record->time;

	const struct dso *dso = machine__map(machine, &mmap);

	if (timeline->files.len <= dso->index)
		vec__resize(&timeline->files, dso->index + 1ULL);
	mmap.path = NULL;
	timeline->files.items[dso->index] = mmap;
}

void timeline__add_record(struct timeline *timeline, const struct record *record)
{
	u32 type = record->type;

	if (cpumode__is_guest(record->misc & PERF_RECORD_MISC_CPUMODE_MASK))
		return;
	if (type == PERF_RECORD_MMAP2)
		add_mapping(timeline, record);
	/* A synthesized record has no time, and may be of a thread that is not measured. */
	else if (type == PERF_RECORD_FORK && record->time)
		add_fork(timeline, record);
	else if (type == PERF_RECORD_COMM && record->time)
		add_comm(timeline, record);
	else if (type == PERF_RECORD_EXIT)
		add_exit(timeline, record);
	if (type == PERF_RECORD_FORK || type == PERF_RECORD_COMM || type == PERF_RECORD_EXIT)
		machine__apply(&timeline->machine, record);
}

void timeline__skip(struct timeline *timeline, u64 start, u64 end)
{
	hashmap__for_each(entry, &timeline->threads) {
		struct thread_time *thread = entry->pointer;

		thread_time__write_waits(thread, start, 0);
		thread_time__forget_state(thread, end);
	}
	timeline->known_from = max(timeline->known_from, end);
}

void timeline__checkpoint(struct timeline *timeline, u64 time)
{
	AUTO_VEC int_vec ended = {};

	hashmap__for_each(entry, &timeline->threads) {
		struct thread_time *thread = entry->pointer;

		if (thread->has_exited && time > thread->since + EXIT_LINGER_NS)
			vec__push(&ended, thread->tid);
		else if (thread->since != NOT_YET)
			thread_time__write_waits(thread, time, WAIT_PIECE_NS);
	}
	vec__for_each(tid, &ended)
		remove_thread(timeline, *tid);
	machine__retire(&timeline->machine);
}

void timeline__write_all(struct timeline *timeline, u64 time)
{
	hashmap__for_each(entry, &timeline->threads)
		thread_time__write_all(entry->pointer, time);
}

void timeline__free(struct timeline *timeline)
{
	hashmap__for_each(entry, &timeline->threads) {
		thread_time__free(entry->pointer);
		free(entry->pointer);
	}
	hashmap__free(&timeline->threads);
	hashmap__free(&timeline->tids);
	vec__free(&timeline->running);
	vec__free(&timeline->files);
	machine__free(&timeline->machine);
}
