// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/sample-window.h"

#define WINDOW_SIZE (6 << 20)
#define MAX_VIEWS 16384
/* The work for a sample is taken to be its size, up to that at which most of it is a stack dump. */
#define CHUNK_WORK (64 << 10)
#define MAX_SAMPLE_WORK 2048

static inline u64 task_of(const struct record *record)
{
	u8 at = record->event->layout.task;

	return at != NOT_SAMPLED ? cursor__u64_at(&record->body, at) : UINT64_MAX;
}

static inline bool is_of_guest(const struct record *record)
{
	return cpumode__is_guest(record->misc & PERF_RECORD_MISC_CPUMODE_MASK);
}

static inline size_t work_of(const struct record *record)
{
	return min(record->body.left + sizeof(struct perf_event_header), MAX_SAMPLE_WORK);
}

static inline struct known_view *slot_of(struct sample_window *window, u64 task)
{
	return &window->known[hash__u64(task) % ARRAY_SIZE(window->known)];
}

static u32 add_view(struct sample_window *window, struct session *session, struct thread *thread,
		    struct map_snapshot maps)
{
	struct threads *threads = &session->machine.threads;
	bool hides_comm =
		session->filter.is_active && !filter__has_comm(&session->filter, threads, thread);

	threads__task(threads, thread);
	vec__push(&window->views,
		  { *thread, maps, threads__comm(threads, thread->comm), hides_comm });
	return window->views.len - 1;
}

/* Whether a sample of this thread leaves the machine as it is. */
static bool is_settled(const struct thread *thread)
{
	return thread && !thread->exited && !thread->before_exec && !thread->space->end_time;
}

static bool leaves_threads(const struct machine *machine, const struct sample *sample)
{
	const struct thread *thread =
		hashmap__get_pointer(&machine->threads.by_tid, (u32)sample->tid);

	return is_settled(thread) && thread->pid == sample->pid;
}

static bool is_unchanged(const struct thread *copy, const struct thread *thread)
{
	return copy->task == thread->task && copy->pid == thread->pid &&
	       copy->space == thread->space && copy->before_exec == thread->before_exec;
}

/* The symbols of a dso that has samples will be needed, so they may as well be loading. */
static void preload(struct session *session, const struct map_snapshot *maps,
		    const struct sample *sample)
{
	const struct map *map = map_snapshot__find(maps, &(struct map_cache){},
						   sample__cpumode(sample), sample->ip);

	if (map)
		locations__preload(&session->locations, map->dso);
}

/* A record that is too short gets some view, and the worker finds it out. */
static u32 look_up_view(struct sample_window *window, struct session *session,
			const struct record *record)
{
	u64 task = task_of(record);
	struct known_view *known = slot_of(window, task);
	struct machine *machine = &session->machine;
	struct sample sample;

	sample__decode(record, &sample);

	bool changes = !leaves_threads(machine, &sample);
	u64 generation = machine->threads.history.generation;
	struct map_snapshot maps;
	struct thread *thread = session__apply_sample(session, record, &sample, &maps);

	/* A thread that is starting or ending is mostly as it was at its last sample. */
	if (known->task == task && known->epoch == window->epoch && generation == maps.generation &&
	    known->index < window->views.len && !machine->guests.by_pid.len &&
	    is_unchanged(&window->views.items[known->index].thread, thread))
		return known->index;
	window->epoch += changes;
	*known = (struct known_view){ task, window->epoch, add_view(window, session, thread, maps),
				      is_settled(thread) && thread->pid == sample.pid };
	return known->index;
}

/* Whether the sample's task has a view that it cannot change. */
static inline bool is_known(struct sample_window *window, const struct session *session,
			    const struct record *record)
{
	const struct known_view *known = slot_of(window, task_of(record));

	return known->task == task_of(record) && known->epoch == window->epoch &&
	       known->is_settled && !session->machine.guests.by_pid.len && !is_of_guest(record);
}

static void start_chunk(struct sample_window *window, struct session *session,
			const struct record *record, u32 view)
{
	struct sample sample;

	vec__push(&window->chunks, { window->spans.len, session->sample_count });
	window->chunk_room = CHUNK_WORK;
	if (sample__decode(record, &sample))
		preload(session, &window->views.items[view].maps, &sample);
}

static inline void add_sample(struct sample_window *window, struct session *session,
			      const struct record *record)
{
	const u8 *start = record->body.next - sizeof(struct perf_event_header);
	size_t size = record->body.left + sizeof(struct perf_event_header);
	size_t work = work_of(record);
	u32 view = is_known(window, session, record) ? slot_of(window, task_of(record))->index :
						       look_up_view(window, session, record);
	bool starts_chunk = window->chunk_room < work;
	struct sample_span *span = starts_chunk ? NULL : vec__last(&window->spans);

	if (unlikely(starts_chunk))
		start_chunk(window, session, record, view);
	if (!span || span->view != view || span->start + span->size != start)
		span = vec__push(&window->spans, { start, .view = view });
	span->size += size;
	window->size += size;
	window->chunk_room -= work;
	session->sample_count++;
	session->machine.now = record->time;
}

bool sample_window__leaves_machine(struct sample_window *window, const struct session *session,
				   const struct record *record)
{
	struct sample sample;

	if (is_known(window, session, record))
		return true;
	sample__decode(record, &sample);
	return leaves_threads(&session->machine, &sample) && !session->machine.guests.by_pid.len &&
	       !is_of_guest(record);
}

bool sample_window__is_full(const struct sample_window *window)
{
	return window->size >= WINDOW_SIZE || window->views.len >= MAX_VIEWS;
}

static inline bool continues_run(const struct record *record, const struct merge *merge)
{
	return record->type == PERF_RECORD_SAMPLE && record->event &&
	       record__sort_time(record) < merge->horizon;
}

/*
 * Takes the samples that only make the last span longer, which are most of a file. It does what
 * add_sample() would, with its totals in registers.
 */
static void extend_span(struct sample_window *window, struct session *session, struct merge *merge,
			const struct record *last)
{
	struct cursor rest = merge->current.rest;
	u64 task = task_of(last), samples = 0, time = last->time;
	size_t room = window->chunk_room;
	const u8 *end = rest.next;
	struct record record;

	while (record__read(&rest, merge->events, &record) && continues_run(&record, merge) &&
	       task_of(&record) == task && !is_of_guest(&record) && work_of(&record) <= room) {
		record__prefetch_ahead(&record, &rest);
		room -= work_of(&record);
		time = record.time;
		end = rest.next;
		samples++;
	}

	size_t size = end - merge->current.rest.next;

	cursor__bytes(&merge->current.rest, size);
	vec__last(&window->spans)->size += size;
	window->size += size;
	window->chunk_room = room;
	session->sample_count += samples;
	session->machine.now = time;
}

void sample_window__add(struct sample_window *window, struct session *session, struct merge *merge,
			const struct record *record)
{
	add_sample(window, session, record);
	if (is_known(window, session, record))
		extend_span(window, session, merge, record);
}

void sample_window__clear(struct sample_window *window)
{
	window->views.len = window->spans.len = window->chunks.len = 0;
	window->size = window->chunk_room = 0;
	sample_window__forget_views(window);
}

void sample_window__free(struct sample_window *window)
{
	vec__free(&window->views);
	vec__free(&window->spans);
	vec__free(&window->chunks);
}
