// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/scheduler.h"

#include "base/text.h"

/*
 * A waker that finds its task on the way off a CPU waits for that, so sched_waking may come before
 * the switch that begins the sleep, by as much as this. The waker places the task as soon.
 */
#define EARLY_WAKEUP_NS 1000000

/* A recorder turns its events on and off one by one, so at either end some are always missing. */
#define RECORDING_EDGE_NS 10000000

/* In common_flags: a hard interrupt, a soft one, an NMI. */
#define INTERRUPT_FLAGS (0x08 | 0x10 | 0x40)

/* Indexes into the handlers' fields. Each that names a task has its comm and then its pid. */
enum {
	PREV = 0,
	NEXT = 2,
	PREV_STATE = 4,
	PREV_PRIO
};
enum {
	TASK = 0,
	ACTOR = 2, /* common_pid, which unlike a sample's tid is in no pid namespace */
	FLAGS,
	TARGET_CPU
};
enum {
	ORIG_CPU = 3,
	DEST_CPU
};
enum {
	RUNTIME_PID,
	RUNTIME
};

static struct sched_task *add_task(struct scheduler *scheduler, s32 tid)
{
	struct sched_task *task = arena__alloc(&scheduler->arena, sizeof(*task));
	u64 fork = hashmap__get(&scheduler->forks, (u32)tid);

	*task = (struct sched_task){ .index = scheduler->tasks.len,
				     .tid = tid,
				     .pid = fork ? (s32)(fork >> 32) :
					    tid	 ? -1 :
						   0,
				     .parent = fork ? (s32)fork : -1,
				     .comm = tid ? "" : "swapper",
				     .cpu = -1,
				     .waker_cpu = -1,
				     .wait = NOT_SEEN,
				     .delay = NOT_SEEN,
				     .before_migration = NOT_SEEN };
	vec__push(&scheduler->tasks, task);
	if (tid)
		hashmap__set_pointer(&scheduler->by_tid, (u32)tid, task);
	return task;
}

static struct error *add_cpu(struct scheduler *scheduler, s32 id, struct sched_cpu **added)
{
	if ((u32)id >= SCHED_CPUS_MAX)
		return error__new("%s has an event of CPU %d; the limit is %d CPUs",
				  scheduler->analysis->session.recording.path, id, SCHED_CPUS_MAX);
	if ((u32)id >= scheduler->cpus.len)
		vec__resize(&scheduler->cpus, id + 1ULL);
	*added = scheduler->cpus.items[id] = arena__alloc(&scheduler->arena, sizeof(**added));
	**added = (struct sched_cpu){ id, .idle = add_task(scheduler, 0) };
	return NULL;
}

static inline struct error *find_cpu(struct scheduler *scheduler, s32 id, struct sched_cpu **found)
{
	*found = (u32)id < scheduler->cpus.len ? scheduler->cpus.items[id] : NULL;
	return unlikely(!*found) ? add_cpu(scheduler, id, found) : NULL;
}

static const char *intern_name(struct scheduler *scheduler, const char *name)
{
	return intern__get(&scheduler->names, intern__add_string(&scheduler->names, name));
}

/* Only /proc has the workqueue that a kworker serves in its name. */
static void rename_task(struct scheduler *scheduler, struct sched_task *task, const struct hit *hit,
			size_t field)
{
	const struct thread *thread = hashmap__get_pointer(&hit->threads->by_tid, (u32)task->tid);
	const char *recorded = thread ? threads__comm(hit->threads, thread->comm) : "";
	AUTO_BUF struct buf text = {};

	hit__text(hit, field, &text);

	const char *name = buf__string(&text);
	bool is_worker = starts_with(name, "kworker/") && starts_with(recorded, name);

	task->comm = intern_name(scheduler, is_worker ? recorded : name);
	if (thread && task->pid < 0)
		task->pid = thread->pid;
}

/* For a task that no switch or wake-up has named. */
static void name_by_thread(struct scheduler *scheduler, struct sched_task *task,
			   const struct hit *hit)
{
	const char *name =
		threads__comm(hit->threads, threads__get(hit->threads, task->pid, task->tid)->comm);

	if (!streq(task->comm, name))
		task->comm = intern_name(scheduler, name);
}

