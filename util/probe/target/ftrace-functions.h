/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions that ftrace can trace, and the patterns that name them: GLOB or GLOB:mod:GLOB. */
#pragma once

#include "sys/tracefs.h"

/* Refuses any other text, which the kernel would take for a command or an index. */
struct error *function_patterns__check(const string_vec *patterns);
/* @module is NULL for the kernel proper. */
bool function_patterns__match(const string_vec *patterns, const char *name, const char *module);

struct error *ftrace_functions__check_enabled(void);
/* Each of @option's patterns must match a function that @untraced does not. */
struct error *ftrace_functions__require(const struct tracefs *root, const char *option,
					const string_vec *patterns, const string_vec *untraced);
/* Adds the patterns to a list such as set_ftrace_filter in @dir. Each must match a function. */
struct error *ftrace_functions__write(const struct tracefs *root, const struct tracefs *dir,
				      const char *list, const string_vec *patterns);
/* Prints those that match @filter, which is as in base/pattern.h. */
struct error *ftrace_functions__print(const struct tracefs *root, const char *filter);
