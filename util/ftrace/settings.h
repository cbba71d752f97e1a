/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files that control a tracer, in the top directory of tracefs or in that of an instance. */
#pragma once

#include "sys/tracefs.h"

/* The trimmed text, which the caller frees, or NULL. */
char *ftrace_setting__read(const struct tracefs *dir, const char *name);
/* Replaces the value. An empty one clears a list. The error's code is the errno. */
struct error *ftrace_setting__write(const struct tracefs *dir, const char *name, const char *value);
struct error *ftrace_setting__write_pids(const struct tracefs *dir, const char *name,
					 const int_vec *pids);
struct error *ftrace_setting__write_cpus(const struct tracefs *dir, const int_vec *cpus);
/* Whether a list of functions, pids or events has no item. One that the kernel lacks has none. */
bool ftrace_setting__is_empty(const struct tracefs *dir, const char *name);

/* Each CPU that can have a buffer, online or not. */
void ftrace_setting__list_cpus(const struct tracefs *dir, int_vec *cpus);
/* The sum, over all CPUs, of a counter in per_cpu/cpuN/stats, such as "entries". */
u64 ftrace_setting__sum_stat(const struct tracefs *dir, const char *counter);
