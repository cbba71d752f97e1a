// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/drain-thread.h"

#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "io/log.h"
#include "sys/cpus.h"

/* With this many bytes queued, the consumer's priority is raised. */
#define BOOST_THRESHOLD (2 << 20)
#define LOWEST_NICE (-20)
#define FIFO_PRIORITY 1
#define MEMORY_SHARE 16

struct drain_thread {
	struct drain *drain;
	int_vec rings; /* indexes */
	struct event_thread thread;
	struct event_handler *on_records;
	pthread_mutex_t lock; /* protects its ring buffers and the members below */
	pthread_cond_t has_room;
	struct buf records;
	int consumer_tid; /* gets LOWEST_NICE if it falls behind; or 0 */
	bool is_stopping;
};

/* With this many bytes queued, draining pauses and the kernel counts the records that are lost. */
static u64 max_queued(void)
{
	return max((u64)sysconf(_SC_PHYS_PAGES) * getpagesize() / MEMORY_SHARE, 512 << 20);
}

static void copy_records(struct drain_thread *thread)
{
	struct drain *drain = thread->drain;
	bool has_moved = false;

	vec__for_each(index, &thread->rings) {
		const struct cpu_ring *ring = &drain->rings->set.all.items[*index];

		if (ring__is_empty(&ring->ring))
			continue;

		const struct cpu_group *group = cpu_groups__find(&drain->nearby, ring->cpu);

		has_moved |= group && cpus__bind(pthread_self(), &group->affinity);
		rings__drain_one(drain->rings, *index, &thread->records);
	}
	if (has_moved)
		cpus__bind(pthread_self(), &drain->allowed);
}

/* The ring buffer of a thread that has ended would end every poll. */
static void stop_polling_ended(struct event_handler *handler)
{
	vec__for_each(fd, &handler->fds) {
		struct pollfd ring = { *fd, POLLIN, 0 };

		if (poll(&ring, 1, 0) > 0 && ring.revents & POLLHUP)
			*fd = -1;
	}
}

static struct error *drain_rings(void *context)
{
	struct drain_thread *thread = context;

	if (thread->on_records->revents & POLLHUP)
		stop_polling_ended(thread->on_records);
	pthread_mutex_lock(&thread->lock);
	while (thread->records.len >= thread->drain->max_queued && !thread->is_stopping)
		pthread_cond_wait(&thread->has_room, &thread->lock);

	bool was_empty = !thread->records.len;

	copy_records(thread);
	if (was_empty && thread->records.len)
		eventfd_write(thread->drain->ready, 1);
	if (thread->consumer_tid && thread->records.len >= BOOST_THRESHOLD) {
		setpriority(PRIO_PROCESS, thread->consumer_tid, LOWEST_NICE);
		thread->consumer_tid = 0;
	}
	pthread_mutex_unlock(&thread->lock);
	return NULL;
}

/* It takes the ring buffers of @group, which is NULL for those of no group. There may be none. */
static struct error *start_thread(struct drain *drain, const cpu_group_vec *groups,
				  const struct cpu_group *group, int priority, bool is_urgent)
{
	const struct ring_set *set = &drain->rings->set;
	struct drain_thread *thread = *vec__push(&drain->threads, xcalloc(1, sizeof(*thread)));
	AUTO_VEC int_vec fds = {};
	pthread_mutexattr_t attr;

	*thread = (struct drain_thread){ drain, .has_room = PTHREAD_COND_INITIALIZER,
					 .consumer_tid = is_urgent ? gettid() : 0 };
	/* On a busy machine, the consumer may be preempted while it holds the lock. */
	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	if (pthread_mutex_init(&thread->lock, &attr))
		pthread_mutex_init(&thread->lock, NULL);
	for (size_t i = 0; i < set->all.len; i++) {
		if (cpu_groups__find(groups, set->all.items[i].cpu) != group)
			continue;
		vec__push(&thread->rings, (int)i);
		vec__push(&fds, set->fds.items[i]);
	}
	if (!fds.len)
		return NULL;
	thread->on_records = event_loop__add_fds(&thread->thread.loop, &fds, drain_rings, thread);
	if (!event_thread__start(&thread->thread, priority ?: is_urgent ? FIFO_PRIORITY : 0))
		return error__system("cannot start a thread to drain the ring buffers");
	/* A layout of the whole machine may have CPUs that our cpuset lacks. */
	if (group && !cpus__bind(thread->thread.pool.threads.items[0], &group->affinity))
		log__warn("the thread that drains CPU %d may not run on the CPUs meant for it",
			  group->members.items[0]);
	return NULL;
}

