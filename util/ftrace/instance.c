// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/instance.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ftrace/settings.h"
#include "io/descriptors.h"
#include "io/file.h"
#include "io/log.h"
#include "sys/child.h"
#include "sys/run-name.h"

/* Not "kperf", so that it survives a kill by name. */
#define GUARDIAN_NAME "ftrace-guardian"
#define RETRY_US 20000
#define OWN_RETRIES 50
#define GUARDIAN_RETRIES 3000

/* A run in another pid namespace looks dead, but the kernel keeps an instance that is open. */
static void remove_left_over(const struct tracefs *root)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	const char *dir = arena__printf(&arena, "%s/instances", root->root);

	log__warn_error(top_level__restore_left_over(root));
	error__free(file__list_directory(dir, &arena, &names));
	vec__for_each(name, &names)
		if (run_name__is_left_over(*name) &&
		    rmdir(arena__printf(&arena, "%s/%s", dir, *name)) == 0)
			log__debug("Removed the instance %s, which a killed run left behind",
				   *name);
}

/* The kernel refuses while a file in it is open. Its tracer is then at least switched off. */
static struct error *remove_own(const struct ftrace_instance *instance, int retries)
{
	for (int attempt = 0; rmdir(instance->path) && errno != ENOENT; attempt++) {
		if (errno != EBUSY || attempt == retries)
			return error__system("cannot remove the instance %s", instance->path);
		if (!attempt)
			error__free(ftrace_setting__write(&instance->own, "tracing_on", "0"));
		error__free(ftrace_setting__write(&instance->own, "current_tracer", "nop"));
		usleep(RETRY_US);
	}
	return NULL;
}

static bool is_running(int pid)
{
	AUTO_FREE char *name = run_name__of(pid);

	return name;
}

/* It leaves our session and holds none of our descriptors, so nobody waits for it or hangs it up.
 */
static _Noreturn void guard(const struct ftrace_instance *instance, int channel, int owner)
{
	char byte;

	setsid();
	prctl(PR_SET_NAME, GUARDIAN_NAME);
	log__set_level(0, true);
	dup2(channel, STDIN_FILENO);
	descriptors__close_from(STDIN_FILENO + 1);
	while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
		continue;
	/* The owner's other descriptors may be closed later than this one. */
	for (int attempt = 0; attempt < GUARDIAN_RETRIES && is_running(owner); attempt++)
		usleep(RETRY_US);
	error__free(top_level__restore_left_over(&instance->root));
	error__free(remove_own(instance, GUARDIAN_RETRIES));
	_exit(0);
}

static struct error *start_guardian(struct ftrace_instance *instance)
{
	int ends[2], owner = getpid();

	if (pipe2(ends, O_CLOEXEC))
		return error__system("cannot create a pipe");

	AUTO_CLOSE int theirs = ends[0], ours = ends[1];
	int pid = fork();

	if (pid < 0)
		return error__system("cannot start the process that cleans up after a kill");
	if (!pid)
		guard(instance, theirs, owner);
	instance->guardian = pid;
	instance->channel = take_fd(&ours);
	return NULL;
}

struct error *ftrace_instance__create(struct ftrace_instance *instance)
{
	AUTO_FREE char *name = run_name__of(getpid());

	if (!name)
		return error__new("ftrace needs /proc, which is not mounted");
	TRY(tracefs__open(&instance->root));
	remove_left_over(&instance->root);
	instance->own.root = instance->path =
		xasprintf("%s/instances/%s", instance->root.root, name);
	TRY(start_guardian(instance));
	if (mkdir(instance->path, 0700) == 0)
		return ftrace_setting__write(&instance->own, "tracing_on", "0");

	struct error *err = error__system("cannot create the instance %s", instance->path);

	free(take(instance->path));
	return error__append(err, "%s", geteuid() ? ". Run as root." : "");
}

struct error *ftrace_instance__remove(struct ftrace_instance *instance)
{
	struct error *of_top = top_level__restore(&instance->top, &instance->root);
	struct error *of_own = instance->path ? remove_own(instance, OWN_RETRIES) : NULL;

	free(take(instance->path));
	/* Its pid is ours until it is reaped, which the wait for the workload may have done. */
	if (instance->guardian) {
		siginfo_t info;

		if (waitid(P_PID, instance->guardian, &info, WEXITED | WNOHANG | WNOWAIT) == 0) {
			kill(instance->guardian, SIGKILL);
			child__wait(instance->guardian);
		}
		close(instance->channel);
		instance->guardian = 0;
	}
	if (of_top)
		log__error(of_own);
	return of_top ?: of_own;
}
