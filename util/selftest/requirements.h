/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a check needs of the kernel and of the user's rights. A check that lacks any is skipped. */
#pragma once

#include "base/error.h"

/* Every check needs perf events in user space. They are tested in this order. */
enum requirement {
	REQUIRES_HARDWARE_EVENTS = 1 << 0,
	REQUIRES_HARDWARE_SAMPLES = 1 << 1,
	REQUIRES_CACHE_EVENTS = 1 << 2,
	REQUIRES_CACHE_SAMPLES = 1 << 3,
	REQUIRES_BREAKPOINTS = 1 << 4,
	REQUIRES_TRACEFS = 1 << 5,
	REQUIRES_SYSCALL_EVENTS = 1 << 6,
	REQUIRES_UPROBES = 1 << 7,
	REQUIRES_KPROBES = 1 << 8,
	REQUIRES_MODULES = 1 << 9,
	REQUIRES_KERNEL_EVENTS = 1 << 10,
	REQUIRES_KALLSYMS = 1 << 11,
	REQUIRES_KERNEL_BTF = 1 << 12,
	REQUIRES_BPF = 1 << 13,
	REQUIRES_REGISTERS = 1 << 14, /* kperf has tables for this architecture */
	REQUIRES_SHARED_LIBC = 1 << 15,
};

/* The error says, in one line, which is the first that is missing and what to change. */
struct error *requirements__check(unsigned int requirements);
