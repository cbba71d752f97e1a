// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int child__fork(void)
{
	int parent = getpid(), pid = fork();

	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* The parent may have ended before that call. */
	if (getppid() != parent)
		_exit(STATUS_FAILURE);
	return 0;
}

int child__wait(int pid)
{
	int wait_status = 0;

	while (waitpid(pid, &wait_status, 0) < 0 && errno == EINTR)
		continue;
	return wait_status;
}

struct error *child__check_status(const char *name, int wait_status)
{
	if (!wait_status)
		return NULL;
	if (!WIFSIGNALED(wait_status))
		return error__new("%s exited with status %d", name, WEXITSTATUS(wait_status));
	if (WTERMSIG(wait_status) == SIGKILL)
		return error__new(
			"%s was killed by SIGKILL, which the kernel sends when the machine or a cgroup "
			"(memory.max) runs out of memory",
			name);
	return error__new("%s was ended by a signal: %s", name, strsignal(WTERMSIG(wait_status)));
}

void *shared_memory__alloc(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		out_of_memory();
	return memory;
}

void shared_memory__free(void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
}