/* The threads that are started later, such as the cache writer, do not inherit it. */
static struct error *set_priority(u64 priority)
{
	if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK,
			       &(struct sched_param){ (int)priority }))
		return error__system("cannot run at the real-time priority %" PRIu64, priority);
	return NULL;
}

static struct error *read_options(const struct drain_options *options, const struct target *target,
				  cpu_group_vec *groups)
{
	if (options->priority > (u64)sched_get_priority_max(SCHED_FIFO))
		return error__usage("-r takes a priority from 1 to %d",
				    sched_get_priority_max(SCHED_FIFO));
	if (!options->threads)
		return NULL;
	return error__prefix(cpu_groups__parse(groups, options->threads, &target->online),
			     "--threads");
}

struct error *drain_options__check(const struct drain_options *options, const struct target *target)
{
	GUARD(cpu_groups__free) cpu_group_vec groups = {};

	return read_options(options, target, &groups);
}

struct error *drain__start(struct drain *drain, struct rings *rings, const struct target *target,
			   const struct drain_options *options, bool is_urgent)
{
	GUARD(cpu_groups__free) cpu_group_vec groups = {};
	int ready = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), priority = (int)options->priority;

	if (ready < 0)
		return error__system("cannot start a thread to drain the ring buffers");
	*drain = (struct drain){ rings, .ready = ready };
	TRY(read_options(options, target, &groups));
	TRY(options->priority ? set_priority(options->priority) : NULL);
	if (options->affinity) {
		cpus__allowed(&drain->allowed);
		TRY(cpu_groups__parse(&drain->nearby,
				      options->affinity == AFFINITY_CPU ? "cpu" : "numa",
				      &target->online));
	}
	drain->max_queued = max_queued() / max(groups.len, 1);
	vec__for_each(group, &groups)
		TRY(start_thread(drain, &groups, group, priority, is_urgent));
	return start_thread(drain, &groups, NULL, priority, is_urgent);
}

static void take_records(struct drain_thread *thread, struct buf *batch)
{
	struct buf spare = *batch;

	pthread_mutex_lock(&thread->lock);
	copy_records(thread);
	if (batch->len) {
		buf__add(batch, thread->records.data, thread->records.len);
	} else {
		*batch = thread->records;
		thread->records = spare;
	}
	thread->records.len = 0;
	pthread_cond_signal(&thread->has_room);
	pthread_mutex_unlock(&thread->lock);
}

void drain__take(struct drain *drain, struct buf *batch)
{
	eventfd_t count;

	eventfd_read(drain->ready, &count);
	batch->len = 0;
	vec__for_each(thread, &drain->threads)
		take_records(*thread, batch);
}

static void stop_thread(struct drain_thread *thread)
{
	pthread_mutex_lock(&thread->lock);
	thread->is_stopping = true;
	pthread_cond_signal(&thread->has_room);
	pthread_mutex_unlock(&thread->lock);
	event_thread__stop(&thread->thread);
	buf__free(&thread->records);
	vec__free(&thread->rings);
	free(thread);
}

void drain__stop(struct drain *drain)
{
	if (!drain->rings)
		return;
	vec__for_each(thread, &drain->threads)
		stop_thread(*thread);
	vec__free(&drain->threads);
	cpu_groups__free(&drain->nearby);
	vec__free(&drain->allowed);
	close(drain->ready);
	drain->rings = NULL;
}
