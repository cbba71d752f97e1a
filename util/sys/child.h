/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Child processes that run kperf's own code, and never outlive it. */
#pragma once

#include "base/error.h"

/* As fork(), but the child is killed when the calling thread ends, however that happens. */
int child__fork(void);
/* Reaps a child, and returns its status from wait(). */
int child__wait(int pid);
/* NULL if the child exited with 0; else an error that says how it ended, under @name. */
struct error *child__check_status(const char *name, int wait_status);

/* Zeroed memory that the children forked from now on share with us. */
void *shared_memory__alloc(size_t size) __attribute__((returns_nonnull));
/* Accepts NULL. */
void shared_memory__free(void *memory, size_t size);
