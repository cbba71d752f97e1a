/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A system call as the table knows it, and one invocation of it. */
#pragma once

#include "base/errno-name.h"
#include "syscall/descriptors.h"
#include "syscall/memory.h"
#include "syscall/signature.h"

enum result_kind {
	RESULT_NUMBER,
	RESULT_ADDRESS,
	RESULT_OCTAL,
	RESULT_COUNT_OR_TIMEOUT,
	RESULT_OF_FCNTL,
	RESULT_NONE, /* it does not return to its caller */
};

struct syscall {
	const char *name;
	u32 number;
	bool is_compat; /* it is of the 32-bit ABI */
	bool is_chosen;
	bool execs, clones;
	bool serves_uprobes; /* the kernel makes a probed program call it */
	enum result_kind result;
	struct signature signature;
	const struct descriptor_effect *effect; /* may be NULL */
};

/* It owns ->files and ->memory. */
struct call {
	const struct syscall *syscall;
	bool has_entry;
	/* Without an entry, they were read while it waited, and ->start is when that was. */
	bool has_values;
	u64 start, end;
	u64 values[SYSCALL_ARGUMENTS];
	struct file_name *files[SYSCALL_ARGUMENTS]; /* of its descriptors, at its start */
	struct user_memory memory;
	bool has_returned;
	s64 result;
};

/* The error that it returned, or 0. */
static inline int call__errno(const struct call *call)
{
	return call->has_returned && call->result < 0 && call->result >= -MAX_ERRNO ?
		       (int)-call->result :
		       0;
}

static inline bool call__is_timed(const struct call *call)
{
	return call->has_entry && call->has_returned;
}
