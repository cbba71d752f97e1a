// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/unpacked-archive.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cache/directory.h"
#include "cache/open.h"
#include "data/format.h"
#include "io/descriptors.h"
#include "io/file.h"
#include "io/trust.h"
#include "reader/input.h"
#include "reader/tarball-reader.h"

/* A child removes the directory when its pipe closes, so that happens however we end. */
static struct error *start_remover(struct unpacked_archive *archive)
{
	int ends[2];
	char none;

	if (pipe2(ends, O_CLOEXEC) || (archive->remover_pid = fork()) < 0) {
		archive->remover_pid = 0;
		rmdir(archive->cache.root);
		return error__system("cannot start a process");
	}
	if (archive->remover_pid) {
		close(ends[0]);
		archive->remover = ends[1];
		return NULL;
	}
	setsid();
	/*
	 * Close the other descriptors: one may be the pipe that an earlier archive's child waits
	 * on.
	 */
	dup2(ends[0], STDIN_FILENO);
	descriptors__close_from(STDOUT_FILENO);
	while (read(STDIN_FILENO, &none, 1) > 0)
		continue;
	_exit(!cache_dir__remove(AT_FDCWD, archive->cache.root));
}

struct error *unpacked_archive__open_empty(struct unpacked_archive *archive)
{
	archive->cache.root = xasprintf("%s/kperf-XXXXXX", file__temp_directory());
	if (!mkdtemp(archive->cache.root))
		return error__system("cannot create a folder in %s", file__temp_directory());
	return start_remover(archive);
}

static bool is_recording(const char *path)
{
	AUTO_FREE char *inside = xasprintf("%s/" DIRECTORY_DATA, path);

	return input__kind(file__exists(inside) ? inside : path) == INPUT_RECORDING;
}

struct error *unpacked_archive__open(struct unpacked_archive *archive, const char *path, bool force,
				     struct progress *progress)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	struct stat st;

	/* The unpacked files will belong to us, so the owner must be checked on the archive. */
	TRY(stat(path, &st) ? NULL : trust__check_input(path, &st, force));
	TRY(unpacked_archive__open_empty(archive));
	TRY(tarball__unpack(path, path, &archive->cache, progress));
	TRY(file__list_directory(archive->cache.root, &arena, &names));
	vec__for_each(name, &names) {
		const char *member = arena__printf(&arena, "%s/%s", archive->cache.root, *name);

		if (!archive->skips_binaries &&
		    (streq(*name, TARBALL_SYMBOLS) || streq(*name, TARBALL_PLAIN_SYMBOLS)))
			TRY(error__prefix(tarball__unpack(member, *name, &archive->cache, progress),
					  "in %s", path));
		else if (!archive->recording && is_recording(member))
			archive->recording = xstrdup(member);
	}
	return NULL;
}

void unpacked_archive__close(struct unpacked_archive *archive)
{
	if (archive->remover_pid) {
		close(archive->remover);
		waitpid(archive->remover_pid, NULL, 0);
	}
	cache__close(&archive->cache);
	free(archive->recording);
}
