/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A probe as the user wrote it. Parsing does no I/O. The spec owns its strings. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

/* The kernel's limits. */
#define PROBE_NAME_MAX 63
#define PROBE_ARGUMENT_NAME_MAX 32
#define PROBE_ARGUMENTS_MAX 128

struct probe_argument {
	const char *text;	 /* all of it */
	const char *name, *type; /* either may be NULL */
	const char *expression;
	bool is_raw;	    /* in the kernel's own syntax, such as +8(%si) */
	bool in_user_space; /* @user */
};

struct probe_spec {
	bool is_timed; /* may be set before parsing: the arguments are of the entry and the return
			*/
	const char *text;
	const char *point;	   /* the part that says where */
	const char *group, *event; /* either may be NULL */

	const char *cached_name; /* [GROUP:]EVENT of an SDT marker or a cached probe */
	const char *function;	 /* NULL for FILE:LINE */
	const char *file;	 /* what follows an @, which may also be a symbol's version */
	const char *pattern;	 /* of a source line */
	bool has_line;		 /* from the start of ->function if there is one */
	u64 line, last_line;	 /* the last is for -L; 0 if it was not given */
	u64 offset;
	bool is_return;

	VEC(struct probe_argument) arguments;
	struct arena arena;
};

#define AUTO_SPEC GUARD(probe_spec__free)

/* @spec starts zeroed, and is freed after a failure too. */
struct error *probe_spec__parse(struct probe_spec *spec, const char *text);
/* Parses what -L takes, where a line may be followed by -LAST or +COUNT. */
struct error *probe_spec__parse_range(struct probe_spec *spec, const char *text);
void probe_spec__free(struct probe_spec *spec);

/* Whether the kernel accepts this as the name of a group, an event or an argument. */
bool probe__is_identifier(const char *name);
/* The length of what could be a cast, such as (struct foo *), at the start of @text; or 0. */
size_t probe__cast_length(const char *text);
