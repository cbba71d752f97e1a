// SPDX-License-Identifier: GPL-2.0-or-later
#include "off-cpu/time-tracker.h"

/* A wait that is still going on is written in pieces of at least this length. */
#define WAIT_PIECE_NS 1000000000ULL

/* The bits of sched_switch's prev_state. None of them is set after a preemption. */
#define TASK_STATE_BITS 0xff
#define TASK_UNINTERRUPTIBLE 0x02
#define TASK_DEAD_OR_ZOMBIE 0x30

void time_tracker__init(struct time_tracker *tracker)
{
	tracker->known_from = NOT_YET;
	tracker->machine.is_64_bit = sizeof(long) == 8;
	tracker->machine.threads.detects_tid_reuse = true;
	tracker->writer.threads = &tracker->machine.threads;
}

void time_tracker__start(struct time_tracker *tracker, u64 time)
{
	tracker->known_from = time;
	hashmap__for_each(entry, &tracker->threads)
		((struct thread_time *)entry->pointer)->since = time;
}

static struct thread_time *find_thread(const struct time_tracker *tracker, s32 tid)
{
	return hashmap__get_pointer(&tracker->threads, (u32)tid);
}

static void remove_thread(struct time_tracker *tracker, s32 tid)
{
	struct thread_time *thread = find_thread(tracker, tid);

	if (!thread)
		return;
	if (hashmap__get(&tracker->tids, thread->kernel_tid) == (u64)tid)
		hashmap__remove(&tracker->tids, thread->kernel_tid);
	hashmap__remove(&tracker->threads, (u32)tid);
	thread_time__free(thread);
	free(thread);
}

static void set_kernel_tid(struct time_tracker *tracker, struct thread_time *thread, u32 kernel_tid)
{
	if (kernel_tid != thread->kernel_tid)
		hashmap__set(&tracker->tids, kernel_tid, thread->tid);
	thread->kernel_tid = kernel_tid;
}

/* It replaces any earlier thread with that id. Its state is unknown from @since on. */
static struct thread_time *create_thread(struct time_tracker *tracker, s32 pid, s32 tid, u64 since)
{
	struct thread_time *thread = xmalloc(sizeof(*thread));

	*thread = (struct thread_time){ &tracker->writer, pid, tid,
					.since = max(since, tracker->known_from) };
	remove_thread(tracker, tid);
	hashmap__set_pointer(&tracker->threads, (u32)tid, thread);
	if (tracker->has_kernel_tids)
		set_kernel_tid(tracker, thread, tid);
	return thread;
}

