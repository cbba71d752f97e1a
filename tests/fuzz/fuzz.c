// SPDX-License-Identifier: GPL-2.0-or-later
/* libFuzzer's own limits go by the wall clock. These go by CPU time, so load changes nothing. */
#include "fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "cache/cache.h"
#include "io/file.h"

#define SECONDS_PER_INPUT 10

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

static int input_fd;
static char input_path[32];

static void on_signal(int number)
{
	/* libFuzzer saves the input on the first, and ends with its figures on the second. */
	raise(number == SIGPROF ? SIGABRT : SIGUSR1);
}

int LLVMFuzzerInitialize(int *argc UNUSED, char ***argv UNUSED)
{
	input_fd = memfd_create("input", 0);
	snprintf(input_path, sizeof(input_path), "/proc/self/fd/%d", input_fd);
	setenv(CACHE_VARIABLE, "/dev/null", true);
	setenv("PERF_CONFIG", "/dev/null", true);
	signal(SIGPROF, on_signal);
	signal(SIGXCPU, on_signal);
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = SECONDS_PER_INPUT }, NULL);
	error__free(fuzz(cursor__of(bytes, size)));
	return 0;
}

char *fuzz__text(struct cursor input)
{
	return xstrndup(input.left ? (const char *)input.next : "", input.left);
}

const char *fuzz__file(struct cursor input)
{
	if (ftruncate(input_fd, (off_t)input.left) || lseek(input_fd, 0, SEEK_SET) ||
	    failed(file__write_all(input_fd, input.next, input.left, input_path)))
		abort();
	return input_path;
}

void fuzz__touch(const char *text)
{
	volatile size_t length UNUSED = text ? strlen(text) : 0;
}
