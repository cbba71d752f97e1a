// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "io/file.h"

char *cgroup__path(const char *name)
{
	static const char *const roots[] = { "/sys/fs/cgroup/perf_event",
					     "/sys/fs/cgroup/unified" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (file__exists(roots[i]))
			return xasprintf("%s/%s", roots[i], name);
	return xasprintf("/sys/fs/cgroup/%s", name);
}

struct error *cgroup__enter(const char *name, bool whole_process)
{
	AUTO_FREE char *directory = cgroup__path(name);
	AUTO_FREE char *v1_threads = xasprintf("%s/tasks", directory);
	AUTO_FREE char *path = xasprintf("%s/%s", directory,
					 whole_process		  ? "cgroup.procs" :
					 file__exists(v1_threads) ? "tasks" :
								    "cgroup.threads");
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	/* 0 stands for the writer. */
	if (fd >= 0 && write(fd, "0", 1) == 1)
		return NULL;

	const char *hint = errno == EOPNOTSUPP && !whole_process ?
				   ". A thread can only enter a threaded cgroup below its own." :
				   "";

	return error__append(error__system("cannot enter the cgroup '%s' through %s", name, path),
			     "%s", hint);
}
