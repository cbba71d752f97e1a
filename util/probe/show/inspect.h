/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What kperf probe shows of a place before it is probed. Each appends text. */
#pragma once

#include "probe/sites/site-finder.h"

/* -L: the source, with numbers on the lines that can be probed. */
struct error *inspect__lines(struct probe_target *target, const char *text,
			     const struct probe_options *options, struct buf *out);
struct variable_choice {
	const char *filter;
	bool globals;
	bool ranges; /* say where each can be read, and list those that cannot be read here too */
};

/* -V: the variables that can be read. */
struct error *inspect__variables(struct probe_target *target, const char *point,
				 const struct probe_options *options,
				 const struct variable_choice *choice, struct buf *out);
