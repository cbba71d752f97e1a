/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A program for lock:contention_begin that writes to a ring buffer who holds the lock. The kernel
 * knows that of a mutex, an rt-mutex, and an rwsem that a writer has.
 */
#pragma once

#include "base/error.h"

struct holder_record {
	u64 time; /* by CLOCK_MONOTONIC */
	u64 address;
	u64 is_mmap_lock; /* of the waiter's own address space */
	u32 waiter;
	s32 holder; /* 0 if it is not known */
	char comm[16];
};

/* Loads and attaches it. It runs until *@link is closed. */
struct error *holder_program__attach(int ring, int *link);