static inline struct sched_task *find_task(struct scheduler *scheduler, s32 tid,
					   struct sched_cpu *cpu)
{
	if (cpu->current && cpu->current->tid == tid && !cpu->current->is_replaced)
		return cpu->current;
	if (!tid)
		return cpu->idle;
	return hashmap__get_pointer(&scheduler->by_tid, (u32)tid) ?: add_task(scheduler, tid);
}

/* The task that a pair of fields names. Most events repeat the name that it has. */
static ALWAYS_INLINE struct sched_task *
named_task(struct scheduler *scheduler, const struct hit *hit, size_t field, struct sched_cpu *cpu)
{
	struct sched_task *task = find_task(scheduler, (s32)hit__number(hit, field + 1), cpu);
	struct cursor comm = format_field__bytes(hit->fields[field], hit->sample.raw);
	const size_t size = sizeof(task->raw_comm);

	if (comm.left >= size ? memcmp(comm.next, task->raw_comm, size) != 0 :
				comm.left && memcmp(comm.next, task->raw_comm, comm.left) != 0) {
		memcpy(task->raw_comm, comm.next, min(comm.left, size));
		rename_task(scheduler, task, hit, field);
	}
	return task;
}

/* @tid is that of the hit's own task. */
static struct sched_task *running_task(struct scheduler *scheduler, const struct hit *hit, s32 tid,
				       struct sched_cpu *cpu)
{
	struct sched_task *task = find_task(scheduler, tid, cpu);

	if (tid == hit->sample.tid && hit->sample.pid >= 0)
		task->pid = hit->sample.pid;
	if (tid && !*task->raw_comm)
		name_by_thread(scheduler, task, hit);
	return task;
}

struct sched_task *scheduler__sampled_task(struct scheduler *scheduler, const struct hit *hit)
{
	struct sched_cpu *cpu;

	if (hit->sample.tid <= 0 || failed(find_cpu(scheduler, hit->sample.cpu, &cpu)))
		return NULL;
	return running_task(scheduler, hit, hit->sample.tid, cpu);
}

/* The bits of prev_state differ between kernels, so the event's own format names them. */
static const char *add_state(struct scheduler *scheduler, const struct hit *hit, u64 bits)
{
	AUTO_BUF struct buf text = {};

	analysis__print_field(scheduler->analysis, hit, PREV_STATE, &text);

	const char *name = intern_name(scheduler, bits ? buf__string(&text) : "R");

	hashmap__set_pointer(&scheduler->states, bits, (void *)name);
	return name;
}

static inline const char *state_name(struct scheduler *scheduler, const struct hit *hit)
{
	u64 bits = hit__number(hit, PREV_STATE);

	return hashmap__get_pointer(&scheduler->states, bits) ?: add_state(scheduler, hit, bits);
}

static inline u64 interval(const struct scheduler *scheduler, s32 cpu, u64 start, u64 end)
{
	if (!start)
		return NOT_SEEN;
	return end < start || gaps__overlap(&scheduler->analysis->session.gaps, cpu, start, end) ?
		       BROKEN :
		       end - start;
}

/* For a task that was thought to run on a CPU, and has left it unseen. */
static void lose_track(struct sched_task *task)
{
	task->wait = task->delay = task->before_migration = BROKEN;
	task->switched_out = task->ready = task->early_wakeup = 0;
}

static u64 end_run(struct scheduler *scheduler, struct sched_cpu *cpu, struct sched_task *task,
		   u64 time)
{
	u64 run = cpu->current == task ? interval(scheduler, cpu->id, cpu->since, time) :
		  cpu->since	       ? BROKEN :
					 NOT_SEEN;

	if (run == BROKEN)
		task->wait = task->delay = task->before_migration = BROKEN;
	else if (run == NOT_SEEN)
		task->wait = task->delay = task->before_migration = NOT_SEEN;
	return run;
}

