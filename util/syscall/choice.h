/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which system calls -e names. It starts zeroed, which chooses all, and owns its strings. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/text.h"

struct syscall_choice {
	string_vec wanted, unwanted; /* globs */
	struct arena arena;
};

#define AUTO_SYSCALL_CHOICE GUARD(syscall_choice__free)

/*
 * Takes the system calls out of one -e, and appends the list of the events that remain to @rest. A
 * '!' excludes the call after it and those that follow in that list.
 */
struct error *syscall_choice__parse(struct syscall_choice *choice, const char *list,
				    struct buf *rest);
/* Appends a list that parses to the same choice. */
void syscall_choice__print(const struct syscall_choice *choice, struct buf *out);
bool syscall_choice__has(const struct syscall_choice *choice, const char *name);
/* Whether a '!' excludes it. */
bool syscall_choice__excludes(const struct syscall_choice *choice, const char *name);
/* Whether it has any of the calls that @glob names. */
bool syscall_choice__has_match(const struct syscall_choice *choice, const char *glob);
void syscall_choice__free(struct syscall_choice *choice);

static inline bool syscall_choice__is_given(const struct syscall_choice *choice)
{
	return choice->wanted.len || choice->unwanted.len;
}
