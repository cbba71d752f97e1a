// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/namespace.h"

#include <errno.h>
#include <unistd.h>

#include "io/file.h"
#include "sys/procfs.h"

#define FIRST_PID_NAMESPACE_INODE 0xEFFFFFFC

static struct error *locate_in_process(int pid, const char *path, bool may_be_gone,
				       struct located_file *file)
{
	int thread = procfs__live_thread(pid);
	AUTO_FREE char *cwd_link = xasprintf("/proc/%d/cwd", thread);
	AUTO_FREE char *root_link = xasprintf("/proc/%d/root", thread);
	AUTO_FREE char *dir = *path == '/' ? NULL : file__read_link(cwd_link);
	AUTO_FREE char *root = file__read_link(root_link);
	const char *inside = dir ?: "";

	if (!root && errno == ENOENT)
		return error__new("there is no process %d", pid);
	if (!root)
		return error__append(error__system("cannot look at the files of process %d", pid),
				     ". Run as root.");
	if (!streq(root, "/"))
		skip_prefix(inside, root, &inside);

	AUTO_FREE char *whole = xasprintf("%s/%s", inside, path);

	errno = root__locate(root_link, whole, may_be_gone, file);
	return errno ? error__system("cannot open %s as process %d sees it", path, pid) : NULL;
}

struct error *namespace__locate(int pid, const char *path, bool may_be_gone,
				struct located_file *file)
{
	if (pid)
		return locate_in_process(pid, path, may_be_gone, file);

	/* Unlike getcwd(), this keeps the links that the shell came through. */
	AUTO_FREE char *dir = *path == '/' ? xstrdup("") : get_current_dir_name();

	if (!dir)
		return error__system("cannot resolve %s", path);

	AUTO_FREE char *whole = xasprintf("%s/%s", dir, path);

	errno = root__locate(NULL, whole, may_be_gone, file);
	return errno ? error__system("cannot open %s", path) : NULL;
}

bool namespace__has_first_pids(void)
{
	struct stat st;

	return stat("/proc/self/ns/pid", &st) || st.st_ino == FIRST_PID_NAMESPACE_INODE;
}

u64 namespace__monotonic_offset(void)
{
	AUTO_FREE char *text = file__read_text("/proc/self/timens_offsets");
	char *rest = text ? strchr(text, ' ') : NULL;
	u64 seconds = rest ? strtoll(rest, &rest, 10) : 0;

	return seconds * 1000000000 + (rest ? strtoull(rest, NULL, 10) : 0);
}