static void switch_out(struct sched_task *task, s32 cpu, const char *state, u64 time)
{
	task->state = *state == 'R'				      ? TASK_READY :
		      *state == 'X' || *state == 'Z' || *state == 'x' ? TASK_DEAD :
									TASK_SLEEPING;
	task->cpu = cpu;
	task->switched_out = time;
	task->waker_cpu = -1;
	task->may_have_run = false;
	task->ready = task->state == TASK_READY ? time : 0;
	if (task->early_wakeup + EARLY_WAKEUP_NS < time)
		task->early_wakeup = 0;
}

/* The kernel traces no wake-up that a ring buffer makes. */
static bool is_recorder(const struct sched_task *task)
{
	return streq(task->comm, "kperf") || streq(task->comm, "perf");
}

static void switch_in(struct scheduler *scheduler, struct sched_cpu *cpu, struct sched_task *task,
		      u64 time)
{
	if (task->state == TASK_SLEEPING && task->early_wakeup)
		task->ready = task->switched_out;
	task->wait = interval(scheduler, task->tid ? ANY_CPU : cpu->id, task->switched_out, time);
	task->delay = task->tid ? interval(scheduler, ANY_CPU, task->ready, time) : NOT_SEEN;
	if (task->tid && task->state == TASK_SLEEPING && !task->ready)
		task->delay = is_recorder(task) ? NOT_SEEN : BROKEN;
	/* It came here by a migration that is not in the recording. */
	if (task->may_have_run || (scheduler->has_migrations && task->tid && task->cpu != cpu->id &&
				   task->cpu >= 0 && task->state == TASK_READY))
		task->wait = task->delay = BROKEN;
	task->before_migration = !interval__is_known(task->delay) ? task->delay :
				 task->migrated > task->ready	  ? task->migrated - task->ready :
								    0;
	if (task->state == TASK_RUNNING) {
		struct sched_cpu *last = scheduler->cpus.items[task->cpu];

		last->current = last->current == task ? NULL : last->current;
		lose_track(task);
	}
	task->state = TASK_RUNNING;
	task->cpu = cpu->id;
	task->early_wakeup = 0;
}

static struct error *on_switch(void *state, const struct hit *hit)
{
	struct scheduler *scheduler = state;
	struct context_switch change;

	TRY(find_cpu(scheduler, hit->sample.cpu, &change.cpu));
	change.hit = hit;
	change.time = hit->sample.time;
	change.prev = named_task(scheduler, hit, PREV, change.cpu);
	change.next = named_task(scheduler, hit, NEXT, change.cpu);
	change.prev_state = state_name(scheduler, hit);
	change.prev_priority = (s32)hit__number(hit, PREV_PRIO);
	change.run = end_run(scheduler, change.cpu, change.prev, change.time);
	if (change.prev->tid == hit->sample.tid && hit->sample.pid >= 0)
		change.prev->pid = hit->sample.pid;
	if (change.prev->state == TASK_RUNNING && change.prev->cpu != change.cpu->id &&
	    scheduler->cpus.items[change.prev->cpu]->current == change.prev)
		scheduler->cpus.items[change.prev->cpu]->current = NULL;
	switch_out(change.prev, change.cpu->id, change.prev_state, change.time);
	switch_in(scheduler, change.cpu, change.next, change.time);
	change.cpu->current = change.next;
	change.cpu->since = change.time;
	return scheduler->listener.on_switch(scheduler->context, &change);
}

static struct error *on_wakeup(void *state, const struct hit *hit)
{
	struct scheduler *scheduler = state;
	struct sched_cpu *cpu;

	TRY(find_cpu(scheduler, hit->sample.cpu, &cpu));

	struct sched_task *task = named_task(scheduler, hit, TASK, cpu);
	bool is_preempted = task->state == TASK_READY && task->waker_cpu < 0;
	/* One that is woken a second time has run and slept unseen. */
	struct wakeup wakeup = { hit, .task = task,
				 .ends_sleep = task->state != TASK_RUNNING && !is_preempted };

