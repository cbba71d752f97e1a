/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The futex system call, for which libc has no wrapper. */
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/common.h"

#define FUTEX_ALL_WAITERS INT32_MAX

/* For the operations on one word. It has no timeout. */
static inline long futex__call(u32 *word, int operation, u32 value)
{
	return syscall(SYS_futex, word, operation, value, NULL, NULL, 0);
}
