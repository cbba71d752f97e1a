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

struct sched_task *scheduler__sampled_task(struct scheduler *scheduler, const struct hit *hit)
{
	struct sched_cpu *cpu;

	if (hit->sample.tid <= 0 ||
	    failed(task_table__cpu(&scheduler->table, hit->sample.cpu, &cpu)))
		return NULL;
	return task_table__running(&scheduler->table, hit, hit->sample.tid, cpu);
}

/* The bits of prev_state differ between kernels, so the event's own format names them. */
static const char *add_state(struct scheduler *scheduler, const struct hit *hit, u64 bits)
{
	AUTO_BUF struct buf text = {};

	analysis__print_field(scheduler->analysis, hit, PREV_STATE, &text);

	const char *name = task_table__intern(&scheduler->table, bits ? buf__string(&text) : "R");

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
		struct sched_cpu *last = scheduler->table.cpus.items[task->cpu];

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

	TRY(task_table__cpu(&scheduler->table, hit->sample.cpu, &change.cpu));
	change.hit = hit;
	change.time = hit->sample.time;
	change.prev = task_table__named(&scheduler->table, hit, PREV, change.cpu);
	change.next = task_table__named(&scheduler->table, hit, NEXT, change.cpu);
	change.prev_state = state_name(scheduler, hit);
	change.prev_priority = (s32)hit__number(hit, PREV_PRIO);
	change.run = end_run(scheduler, change.cpu, change.prev, change.time);
	if (change.prev->tid == hit->sample.tid && hit->sample.pid >= 0)
		change.prev->pid = hit->sample.pid;
	if (change.prev->state == TASK_RUNNING && change.prev->cpu != change.cpu->id &&
	    scheduler->table.cpus.items[change.prev->cpu]->current == change.prev)
		scheduler->table.cpus.items[change.prev->cpu]->current = NULL;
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

	TRY(task_table__cpu(&scheduler->table, hit->sample.cpu, &cpu));

	struct sched_task *task = task_table__named(&scheduler->table, hit, TASK, cpu);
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
	wakeup.waker =
		task_table__running(&scheduler->table, hit, (s32)hit__number(hit, ACTOR), cpu);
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
	struct sched_task *task = hashmap__get_pointer(&scheduler->table.by_tid, tid);

	if (task && task->state != TASK_UNKNOWN) {
		task->is_replaced = true;
		hashmap__remove(&scheduler->table.by_tid, tid);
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
	       (u32)migration->from >= scheduler->table.cpus.len ||
	       !scheduler->table.cpus.items[migration->from];
}

static struct error *on_migration(void *state, const struct hit *hit)
{
	struct scheduler *scheduler = state;
	struct sched_cpu *cpu;

	TRY(task_table__cpu(&scheduler->table, hit->sample.cpu, &cpu));

	struct migration migration = {
		hit, task_table__running(&scheduler->table, hit, (s32)hit__number(hit, ACTOR), cpu),
		task_table__named(&scheduler->table, hit, TASK, cpu),
		(s32)hit__number(hit, ORIG_CPU), (s32)hit__number(hit, DEST_CPU)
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

	TRY(task_table__cpu(&scheduler->table, hit->sample.cpu, &cpu));

	struct sched_task *task =
		task_table__find(&scheduler->table, (s32)hit__number(hit, RUNTIME_PID), cpu);

	if (unlikely(!*task->comm))
		task_table__name_by_thread(&scheduler->table, task, hit);
	/* One CPU may bring the accounts of another up to date. */
	if (filter__has_cpu(filter, task->state == TASK_RUNNING ? task->cpu : cpu->id) &&
	    filter__has_time(filter, hit->sample.time))
		task->runtime += hit__number(hit, RUNTIME);
	return NULL;
}

static struct error *on_fork(void *state, const struct hit *hit)
{
	task_table__note_fork(&((struct scheduler *)state)->table, &hit->record);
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

struct error *scheduler__require_wakeups(const struct analysis *analysis)
{
	if (analysis__has_event(analysis, "sched:sched_wakeup"))
		return NULL;
	return analysis__require(analysis, "sched:sched_waking");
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

	return max(min(available, SCHED_CPUS_MAX), scheduler->table.cpus.len);
}

void scheduler__free(struct scheduler *scheduler)
{
	task_table__free(&scheduler->table);
	hashmap__free(&scheduler->states);
}