	if (task->state == TASK_RUNNING && task->cpu != cpu->id)
		task->early_wakeup = hit->sample.time;
	if (wakeup.ends_sleep) {
		task->state = TASK_READY;
		task->ready = hit->sample.time;
		task->waker_cpu = cpu->id;
		task->may_have_run = false;
		task->cpu =
			hit__has(hit, TARGET_CPU) ? (s32)hit__number(hit, TARGET_CPU) : task->cpu;
	}
	if (!scheduler->listener.on_wakeup)
		return NULL;
	wakeup.waker = running_task(scheduler, hit, (s32)hit__number(hit, ACTOR), cpu);
	wakeup.in_interrupt = hit__has(hit, FLAGS) && hit__number(hit, FLAGS) & INTERRUPT_FLAGS;
	return scheduler->listener.on_wakeup(scheduler->context, &wakeup);
}

/* With sched_waking, which comes first, this would be the same wake-up again. */
static struct error *on_late_wakeup(void *state, const struct hit *hit)
{
	return ((struct scheduler *)state)->has_waking ? NULL : on_wakeup(state, hit);
}

/* The tid may have had an earlier life. A new task is placed on a CPU before it is woken. */
static struct error *on_first_wakeup(void *state, const struct hit *hit)
{
	struct scheduler *scheduler = state;
	u32 tid = hit__number(hit, TASK + 1);
	struct sched_task *task = hashmap__get_pointer(&scheduler->by_tid, tid);

	if (task && task->state != TASK_UNKNOWN) {
		task->is_replaced = true;
		hashmap__remove(&scheduler->by_tid, tid);
	}
	return on_wakeup(state, hit);
}

/* Whether a ready task comes from a CPU where it could have run unseen. */
static bool may_have_run(const struct scheduler *scheduler, const struct migration *migration)
{
	const struct sched_task *task = migration->task;
	const struct sample *sample = &migration->hit->sample;
	bool is_placement =
		task->waker_cpu == sample->cpu && sample->time < task->ready + EARLY_WAKEUP_NS;

	if (task->state != TASK_READY || is_placement)
		return false;
	return (task->cpu >= 0 && task->cpu != migration->from) ||
	       (u32)migration->from >= scheduler->cpus.len ||
	       !scheduler->cpus.items[migration->from];
}

static struct error *on_migration(void *state, const struct hit *hit)
{
	struct scheduler *scheduler = state;
	struct sched_cpu *cpu;

	TRY(find_cpu(scheduler, hit->sample.cpu, &cpu));

	struct migration migration = {
		hit, running_task(scheduler, hit, (s32)hit__number(hit, ACTOR), cpu),
		named_task(scheduler, hit, TASK, cpu), (s32)hit__number(hit, ORIG_CPU),
		(s32)hit__number(hit, DEST_CPU)
	};

	migration.task->may_have_run |= may_have_run(scheduler, &migration);
	migration.task->migrated = hit->sample.time;
	if (migration.task->state != TASK_RUNNING)
		migration.task->cpu = migration.to;
	if (!scheduler->listener.on_migration)
		return NULL;
	return scheduler->listener.on_migration(scheduler->context, &migration);
}

static struct error *on_runtime(void *state, const struct hit *hit)
{
	struct scheduler *scheduler = state;
	const struct filter *filter = &scheduler->analysis->session.filter;
	struct sched_cpu *cpu;

	TRY(find_cpu(scheduler, hit->sample.cpu, &cpu));

	struct sched_task *task = find_task(scheduler, (s32)hit__number(hit, RUNTIME_PID), cpu);

	if (unlikely(!*task->comm))
		name_by_thread(scheduler, task, hit);
	/* One CPU may bring the accounts of another up to date. */
	if (filter__has_cpu(filter, task->state == TASK_RUNNING ? task->cpu : cpu->id) &&
	    filter__has_time(filter, hit->sample.time))
		task->runtime += hit__number(hit, RUNTIME);
	return NULL;
}

static struct error *on_fork(void *state, const struct hit *hit)
{
	struct scheduler *scheduler = state;
	struct task_record fork;

