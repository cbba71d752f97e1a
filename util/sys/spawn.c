// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"

static int start(const char *const *argv, int output, bool silent, int *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	if (silent)
		posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

	int code = posix_spawnp(pid, argv[0], &actions, &attributes, (char *const *)argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return code;
}

int spawn__shell_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

struct error *spawn__capture(const char *const *argv, bool silent, struct buf *output, int *status)
{
	int ends[2], pid, wait_status = 0;

	if (pipe2(ends, O_CLOEXEC))
		return error__system("cannot run '%s'", argv[0]);

	AUTO_CLOSE int from = ends[0];
	int code = start(argv, ends[1], silent, &pid);

	close(ends[1]);
	if ((errno = code))
		return error__system("cannot run '%s'", argv[0]);

	struct error *err = file__read_fd(from, argv[0], output);

	while (waitpid(pid, &wait_status, 0) < 0 && errno == EINTR)
		continue;
	*status = spawn__shell_status(wait_status);
	return err;
}
