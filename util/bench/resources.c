// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/resources.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "io/file.h"

/* A locked stack is resident as a whole, and the default is 8 MiB. */
#define LOCKED_STACK_SIZE (256 << 10)

/* The soft limit, as ulimit shows it. The caller frees it. */
static char *limit_text(int resource, u64 unit)
{
	struct rlimit limit = {};

	getrlimit(resource, &limit);
	return limit.rlim_cur == RLIM_INFINITY ? xstrdup("unlimited") :
						 xasprintf("%" PRIu64, (u64)limit.rlim_cur / unit);
}

void resources__raise_descriptor_limit(void)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

struct error *resources__check_memory(u64 bytes)
{
	AUTO_FREE char *meminfo = file__read_text("/proc/meminfo");
	const char *line = meminfo ? strstr(meminfo, "MemAvailable:") : NULL;
	u64 available = line ? strtoull(strchr(line, ':') + 1, NULL, 10) * 1024 : UINT64_MAX;
	AUTO_BUF struct buf text = {};

	if (bytes <= available)
		return NULL;
	buf__size(&text, bytes);
	buf__puts(&text, " of memory, and only ");
	buf__size(&text, available);
	return error__new("the benchmark needs %s is available", buf__string(&text));
}

struct error *resources__lock_memory(void)
{
	AUTO_FREE char *limit = limit_text(RLIMIT_MEMLOCK, 1024);
	pthread_attr_t defaults;

	pthread_attr_init(&defaults);
	pthread_attr_setstacksize(&defaults, LOCKED_STACK_SIZE);
	pthread_setattr_default_np(&defaults);
	pthread_attr_destroy(&defaults);
	if (mlockall(MCL_CURRENT | MCL_FUTURE) == 0)
		return NULL;
	return error__append(error__system("cannot lock the memory"),
			     ". Run as root, or raise ulimit -l, which is %s.", limit);
}

struct error *resources__error(const char *action)
{
	int code = errno;
	struct error *err = error__system("cannot %s", action);
	AUTO_FREE char *files = limit_text(RLIMIT_NOFILE, 1), *tasks = limit_text(RLIMIT_NPROC, 1);
	AUTO_FREE char *memory = limit_text(RLIMIT_AS, 1024);

	switch (code) {
	case EMFILE:
		return error__append(err, ". Raise ulimit -n (RLIMIT_NOFILE), which is %s.", files);
	case ENFILE:
		return error__append(err, ". Raise fs.file-max or fs.pipe-user-pages-hard.");
	case ENOSPC:
		return error__append(err, ". Raise fs.epoll.max_user_watches.");
	case ENOMEM:
		return error__append(err, ". Free some memory, or raise ulimit -v, which is %s.",
				     memory);
	case EAGAIN:
		return error__append(
			err,
			". Tasks are limited by ulimit -u, which is %s, by the cgroup's pids.max and by "
			"kernel.threads-max; their stacks by ulimit -v, which is %s.",
			tasks, memory);
	default:
		return err;
	}
}
