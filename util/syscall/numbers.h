/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system calls by name and number; see scripts/syscall-numbers. */
#pragma once

struct syscall_number {
	const char *name;
	unsigned int number;
};

/* Each ends with {}. The second is for 32-bit programs, and empty if no header lists theirs. */
extern const struct syscall_number native_syscalls[], compat_syscalls[];
