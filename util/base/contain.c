// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/contain.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define JOB_MICROSECONDS 200000 /* of CPU time */
#define MAX_DEATHS 8
#define MAX_CHILDREN 1024

static const int faults[] = { SIGSEGV, SIGFPE };

struct rehearsal {
	size_t next;
	bool gave_up; /* as against died */
};

static _Noreturn void rehearse(volatile struct rehearsal *shared, size_t count,
			       bool (*job)(void *context, size_t index), void *context,
			       const bool *passed)
{
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_DUMPABLE, 0);
	close(STDERR_FILENO);
	for (; shared->next < count; shared->next++) {
		setitimer(ITIMER_VIRTUAL,
			  &(struct itimerval){ .it_value.tv_usec = JOB_MICROSECONDS }, NULL);
		if (!passed[shared->next] && !job(context, shared->next))
			break;
	}
	shared->gave_up = true;
	_exit(0);
}

struct error *contain__rehearse(size_t count, bool (*job)(void *context, size_t index),
				void *context, bool *passed)
{
	struct rehearsal *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct error *err = NULL;
	int deaths = 0, children = 0;

	if (shared == MAP_FAILED)
		out_of_memory();
	for (size_t at = 0; at < count && deaths < MAX_DEATHS && children < MAX_CHILDREN; at++) {
		if (passed[at])
			continue;
		*shared = (struct rehearsal){ .next = at };

		pid_t child = fork();

		if (child < 0) {
			err = error__system("cannot start a process");
			break;
		}
		if (!child)
			rehearse(shared, count, job, context, passed);
		while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
			continue;
		while (at < min(shared->next, count))
			passed[at++] = true;
		deaths += !shared->gave_up;
		children++;
	}
	munmap(shared, sizeof(*shared));
	return err;
}

/* A signal handler takes no context. */
static _Thread_local sigjmp_buf *escape;
static struct sigaction earlier[ARRAY_SIZE(faults)];

static void on_fault(int number, siginfo_t *info, void *context UNUSED)
{
	if (escape && info->si_code > 0)
		siglongjmp(*escape, 1);
	/* Any other fault happens again, and takes its usual course. */
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigaction(faults[i], &earlier[i], NULL);
	if (info->si_code <= 0)
		raise(number);
}

void contain__catch_faults(void)
{
	struct sigaction ours = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER },
			 old;

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		if (sigaction(faults[i], &ours, &old) == 0 && old.sa_sigaction != on_fault)
			earlier[i] = old;
}

bool contain__run(void (*job)(void *context), void *context)
{
	sigjmp_buf here;

	if (sigsetjmp(here, 0)) {
		escape = NULL;
		return false;
	}
	escape = &here;
	job(context);
	escape = NULL;
	return true;
}

void *fenced__get(struct fenced *fenced, size_t size)
{
	if (!fenced->start) {
		fenced->start =
			mmap(NULL, 2 * FENCED_MAX, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (fenced->start == MAP_FAILED ||
		    mprotect(fenced->start, FENCED_MAX, PROT_READ | PROT_WRITE))
			out_of_memory();
	}
	return fenced->start + FENCED_MAX - size;
}

void fenced__free(struct fenced *fenced)
{
	if (fenced->start)
		munmap(fenced->start, 2 * FENCED_MAX);
}
