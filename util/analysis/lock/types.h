/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kinds of lock, from the flags of lock:contention_begin. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum lock_flags {
	LOCK_SPIN = 1 << 0,
	LOCK_READ = 1 << 1,
	LOCK_WRITE = 1 << 2,
	LOCK_RT = 1 << 3,
	LOCK_PERCPU = 1 << 4,
	LOCK_MUTEX = 1 << 5,
	LOCK_OF_LOCKDEP = 1 << 16, /* kperf's own: lockdep's events do not tell the kind */
};

/* A mutex is first waited for by spinning, and then by sleeping. */
static inline u32 lock_type__of_flags(u32 flags)
{
	return flags & LOCK_MUTEX ? LOCK_MUTEX : flags;
}

/* Such as "rwsem:R". */
const char *lock_type__name(u32 type);
/* Appends the types that a list of names stands for. "rwsem" is both "rwsem:R" and "rwsem:W". */
struct error *lock_types__parse(const char *list, u32_vec *types);
