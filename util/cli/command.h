/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Running a command. Its function declares a table and calls command__parse() before it does any
 * work, because the function is also called just to ask about that table. One that has subcommands,
 * as kperf itself does, then calls command__dispatch().
 */
#pragma once

#include "cli/globals.h"

enum query {
	QUERY_NONE,	/* run the command */
	QUERY_HELP,	/* as -h */
	QUERY_COMPLETE, /* see cli/completion.h */
	QUERY_DUMP,	/* help__dump() of the command and all below it */
};

/* It borrows all that it points to. */
struct invocation {
	const char *name;		 /* such as "kvm stat"; "" for kperf itself */
	const char **args;		 /* what follows the name, ending with NULL */
	const char *const *command_line; /* all of it, as it was typed */
	struct global_options *globals;
	void *parent; /* what the command above gave to command__dispatch() */
	enum query query;
	const char *partial_word; /* for QUERY_COMPLETE; it follows ->args */
};

/*
 * Sets the table's variables from ~/.perfconfig and then from ->args, where it leaves just the
 * operands. For -h or a query it prints the answer instead, and returns an error with status 0.
 */
struct error *command__parse(const struct invocation *invocation, const struct syntax *syntax);
/* The same, but before this one @subcommand only the options with the @allowed names may stand. */
struct error *command__parse_except(const struct invocation *invocation,
				    const struct syntax *syntax, const char *subcommand,
				    const char *const *allowed);
/*
 * The same for a table that starts with a preset's rows, @own, which may be NULL. The other rows
 * give up the letters that those use. As in "c2c record -u -- -g CMD", more of the other options
 * may follow "--", and there they have their letters.
 */
struct error *command__parse_preset(const struct invocation *invocation,
				    const struct syntax *syntax, const struct option *own);
/* The one that @word is, or is the first three or more letters of; else NULL. */
const struct command *command__find(const struct command *commands, const char *word);
/* Runs the subcommand that the first operand names, which finds @parent in its invocation. */
struct error *command__dispatch(const struct invocation *invocation, const struct syntax *syntax,
				void *parent);