	if (task_record__decode(&hit->record, &fork) && fork.pid)
		hashmap__set(&scheduler->forks, (u32)fork.tid,
			     (u64)(u32)fork.pid << 32 | (u32)fork.parent_tid);
	return NULL;
}

/* clang-format off */
#define TASK_FIELDS(prefix) { prefix "comm", .type = TEXT_FIELD }, { .name = prefix "pid" }
#define WAKEUP_FIELDS { TASK_FIELDS(""), { .name = "common_pid" }, { "common_flags", .is_optional = true }, \
			{ "target_cpu", .is_optional = true } }
/* clang-format on */

void scheduler__add_handlers(struct scheduler *scheduler, struct handler *handlers)
{
	scheduler->has_waking = analysis__has_event(scheduler->analysis, "sched:sched_waking");
	scheduler->has_migrations =
		analysis__has_event(scheduler->analysis, "sched:sched_migrate_task");
	if (!analysis__has_all_cpus(scheduler->analysis))
		scheduler->analysis->caveat =
			"a wait or a delay may hold time on the others, unless "
			"its task is pinned";
	*handlers++ = (struct handler){ "sched:sched_switch", on_switch,
					.fields = { TASK_FIELDS("prev_"),
						    TASK_FIELDS("next_"),
						    { .name = "prev_state" },
						    { .name = "prev_prio" } } };
	*handlers++ = (struct handler){ "sched:sched_waking", on_wakeup, WAKEUP_FIELDS,
					.is_optional = true };
	*handlers++ = (struct handler){ "sched:sched_wakeup", on_late_wakeup, WAKEUP_FIELDS,
					.is_optional = true };
	*handlers++ = (struct handler){ "sched:sched_wakeup_new", on_first_wakeup, WAKEUP_FIELDS,
					.is_optional = true };
	*handlers++ = (struct handler){ "sched:sched_migrate_task",
					on_migration,
					{ TASK_FIELDS(""),
					  { .name = "common_pid" },
					  { .name = "orig_cpu" },
					  { .name = "dest_cpu" } },
					.is_optional = true };
	*handlers++ =
		(struct handler){ scheduler->sums_runtimes ? "sched:sched_stat_runtime" : NULL,
				  on_runtime,
				  { { .name = "pid" }, { .name = "runtime" } },
				  .is_optional = true };
	*handlers = (struct handler){ .handle = on_fork, .records = 1 << PERF_RECORD_FORK };
}

struct error *scheduler__replay(struct scheduler *scheduler)
{
	struct handler handlers[SCHEDULER_HANDLERS + 1] = {};

	scheduler__add_handlers(scheduler, handlers);
	return analysis__replay(scheduler->analysis,
				(struct consumer){ scheduler, handlers, .locates_lazily = true });
}

void scheduler__count_broken(const struct scheduler *scheduler, u64 time)
{
	const struct session *session = &scheduler->analysis->session;

	scheduler->analysis->broken_pairs +=
		session->gaps.lost || (time > session->recording.first_time + RECORDING_EDGE_NS &&
				       time + RECORDING_EDGE_NS < session->recording.last_time);
}

size_t scheduler__cpu_count(const struct scheduler *scheduler)
{
	struct cursor counts = scheduler->analysis->session.recording.features[FEATURE_CPU_COUNT];
	u32 available = cursor__u32(&counts);

	return max(min(available, SCHED_CPUS_MAX), scheduler->cpus.len);
}

void scheduler__free(struct scheduler *scheduler)
{
	vec__free(&scheduler->tasks);
	vec__free(&scheduler->cpus);
	hashmap__free(&scheduler->by_tid);
	hashmap__free(&scheduler->forks);
	hashmap__free(&scheduler->states);
	intern__free(&scheduler->names);
	arena__free(&scheduler->arena);
}

void sched_task__describe(const struct sched_task *task, struct rows *rows, const char *key)
{
	if (!rows->is_json)
		return;
	json__begin_object(&rows->json, key);
	json__string(&rows->json, "comm", task->comm);
	json__s64(&rows->json, "tid", task->tid);
	json__end_object(&rows->json);
}
