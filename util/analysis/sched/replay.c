// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/replay.h"

#include "analysis/sched/scheduler.h"
#include "analysis/sched/simulation.h"
#include "output/stdout.h"

struct sched_replay {
	struct scheduler scheduler;
	struct simulation simulation;
	u64_vec covered; /* by task: the time up to which it has steps, or 0 */
	u64 counts[STEP_WAKE + 1];
};

static void add_step(struct sched_replay *replay, const struct sched_task *task,
		     enum step_kind kind, u64 value)
{
	struct simulated_task *simulated = sched_task__item(task, &replay->simulation.tasks);

	simulated->comm = task->comm;
	vec__push(&simulated->steps, { kind, value });
	replay->counts[kind]++;
}

/* Gives a task a step from the end of its last one until @time. */
static void cover(struct sched_replay *replay, const struct sched_task *task, enum step_kind kind,
		  u64 time)
{
	u64 *covered = sched_task__item(task, &replay->covered);
	u64 start = *covered ?: replay->scheduler.analysis->session.recording.first_time;

	if (time > start)
		add_step(replay, task, kind, time - start);
	*covered = max(time, start);
}

/* The wait for a CPU gets no step: that is what the scheduler under test decides. */
static void skip_to(struct sched_replay *replay, const struct sched_task *task, u64 time)
{
	*sched_task__item(task, &replay->covered) = time;
}

static struct error *on_switch(void *context, const struct context_switch *change)
{
	struct sched_replay *replay = context;

	if (change->prev->tid)
		cover(replay, change->prev,
		      scheduler__accept(&replay->scheduler, change->run, change->time) ? STEP_RUN :
											 STEP_SLEEP,
		      change->time);
	if (change->next->tid && interval__is_known(change->next->delay))
		skip_to(replay, change->next, change->time);
	else if (change->next->tid)
		cover(replay, change->next, STEP_SLEEP, change->time);
	return NULL;
}

/* A wake-up from an interrupt, or from a task that is not known to run, becomes a timer. */
static struct error *on_wakeup(void *context, const struct wakeup *wakeup)
{
	struct sched_replay *replay = context;
	const struct sched_task *waker = wakeup->waker;
	u64 time = wakeup->hit->sample.time;

	if (!wakeup->ends_sleep || !wakeup->task->tid)
		return NULL;
	if (wakeup->in_interrupt || !waker->tid || waker->state != TASK_RUNNING ||
	    gaps__overlap(&replay->scheduler.analysis->session.gaps, ANY_CPU,
			  *sched_task__item(waker, &replay->covered), time)) {
		cover(replay, wakeup->task, STEP_SLEEP, time);
		return NULL;
	}
	cover(replay, waker, STEP_RUN, time);
	add_step(replay, waker, STEP_WAKE, wakeup->task->index);
	add_step(replay, wakeup->task, STEP_WAIT, 0);
	skip_to(replay, wakeup->task, time);
	return NULL;
}

static struct error *print_tasks(const struct sched_replay *replay, struct rows *rows)
{
	u64 runs = replay->counts[STEP_RUN], wakeups = replay->counts[STEP_WAKE];
	u64 sleeps = replay->counts[STEP_SLEEP] + replay->counts[STEP_WAIT];
	size_t number = 0;

	ROWS_CELL(rows, "run_events", runs, "nr_run_events:        %" PRIu64 "\n", runs);
	ROWS_CELL(rows, "sleep_events", sleeps, "nr_sleep_events:      %" PRIu64 "\n", sleeps);
	ROWS_CELL(rows, "wakeup_events", wakeups, "nr_wakeup_events:     %" PRIu64 "\n", wakeups);
	rows__begin_table(rows, "tasks");
	vec__for_each(task, &replay->simulation.tasks) {
		s32 tid =
			replay->scheduler.table.tasks.items[task - replay->simulation.tasks.items]
				->tid;

		if (!task->steps.len)
			continue;
		rows__begin_row(rows, NULL);
		ROWS_CELL(rows, "comm", task->comm, "task %6zu (%20s:", number, task->comm);
		ROWS_CELL(rows, "tid", tid, "%10d), ", tid);
		ROWS_CELL(rows, "events", task->steps.len, "nr_events: %zu", task->steps.len);
		TRY(rows__end_row(rows));
		number++;
	}
	rows__end_table(rows);
	rows__rule(rows, 0, 60);
	return NULL;
}

static struct error *run_repeats(struct sched_replay *replay, u64 repeats, struct rows *rows)
{
	struct simulation_times times, total = {};

	rows__begin_table(rows, "runs");
	for (u64 run = 1; run <= repeats; run++) {
		TRY(buf__flush(&rows->out));
		TRY(simulation__run(&replay->simulation, &times));
		total.elapsed += times.elapsed;
		total.cpu += times.cpu;
		rows__begin_row(rows, NULL);
		ROWS_CELL(rows, "elapsed_ns", times.elapsed, "#%-3" PRIu64 ": %.3f, ravg: %.2f, ",
			  run, (double)times.elapsed / 1e6,
			  (double)total.elapsed / 1e6 / (double)run);
		ROWS_CELL(rows, "cpu_ns", times.cpu, "cpu: %.2f / %.2f", (double)times.cpu / 1e6,
			  (double)total.cpu / 1e6 / (double)run);
		TRY(rows__end_row(rows));
	}
	rows__end_table(rows);
	return NULL;
}

static void sched_replay__free(struct sched_replay *replay)
{
	simulation__free(&replay->simulation);
	vec__free(&replay->covered);
	scheduler__free(&replay->scheduler);
}

struct error *sched_replay__run(struct analysis *analysis, u64 repeats)
{
	GUARD(sched_replay__free)
	struct sched_replay replay = {
		.scheduler = { analysis,
			       { on_switch, .on_wakeup = on_wakeup },
			       .context = &replay },
	};

	TRY(analysis__open(analysis));
	TRY(scheduler__replay(&replay.scheduler));
	TRY(print_tasks(&replay, &analysis->rows));
	TRY(run_repeats(&replay, repeats, &analysis->rows));
	return analysis__finish(analysis);
}
