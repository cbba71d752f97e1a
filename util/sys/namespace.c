// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/namespace.h"

#include <errno.h>

#include <unistd.h>

#include "io/file.h"
#include "sys/procfs.h"

#define MAX_LINKS 40

struct resolution {
	struct buf path; /* from our root; the part from ->root_length on is the other's view */
	size_t root_length;
	int links;
	bool may_be_gone;
};

/* Not realpath(): an absolute symbolic link in a container would be resolved from our own root. */
static int resolve(struct resolution *state, const char *path)
{
	AUTO_FREE char *names = xstrdup(path);
	struct buf *done = &state->path;

	if (*path == '/')
		done->len = state->root_length;
	for (char *rest = names, *name; (name = strsep(&rest, "/"));) {
		size_t parent = done->len;

		if (streq(name, ".."))
			while (done->len > state->root_length && done->data[--done->len] != '/')
				continue;
		if (!*name || streq(name, ".") || streq(name, ".."))
			continue;
		buf__printf(done, "/%s", name);

		AUTO_FREE char *target = file__read_link(buf__string(done));

		if (!target && errno != EINVAL &&
		    !(state->may_be_gone && (errno == ENOENT || errno == ENOTDIR)))
			return errno;
		if (!target)
			continue;
		done->len = parent;

		int code = ++state->links > MAX_LINKS ? ELOOP : resolve(state, target);

		if (code)
			return code;
	}
	return 0;
}

static struct error *enter(struct resolution *state, int pid, const char *path)
{
	AUTO_FREE char *link = pid ? xasprintf("/proc/%d/cwd", pid) : NULL;
	AUTO_FREE char *dir = *path == '/' ? NULL : pid ? file__read_link(link) : getcwd(NULL, 0);
	const char *inside = dir ?: "";

	if (*path != '/' && !dir && !pid)
		return error__system("cannot resolve %s", path);
	if (pid) {
		buf__printf(&state->path, "/proc/%d/root", pid);

		AUTO_FREE char *root = file__read_link(buf__string(&state->path));

		if (!root && errno == ENOENT)
			return error__new("there is no process %d", pid);
		if (!root)
			return error__append(
				error__system("cannot look at the files of process %d", pid),
				". Run as root.");
		if (!streq(root, "/"))
			skip_prefix(inside, root, &inside);
	}
	state->root_length = state->path.len;
	buf__puts(&state->path, streq(inside, "/") ? "" : inside);
	return NULL;
}

struct error *namespace__locate(int pid, const char *path, bool may_be_gone,
				struct located_file *file)
{
	struct resolution state = { .may_be_gone = may_be_gone };
	struct error *err = enter(&state, pid ? procfs__live_thread(pid) : 0, path);

	if (!err && (errno = resolve(&state, path)))
		err = pid ? error__system("cannot open %s as process %d sees it", path, pid) :
			    error__system("cannot open %s", path);
	if (!err) {
		buf__puts(&state.path, state.path.len == state.root_length ? "/" : "");
		file->inner = xstrdup(buf__string(&state.path) + state.root_length);
		file->outer = buf__detach(&state.path);
	}
	buf__free(&state.path);
	return err;
}

void located_file__free(struct located_file *file)
{
	free(file->inner);
	free(file->outer);
}
