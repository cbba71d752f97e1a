// SPDX-License-Identifier: GPL-2.0-or-later
#include "synthesize/containers.h"

#include <limits.h>
#include <sys/stat.h>

#include "sys/cgroup.h"

/* A namespace that the kernel lacks, or that we may not see, is all zeroes. */
void containers__synthesize_namespaces(const struct record_maker *maker, int pid, int tid)
{
	static const char *const names[] = {
		[NET_NS_INDEX] = "net",	      [UTS_NS_INDEX] = "uts",	[IPC_NS_INDEX] = "ipc",
		[PID_NS_INDEX] = "pid",	      [USER_NS_INDEX] = "user", [MNT_NS_INDEX] = "mnt",
		[CGROUP_NS_INDEX] = "cgroup",
	};
	size_t start = record__start(maker->out, PERF_RECORD_NAMESPACES, 0);

	buf__u32(maker->out, pid);
	buf__u32(maker->out, tid);
	buf__u64(maker->out, ARRAY_SIZE(names));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO_FREE char *path = xasprintf("/proc/%d/task/%d/ns/%s", pid, tid, names[i]);
		struct stat st = {};

		stat(path, &st);
		buf__u64(maker->out, st.st_dev);
		buf__u64(maker->out, st.st_ino);
	}
	record_maker__finish(maker, start, 0, 0);
}

void containers__synthesize_cgroups(const struct record_maker *maker)
{
	GUARD(cgroup_names__free) struct cgroup_names names = {};

	cgroup_names__read(&names);
	hashmap__for_each(entry, &names.by_id) {
		size_t start = record__start(maker->out, PERF_RECORD_CGROUP, 0);

		buf__u64(maker->out, entry->key);
		buf__add(maker->out, entry->pointer, strnlen(entry->pointer, PATH_MAX - 1));
		buf__putc(maker->out, '\0');
		record_maker__finish(maker, start, 0, 0);
	}
}
