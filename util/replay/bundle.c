// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/bundle.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cache/directory.h"
#include "cache/open.h"
#include "cache/tarball.h"
#include "data/format.h"
#include "io/file.h"
#include "io/mapping.h"
#include "io/trust.h"

/* A child removes the folder when its pipe closes, so that happens however we end. */
static struct error *start_remover(struct bundle *bundle)
{
	int ends[2];
	char none;

	if (pipe2(ends, O_CLOEXEC) || (bundle->remover_pid = fork()) < 0) {
		bundle->remover_pid = 0;
		rmdir(bundle->cache.root);
		return error__system("cannot start a process");
	}
	if (bundle->remover_pid) {
		close(ends[0]);
		bundle->remover = ends[1];
		return NULL;
	}
	setsid();
	/* Among the others may be the pipe that an earlier bundle's child waits on. */
	dup2(ends[0], STDIN_FILENO);
	closefrom(STDOUT_FILENO);
	while (read(STDIN_FILENO, &none, 1) > 0)
		continue;
	_exit(!cache_dir__remove(AT_FDCWD, bundle->cache.root));
}

struct error *bundle__open_empty(struct bundle *bundle)
{
	bundle->cache.root = xasprintf("%s/kperf-XXXXXX", file__temp_directory());
	if (!mkdtemp(bundle->cache.root))
		return error__system("cannot create a folder in %s", file__temp_directory());
	return start_remover(bundle);
}

static bool is_recording(const char *path)
{
	AUTO_FREE char *inside = xasprintf("%s/" DIRECTORY_DATA, path);
	AUTO_MAPPING struct mapping file = {};

	if (failed(mapping__open(&file, file__exists(inside) ? inside : path)))
		return false;

	struct cursor start = mapping__cursor(&file);

	return format__is_magic(cursor__u64(&start));
}

struct error *bundle__open(struct bundle *bundle, const char *path, bool force)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	struct stat st;

	/* What is unpacked will be ours, so this is the moment to ask. */
	TRY(stat(path, &st) ? NULL : trust__check_input(path, &st, force));
	TRY(bundle__open_empty(bundle));
	TRY(tarball__unpack(path, &bundle->cache));
	TRY(file__list_directory(bundle->cache.root, &arena, &names));
	vec__for_each(name, &names) {
		const char *member = arena__printf(&arena, "%s/%s", bundle->cache.root, *name);

		if (streq(*name, TARBALL_SYMBOLS))
			TRY(error__prefix(tarball__unpack(member, &bundle->cache), "in %s", path));
		else if (!bundle->recording && is_recording(member))
			bundle->recording = xstrdup(member);
	}
	if (!bundle->recording)
		return error__new(
			"%s holds no recording; 'kperf archive --all' makes an archive that does",
			path);
	return NULL;
}

void bundle__close(struct bundle *bundle)
{
	if (bundle->remover_pid) {
		close(bundle->remover);
		waitpid(bundle->remover_pid, NULL, 0);
	}
	cache__close(&bundle->cache);
	free(bundle->recording);
}
