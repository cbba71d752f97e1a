/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The system calls by number, each described when it is first asked for. It starts zeroed except
 * for ->choice, and owns the rest.
 */
#pragma once

#include "syscall/call.h"
#include "syscall/choice.h"

struct syscall_table {
	const struct syscall_choice *choice;

	struct syscall_choice recorded; /* a recording has other calls only to follow descriptors */
	struct hashmap by_number;
	struct hashmap declarations; /* by number: those that a recording gives */
	struct tracefs tracefs;
	bool has_tried_tracefs;
	struct arena arena;
};

const struct syscall *syscall_table__get(struct syscall_table *table, u64 number, bool is_compat);
/* The C declaration of a call of the native ABI; or NULL if neither a recording nor tracefs has it.
 */
const char *syscall_table__declaration(struct syscall_table *table, u32 number, const char *name);
/* Takes a line for each call from number @first on. They must not have been asked for yet. */
void syscall_table__declare(struct syscall_table *table, u32 first, const char *lines);
void syscall_table__free(struct syscall_table *table);
