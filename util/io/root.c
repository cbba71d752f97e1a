// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/root.h"

#include <errno.h>
#include <unistd.h>

#include "io/file.h"

#define MAX_LINKS 40

struct resolution {
	struct buf path; /* from our root; the part from ->root_length on is the inner path */
	size_t root_length;
	struct buf aliases;
};

static void resolution__free(struct resolution *state)
{
	buf__free(&state->path);
	buf__free(&state->aliases);
}

/* Returns false for a name that adds no component. */
static bool add_component(struct buf *path, size_t root_length, const char *name)
{
	if (streq(name, ".."))
		while (path->len > root_length && path->data[--path->len] != '/')
			continue;
	if (!*name || streq(name, ".") || streq(name, ".."))
		return false;
	buf__printf(path, "/%s", name);
	return true;
}

/* The path so far ends in a link, and @rest, which may be NULL, is still to come. */
static void add_alias(struct resolution *state, const char *rest)
{
	AUTO_FREE char *names = xstrdup(rest ?: "");
	size_t start = state->aliases.len;

	buf__puts(&state->aliases, buf__string(&state->path) + state->root_length);
	for (char *next = names, *name; (name = strsep(&next, "/"));)
		add_component(&state->aliases, start, name);
	buf__putc(&state->aliases, '\0');
}

/* Not realpath(), which would resolve an absolute link from our own root. */
static int resolve(struct resolution *state, const char *path, bool may_be_gone)
{
	AUTO_FREE char *names = xstrdup(path);
	struct buf *done = &state->path;
	int links = 0;

	for (char *rest = names, *name; (name = strsep(&rest, "/"));) {
		size_t parent = done->len;

		if (!add_component(done, state->root_length, name))
			continue;

		AUTO_FREE char *target = file__read_link(buf__string(done));

		if (!target && errno != EINVAL &&
		    !(may_be_gone && (errno == ENOENT || errno == ENOTDIR)))
			return errno;
		if (!target)
			continue;
		if (++links > MAX_LINKS)
			return ELOOP;
		add_alias(state, rest);
		done->len = *target == '/' ? state->root_length : parent;
		rest = xasprintf("%s/%s", target, rest ?: "");
		free(names);
		names = rest;
	}
	return 0;
}

int root__locate(const char *root, const char *path, bool may_be_gone, struct located_file *file)
{
	GUARD(resolution__free) struct resolution state = {};

	buf__puts(&state.path, root ?: "");
	while (state.path.len && state.path.data[state.path.len - 1] == '/')
		state.path.len--;
	state.root_length = state.path.len;

	int code = resolve(&state, path, may_be_gone);

	if (code)
		return code;
	buf__puts(&state.path, state.path.len == state.root_length ? "/" : "");
	file->inner = xstrdup(buf__string(&state.path) + state.root_length);
	file->outer = buf__detach(&state.path);
	buf__add(&file->aliases, state.aliases.data, state.aliases.len);
	return 0;
}

char *root__resolve(const char *root, const char *path)
{
	AUTO_LOCATED struct located_file file = {};

	if (!root)
		return xstrdup(path);
	return root__locate(root, path, true, &file) ? NULL : take(file.outer);
}

const char *root__inner_path(const char *root, const char *outer)
{
	const char *rest;

	if (skip_prefix(outer, root, &rest) && *rest == '/')
		return rest;
	for (const char *end = outer + (*outer != '/');; end++) {
		end = strchrnul(end, '/');

		AUTO_FREE char *prefix = xstrndup(outer, max(end - outer, 1));

		if (file__is_same(prefix, root))
			return *end ? end : "/";
		if (!*end)
			return NULL;
	}
}

struct error *root__check(const char *root)
{
	struct stat st;

	return root && (stat(root, &st) || !S_ISDIR(st.st_mode)) ?
		       error__new("--symfs: '%s' is not a folder", root) :
		       NULL;
}

char *root__typed_path(const char *root, const char *typed)
{
	AUTO_FREE char *dir = *typed == '/' ? NULL : getcwd(NULL, 0);
	AUTO_FREE char *whole = dir ? xasprintf("%s/%s", dir, typed) : xstrdup(typed);
	const char *inner = root__inner_path(root, whole);
	AUTO_LOCATED struct located_file file = {};

	if (inner)
		return xstrdup(inner);
	if (*typed == '/' || (dir && !root__locate(root, whole, false, &file)))
		return take(whole);
	return xasprintf("/%s", typed);
}

void located_file__free(struct located_file *file)
{
	free(file->inner);
	free(file->outer);
	buf__free(&file->aliases);
}
