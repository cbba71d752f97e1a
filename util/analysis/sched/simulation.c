// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/simulation.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/pool.h"

static void sleep_for(u64 length)
{
	struct timespec left = { (time_t)(length / 1000000000), (long)(length % 1000000000) };

	TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

/* What a step costs counts towards the next run, as it did in the recorded task. */
static void take_steps(struct simulated_task *task)
{
	u64 start = clock__read(CLOCK_THREAD_CPUTIME_ID), due = start;

	vec__for_each(step, &task->steps) {
		if (step->kind == STEP_RUN)
			for (due += step->value; clock__read(CLOCK_THREAD_CPUTIME_ID) < due;)
				;
		else if (step->kind == STEP_SLEEP)
			sleep_for(step->value);
		else if (step->kind == STEP_WAIT)
			TEMP_FAILURE_RETRY(sem_wait(&task->wakeups));
		else
			sem_post(&task->simulation->tasks.items[step->value].wakeups);
	}
	task->cpu_time = clock__read(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void run_task(void *context)
{
	struct simulated_task *task = context;

	prctl(PR_SET_NAME, task->comm);
	prctl(PR_SET_TIMERSLACK, 1);
	sem_post(&task->simulation->arrivals);
	TEMP_FAILURE_RETRY(sem_wait(&task->simulation->start));
	if (!task->simulation->is_cancelled)
		take_steps(task);
}

/* Tasks wait for each other, so each needs a thread of its own. */
static struct error *start_threads(struct simulation *simulation, struct pool *pool)
{
	vec__for_each(task, &simulation->tasks) {
		size_t before = pool->threads.len;

		task->simulation = simulation;
		sem_init(&task->wakeups, 0, 0);
		if (!task->steps.len)
			continue;
		if (!pool__try_add(pool, run_task, task) || pool->threads.len == before)
			return error__append(
				error__system("cannot start more than %zu threads", before),
				". Each recorded task needs one: raise ulimit -u, or record less.");
		TEMP_FAILURE_RETRY(sem_wait(&simulation->arrivals));
	}
	return NULL;
}

struct error *simulation__run(struct simulation *simulation, struct simulation_times *times)
{
	AUTO_POOL struct pool pool = { .max_threads = simulation->tasks.len };

	sem_init(&simulation->arrivals, 0, 0);
	sem_init(&simulation->start, 0, 0);

	struct error *err = start_threads(simulation, &pool);
	u64 start = clock__now();

	simulation->is_cancelled = err;
	for (size_t i = 0; i < simulation->tasks.len; i++)
		sem_post(&simulation->start);
	pool__wait(&pool);
	*times = (struct simulation_times){ .elapsed = clock__now() - start };
	vec__for_each(task, &simulation->tasks)
		times->cpu += task->cpu_time;
	return err;
}

void simulation__free(struct simulation *simulation)
{
	vec__for_each(task, &simulation->tasks)
		vec__free(&task->steps);
	vec__free(&simulation->tasks);
}