void time_tracker__add_thread(struct time_tracker *tracker, s32 pid, s32 tid)
{
	if (!find_thread(tracker, tid))
		create_thread(tracker, pid, tid, 0);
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
static void take_cpu(struct time_tracker *tracker, const struct sample *sample)
{
	if (tracker->running.len <= (size_t)sample->cpu)
		vec__resize(&tracker->running, sample->cpu + 1ULL);

	int *tid = &tracker->running.items[sample->cpu];
	struct thread_time *last = *tid == sample->tid ? NULL : find_thread(tracker, *tid);

	if (last && last->state == THREAD_RUNNING && last->cpu == sample->cpu)
		end_thread(last, sample->time);
	*tid = sample->tid;
}

/* The thread that wrote a record. NULL for the idle task, and for those of other pid namespaces. */
static struct thread_time *thread_on_cpu(struct time_tracker *tracker, const struct sample *sample)
{
	take_cpu(tracker, sample);
	if (sample->tid <= 0)
		return NULL;

	struct thread_time *thread =
		find_thread(tracker, sample->tid) ?:
			create_thread(tracker, sample->pid, sample->tid, sample->time);

	return thread->has_exited ? NULL : thread;
}

static void add_wakeup(struct time_tracker *tracker, const struct sample *sample)
{
	u32 woken = format_field__number(tracker->writer.events->woken_pid, sample->raw);
	struct thread_time *thread = find_thread(tracker, (s32)hashmap__get(&tracker->tids, woken));

	if (thread && !thread->has_exited)
		thread_time__wake(thread, sample->time);
}

static void add_switch_sample(struct time_tracker *tracker, struct thread_time *thread,
			      const struct sample *sample)
{
	const struct off_cpu_events *events = tracker->writer.events;

	if (!events->prev_state) {
		thread_time__add_switch_sample(thread, sample, THREAD_UNKNOWN);
		return;
	}

	u64 bits = format_field__number(events->prev_state, sample->raw) & TASK_STATE_BITS;

	set_kernel_tid(tracker, thread, format_field__number(events->prev_pid, sample->raw));
	thread_time__add_switch_sample(thread, sample,
				       !bits			   ? THREAD_RUNNABLE :
				       bits & TASK_UNINTERRUPTIBLE ? THREAD_IN_IO :
								     THREAD_SLEEPING);
	if (bits & TASK_DEAD_OR_ZOMBIE)
		end_thread(thread, sample->time);
}

void time_tracker__advance(struct time_tracker *tracker, u64 time)
{
	u64 threshold = tracker->writer.threshold;

	if (time <= tracker->now)
		return;
	if (threshold && time - tracker->last_sweep >= threshold) {
		hashmap__for_each(entry, &tracker->threads)
			thread_time__write_sums_before_wait(entry->pointer, time, tracker->now);
		tracker->last_sweep = time;
	}
	tracker->now = time;
}

void time_tracker__add_input(struct time_tracker *tracker, const struct record *record)
{
	const struct off_cpu_events *events = tracker->writer.events;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	struct sample sample;

	if (record->time < tracker->known_from || (is_sample && !sample__decode(record, &sample)))
		return;
	if (!is_sample)
		sample__decode_trailer(record, &sample);
	if (record->event == events->wakeups) {
		add_wakeup(tracker, &sample);
		return;
	}

	struct thread_time *thread = thread_on_cpu(tracker, &sample);

	if (!thread)
		return;
	thread->cpu = sample.cpu;
	if (record->event == events->clock)
		thread_time__add_clock_sample(thread, &sample);
	else if (is_sample)
		add_switch_sample(tracker, thread, &sample);
	else if (record->misc & PERF_RECORD_MISC_SWITCH_OUT)
		thread_time__switch_out(thread, sample.time,
					record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	else
		thread_time__switch_in(thread, sample.time);
}

/* A new thread is on a run queue from its birth. */
static void add_fork(struct time_tracker *tracker, const struct record *record)
{
	struct task_record task;

	if (!tracker->follows_forks || !task_record__decode(record, &task) || task.tid <= 0)
		return;

	struct thread_time *thread = create_thread(tracker, task.pid, task.tid, record->time);

	if (record->time >= tracker->known_from)
		thread->state = THREAD_RUNNABLE;
}

static void add_exit(struct time_tracker *tracker, const struct record *record)
{
	struct task_record task;

	if (!task_record__decode(record, &task) || task.tid <= 0)
		return;

	struct thread_time *thread =
		find_thread(tracker, task.tid) ?:
			create_thread(tracker, task.pid, task.tid, record->time);

	if (!thread->has_exited && record->time >= tracker->known_from)
		thread_time__note_running(thread, record->time);
	end_thread(thread, record->time);
}

/* A thread that calls exec takes the id of its process's first thread, which has then exited. */
static void add_exec(struct time_tracker *tracker, const struct record *record,
		     const struct comm_record *comm)
{
	struct thread_time *thread = find_thread(tracker, comm->tid);
	struct sample trailer;

	if (!thread || thread->has_exited)
		thread = create_thread(tracker, comm->pid, comm->tid, record->time);
	if (record->time < tracker->known_from)
		return;
	sample__decode_trailer(record, &trailer);
	take_cpu(tracker, &trailer);
	thread->cpu = trailer.cpu;
	thread_time__note_running(thread, record->time);
	thread_time__write_all(thread, record->time);
}

static void add_comm(struct time_tracker *tracker, const struct record *record)
{
	struct comm_record comm;

	if (!comm_record__decode(record, &comm) || comm.tid <= 0)
		return;

	struct thread_time *thread = find_thread(tracker, comm.tid);

	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		add_exec(tracker, record, &comm);
	else if (thread && record->time >= tracker->known_from)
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
static void add_mapping(struct time_tracker *tracker, const struct record *record)
{
	struct machine *machine = &tracker->machine;
	struct mmap_record mmap;

	if (!mmap_record__decode(record, &mmap) || mmap.in_kernel)
		return;

	bool replaces =
		replaces_code(threads__get(&machine->threads, mmap.pid, mmap.tid)->space, &mmap);

	if (replaces && record->time)
		hashmap__for_each(entry, &tracker->threads)
			if (((struct thread_time *)entry->pointer)->pid == mmap.pid)
				thread_time__write_all(entry->pointer, record->time);
	if (!mmap.executable && !replaces)
		return;
	machine->now = record->time;

	const struct dso *dso = machine__map(machine, &mmap);

	if (tracker->files.len <= dso->index)
		vec__resize(&tracker->files, dso->index + 1ULL);
	mmap.path = NULL;
	tracker->files.items[dso->index] = mmap;
}

void time_tracker__add_record(struct time_tracker *tracker, const struct record *record)
{
	u32 type = record->type;

	if (cpumode__is_guest(record->misc & PERF_RECORD_MISC_CPUMODE_MASK))
		return;
	if (type == PERF_RECORD_MMAP2)
		add_mapping(tracker, record);
	/* A synthesized record has no time, and may be of a thread that is not measured. */
	else if (type == PERF_RECORD_FORK && record->time)
		add_fork(tracker, record);
	else if (type == PERF_RECORD_COMM && record->time)
		add_comm(tracker, record);
	else if (type == PERF_RECORD_EXIT)
		add_exit(tracker, record);
	if (type == PERF_RECORD_FORK || type == PERF_RECORD_COMM || type == PERF_RECORD_EXIT)
		machine__apply(&tracker->machine, record);
}

void time_tracker__skip(struct time_tracker *tracker, u64 start, u64 end)
{
	hashmap__for_each(entry, &tracker->threads) {
		struct thread_time *thread = entry->pointer;

		thread_time__write_waits(thread, start, 0);
		thread_time__forget_state(thread, end);
	}
	tracker->known_from = max(tracker->known_from, end);
}

void time_tracker__checkpoint(struct time_tracker *tracker, u64 time)
{
	AUTO_VEC int_vec ended = {};

	hashmap__for_each(entry, &tracker->threads) {
		struct thread_time *thread = entry->pointer;

		if (thread->has_exited && time > thread->since + EXIT_LINGER_NS)
			vec__push(&ended, thread->tid);
		else if (thread->since != NOT_YET)
			thread_time__write_waits(thread, time, WAIT_PIECE_NS);
	}
	vec__for_each(tid, &ended)
		remove_thread(tracker, *tid);
	machine__retire(&tracker->machine);
}

void time_tracker__write_all(struct time_tracker *tracker, u64 time)
{
	hashmap__for_each(entry, &tracker->threads)
		thread_time__write_all(entry->pointer, time);
}

void time_tracker__free(struct time_tracker *tracker)
{
	hashmap__for_each(entry, &tracker->threads) {
		thread_time__free(entry->pointer);
		free(entry->pointer);
	}
	hashmap__free(&tracker->threads);
	hashmap__free(&tracker->tids);
	vec__free(&tracker->running);
	vec__free(&tracker->files);
	machine__free(&tracker->machine);
}
