// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/run-name.h"

#include "io/file.h"

#define PREFIX "kperf_"
#define START_TIME_FIELD 22

/* A pid may be used again, but not with the same start time. */
char *run_name__of(long pid)
{
	AUTO_FREE char *stat = file__read_text("/proc/%ld/stat", pid);
	char *rest = stat ? strrchr(stat, ')') : NULL;
	const char *word = NULL;

	if (!rest || starts_with(rest, ") Z"))
		return NULL;
	for (int field = 2; field <= START_TIME_FIELD; field++)
		word = text__next_word(&rest);
	return word ? xasprintf(PREFIX "%ld_%s", pid, word) : NULL;
}

bool run_name__is_left_over(const char *name)
{
	const char *numbers;
	char *end;
	u64 start;

	if (!skip_prefix(name, PREFIX, &numbers))
		return false;

	long pid = strtol(numbers, &end, 10);

	if (pid <= 0 || *end != '_' || !text__to_u64(end + 1, &start))
		return false;

	AUTO_FREE char *live = run_name__of(pid);

	return !live || !streq(live, name);
}
