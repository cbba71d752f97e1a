// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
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

bool cgroup__is_unified(void)
{
	AUTO_FREE char *root = cgroup__path("");
	struct statfs fs;

	return statfs(root, &fs) == 0 && fs.f_type == CGROUP2_SUPER_MAGIC;
}

/* A cgroup's id is the inode of its directory. */
void cgroup_names__read(struct cgroup_names *names)
{
	AUTO_FREE char *root = cgroup__path(".");
	FTS *walk =
		fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	struct stat st;

	for (const FTSENT *entry; walk && (entry = fts_read(walk));)
		if (entry->fts_info == FTS_D && stat(entry->fts_path, &st) == 0 &&
		    !hashmap__get(&names->by_id, st.st_ino))
			hashmap__set_pointer(&names->by_id, st.st_ino,
					     arena__strdup(&names->arena,
							   entry->fts_level ?
								   entry->fts_path + strlen(root) :
								   "/"));
	if (walk)
		fts_close(walk);
}

const char *cgroup_names__find(struct cgroup_names *names, u64 id)
{
	if (!hashmap__get(&names->by_id, id))
		cgroup_names__read(names);
	if (!hashmap__get(&names->by_id, id))
		hashmap__set_pointer(&names->by_id, id,
				     arena__printf(&names->arena, "#%" PRIu64, id));
	return hashmap__get_pointer(&names->by_id, id);
}

void cgroup_names__list(struct cgroup_names *names, string_vec *all)
{
	cgroup_names__read(names);
	hashmap__for_each(entry, &names->by_id)
		vec__push(all, entry->pointer);
	vec__sort(all, text__compare_pointers);
}

void cgroup_names__free(struct cgroup_names *names)
{
	hashmap__free(&names->by_id);
	arena__free(&names->arena);
}
