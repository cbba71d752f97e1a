/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Calling a library that trusts its input, with input that cannot be trusted. */
#pragma once

#include "base/error.h"

/*
 * Tries each job that has not yet @passed in a child process, and marks those that return true. A
 * job that crashes or spins has failed. After a failure the rest get a new child.
 */
struct error *contain__rehearse(size_t count, bool (*job)(void *context, size_t index),
				void *context, bool *passed);

/* Installs the signal handlers that contain__run() needs. */
void contain__catch_faults(void);
/* Returns false if @job read from a bad address or divided by zero, and was abandoned there. */
bool contain__run(void (*job)(void *context), void *context);

/* Memory that ends where an unreadable page begins. It starts zeroed. */
struct fenced {
	char *start;
};

#define FENCED_MAX (1 << 17)

/* The last @size bytes before the fence. */
void *fenced__get(struct fenced *fenced, size_t size);
void fenced__free(struct fenced *fenced);
