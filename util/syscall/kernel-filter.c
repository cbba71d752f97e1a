// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/kernel-filter.h"

#include "sys/namespace.h"
#include "sys/procfs.h"
#include "syscall/numbers.h"

#define NUMBERS 1024
/* The kernel takes a filter of one page. */
#define FILTER_MAX 4000

bool syscall__is_recorded(const struct syscall *syscall, bool follows_descriptors)
{
	return syscall->is_chosen ||
	       (follows_descriptors && (syscall->effect || syscall->clones || syscall->execs));
}

/* After any exec, the exit has the number of execve in the ABI of the new program. */
static bool passes_as_exec(struct syscall_table *table, const char *name, bool follows_descriptors)
{
	return streq(name, "execve") &&
	       (follows_descriptors || syscall_choice__has(table->choice, "execveat"));
}

/*
 * A number means another call in a 32-bit program. It passes if either is wanted, except that a '!'
 * on the native one always holds: that is how a frequent call is kept from filling the buffers.
 */
static void find_passing(struct syscall_table *table, bool follows_descriptors, bool *passes)
{
	const struct syscall_choice *choice = table->choice;

	memset(passes, !choice->wanted.len, NUMBERS);
	for (const struct syscall_number *call = compat_syscalls; call->name; call++)
		if (call->number < NUMBERS)
			passes[call->number] |=
				syscall_choice__has(choice, call->name) ||
				passes_as_exec(table, call->name, follows_descriptors);
	for (const struct syscall_number *call = native_syscalls; call->name; call++) {
		if (call->number >= NUMBERS)
			continue;
		if (syscall__is_recorded(syscall_table__get(table, call->number, false),
					 follows_descriptors) ||
		    passes_as_exec(table, call->name, follows_descriptors))
			passes[call->number] = true;
		else if (syscall_choice__excludes(choice, call->name))
			passes[call->number] = false;
	}
}

static void add_numbers(struct syscall_table *table, bool follows_descriptors, struct buf *out)
{
	AUTO_BUF struct buf terms = {};
	bool passes[NUMBERS];

	find_passing(table, follows_descriptors, passes);
	if (!table->choice->wanted.len)
		buf__printf(&terms, "||id>=%d", NUMBERS);
	for (int first = 0, end; first < NUMBERS; first = end + 1) {
		for (end = first; end < NUMBERS && passes[end];)
			end++;
		if (end == first + 1)
			buf__printf(&terms, "||id==%d", first);
		else if (end > first)
			buf__printf(&terms, "||(id>=%d&&id<%d)", first, end);
	}
	buf__printf(out, "(%s)", buf__string(&terms) + strlen("||"));
}

/* The reader leaves these processes out too, so the threads that do not fit do no harm. */
static void add_threads(const int_vec *pids, struct buf *out)
{
	AUTO_VEC int_vec tids = {};

	vec__for_each(pid, pids)
		procfs__list_threads(*pid, &tids);
	vec__for_each(tid, &tids)
		if (out->len < FILTER_MAX)
			buf__printf(out, "%scommon_pid!=%d", out->len ? "&&" : "", *tid);
}

const char *kernel_filter__build(struct syscall_table *table, bool follows_descriptors,
				 const int_vec *ignored_pids)
{
	AUTO_BUF struct buf filter = {};

	if (syscall_choice__is_given(table->choice))
		add_numbers(table, follows_descriptors, &filter);
	/* common_pid is an id of the first namespace. */
	if (namespace__has_first_pids())
		add_threads(ignored_pids, &filter);
	return filter.len ? arena__copy(&table->arena, filter.data, filter.len) : NULL;
}
