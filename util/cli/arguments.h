/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Matches the words of a command line with a table, by perf's rules: -aR, -F99, --x=y, --x y,
 * --no-x, any unambiguous prefix of a long name, and -- to end the options. It sets no option's
 * variable. The struct starts zeroed, and borrows the table and the words.
 */
#pragma once

#include "cli/options.h"

struct option_use {
	const struct option *option;
	const char *spelled;  /* as it was typed */
	const char *argument; /* NULL for a flag */
	bool negated;
};

struct arguments {
	option_vec options; /* all rows of the table */
	VEC(struct option_use) uses;
	size_t operands;
	bool wants_help;    /* -h or --help, which ends the scan */
	bool options_ended; /* by -- or by the name of a command */
	/* The last word is this option, and a further word would be its value. */
	const struct option *awaits_value;
	struct arena arena;
};

#define AUTO_ARGUMENTS GUARD(arguments__free)

/* Scans the NULL-terminated @args and leaves just the operands in it. */
struct error *arguments__scan(struct arguments *arguments, const struct syntax *syntax,
			      const char **args);
/* The option that @name, which has no dashes, is or abbreviates. */
struct error *arguments__find_long(const struct arguments *arguments, const char *name,
				   struct option_use *found);
void arguments__free(struct arguments *arguments);
