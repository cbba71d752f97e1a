/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's tracing file system. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/text.h"

/* The kernel refuses a longer line with a bare EINVAL. */
#define TRACEFS_COMMAND_MAX 4094

struct tracefs {
	const char *root; /* a constant */
};

/* Finds it, and mounts it if it is absent and we are allowed to. */
struct error *tracefs__open(struct tracefs *tracefs);

/* The text of a file, in @arena, or NULL. */
char *tracefs__read(const struct tracefs *tracefs, struct arena *arena, const char *name);
/* Appends one command to a file. Returns 0 or an errno value. */
int tracefs__command(const struct tracefs *tracefs, const char *file, const char *command);

bool tracefs__has_event(const struct tracefs *tracefs, const char *group, const char *event);

/* Appends "SYSTEM:EVENT" for each tracepoint that matches the two globs. */
void tracefs__list_events(const struct tracefs *tracefs, const char *system, const char *event,
			  struct arena *arena, string_vec *names);
/* The text of @file in the directory of the event "SYSTEM:EVENT", or NULL. */
char *tracefs__read_event(const struct tracefs *tracefs, struct arena *arena, const char *event,
			  const char *file);
