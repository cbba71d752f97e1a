// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

struct jobs {
	size_t next, count;
	void (*job)(void *context, size_t index);
	void *context;
};

static void *work(void *shared)
{
	struct jobs *jobs = shared;

	for (size_t index;
	     (index = __atomic_fetch_add(&jobs->next, 1, __ATOMIC_RELAXED)) < jobs->count;)
		jobs->job(jobs->context, index);
	return NULL;
}

void parallel__for(size_t count, size_t threads, void (*job)(void *context, size_t index),
		   void *context)
{
	AUTO_FREE pthread_t *helpers = xcalloc(threads, sizeof(*helpers));
	struct jobs jobs = { 0, count, job, context };
	size_t started = 0;
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0)
		threads = min(threads, (size_t)CPU_COUNT(&cpus));
	while (started + 1 < min(threads, count) &&
	       pthread_create(&helpers[started], NULL, work, &jobs) == 0)
		started++;
	work(&jobs);
	while (started)
		pthread_join(helpers[--started], NULL);
}
