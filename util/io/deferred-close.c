// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/deferred-close.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/pool.h"
#include "io/descriptors.h"

#define MAX_CHILDREN 8
#define THREADS_PER_CHILD 8
#define MAX_DESCRIPTORS (1 << 17)
#define SPARE_DESCRIPTORS 512

size_t deferred_close__capacity(const struct deferred_close *deferred)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = min(limit.rlim_max, MAX_DESCRIPTORS);
	if (deferred->children == MAX_CHILDREN || limit.rlim_cur <= SPARE_DESCRIPTORS ||
	    setrlimit(RLIMIT_NOFILE, &limit))
		return 0;

	/* Once there are threads, each doubling of the table waits for an RCU grace period. */
	AUTO_CLOSE int highest = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, (int)limit.rlim_cur - 1);

	return limit.rlim_cur - SPARE_DESCRIPTORS;
}

static int compare_fds(const void *a, const void *b)
{
	return compare(*(const int *)a, *(const int *)b);
}

static void close_one(void *fd)
{
	guard__close(fd);
}

/* It keeps no lock or pipe of its parent in use. */
static _Noreturn void run_child(int start, int_vec *fds)
{
	struct pool pool = { .max_threads = THREADS_PER_CHILD };
	int next = 0;
	char none;

	vec__push(fds, start);
	vec__sort(fds, compare_fds);
	vec__for_each(kept, fds)
		for (; next <= *kept; next++)
			if (next != *kept)
				close(next);
	descriptors__close_from(next);
	while (read(start, &none, 1) > 0)
		continue;
	vec__for_each(fd, fds)
		pool__add(&pool, close_one, fd);
	pool__close(&pool);
	_exit(0);
}

void deferred_close__hand_over(struct deferred_close *deferred, int_vec *fds)
{
	if (fds->len && (deferred->children || pipe2(deferred->start, O_CLOEXEC) == 0)) {
		deferred->children++;
		if (fork() == 0)
			run_child(deferred->start[0], fds);
	}
	vec__for_each(fd, fds)
		guard__close(fd);
	fds->len = 0;
}

void deferred_close__start(struct deferred_close *deferred)
{
	if (!deferred->children)
		return;
	close(deferred->start[0]);
	close(deferred->start[1]);
}
