// SPDX-License-Identifier: GPL-2.0-or-later
/* The dispatcher. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/changed-files.h"
#include "base/log.h"
#include "base/suggest.h"
#include "base/text.h"
#include "builtin.h"
#include "cache/cache.h"
#include "output/pager.h"
#include "output/stdout.h"

static struct error *cmd_help(const struct invocation *invocation);
static struct error *cmd_version(const struct invocation *invocation);

static const struct command {
	const char *name;
	struct error *(*run)(const struct invocation *invocation);
	const char *summary;
} commands[] = {
	{ "annotate", cmd_annotate,
	  "Show where the samples fell in a function, instruction by instruction" },
	{ "archive", cmd_archive,
	  "Pack the binaries that a recording needs, to take it elsewhere" },
	{ "buildid-cache", cmd_buildid_cache,
	  "Keep binaries by build-id, for reports made later or elsewhere" },
	{ "buildid-list", cmd_buildid_list,
	  "List the build-ids of a recording, a binary or the kernel" },
	{ "diff", cmd_diff, "Compare two recordings" },
	{ "evlist", cmd_evlist, "List the events of a recording" },
	{ "help", cmd_help, "Show the commands, or the options of one" },
	{ "inject", cmd_inject, "Write a recording anew, and add the build-ids that it lacks" },
	{ "list", cmd_list, "List the events that can be measured here" },
	{ "probe", cmd_probe, "Turn functions of the kernel or of a program into events" },
	{ "record", cmd_record, "Sample a command, running tasks or the machine into perf.data" },
	{ "report", cmd_report, "Show where the samples of a recording fell" },
	{ "script", cmd_script, "Print each sample of a recording" },
	{ "stat", cmd_stat, "Count the events of a command, running tasks or the machine" },
	{ "top", cmd_top, "Show where the machine or a process spends its time, live" },
	{ "trace", cmd_trace, "Print the hits of temporary probes and tracepoints as they happen" },
	{ "version", cmd_version, "Print the version" },
};

static struct error *find_command(const char *name, const struct command **found)
{
	struct suggestions near = { .typed = name };

	for (*found = commands; *found < commands + ARRAY_SIZE(commands); ++*found)
		if (streq((*found)->name, name))
			return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		suggestions__consider(&near, commands[i].name);
	if (!near.count)
		return error__new("'%s' is not a command; 'kperf help' lists them", name);
	return suggestions__offer(&near, "", error__new("'%s' is not a command", name));
}

static struct error *list_commands(void)
{
	AUTO_BUF struct buf out = {};

	buf__puts(
		&out,
		"Usage: kperf [--version] [--help] [--no-pager] [--buildid-dir DIR] COMMAND [ARGS]\n\nThe commands are:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		buf__printf(&out, "   %-15s %s\n", commands[i].name, commands[i].summary);
	buf__puts(
		&out,
		"\n'kperf help COMMAND' lists a command's options, and 'man kperf-COMMAND' explains it.\n");
	return buf__flush(&out);
}

static struct error *cmd_help(const struct invocation *invocation)
{
	const struct syntax syntax = { "kperf help [COMMAND]", (struct option[]){ {} },
				       OPERANDS_ANYWHERE };
	const char *args[] = { "--help", NULL };
	const struct command *command;

	TRY(options__parse(&syntax, invocation->args));
	if (!invocation->args[0])
		return list_commands();
	if (invocation->args[1])
		return error__usage("unexpected argument '%s'; name one command",
				    invocation->args[1]);
	TRY(find_command(invocation->args[0], &command));
	return command->run(&(struct invocation){ args, invocation->command_line });
}

static struct error *cmd_version(const struct invocation *invocation)
{
	const struct syntax syntax = { "kperf version", (struct option[]){ {} }, OPERANDS_NONE };
	AUTO_BUF struct buf out = {};

	TRY(options__parse(&syntax, invocation->args));
	buf__puts(&out, "kperf version " KPERF_VERSION "\n");
	return buf__flush(&out);
}

static struct error *dispatch(const char **args, const char *const *command_line)
{
	bool help = false, version = false, no_pager = false;
	const char *cache = NULL;
	const struct option options[] = {
		OPT_FLAG('h', "help", &help, "show the commands"),
		OPT_FLAG('v', "version", &version, "print the version"),
		OPT_FLAG(0, "no-pager", &no_pager, "print straight to the terminal"),
		OPT_STRING(0, "buildid-dir", &cache, "dir", "where the build-id cache is"),
		{},
	};
	const struct command *command;

	TRY(options__parse(&(struct syntax){ "", options, OPERANDS_ARE_COMMAND }, args));
	if (cache)
		setenv(CACHE_VARIABLE, cache, true);
	if (no_pager)
		setenv(PAGER_VARIABLE, "", true);
	if (version)
		return cmd_version(&(struct invocation){ args, command_line });
	if (help || !*args)
		return cmd_help(&(struct invocation){ args, command_line });
	TRY(find_command(*args, &command));
	log__set_command(command->name);
	return command->run(&(struct invocation){ args + 1, command_line });
}

/*
 * A file that took the number of a closed stream would get what is written to that. These stand-ins
 * fail as a closed one does, and a command that we run does not get them.
 */
static void reserve_standard_streams(void)
{
	int fd;

	while ((fd = open("/", O_PATH | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		continue;
	guard__close(&fd);
}

int main(int argc, char **argv)
{
	AUTO_FREE const char **args = xcalloc(argc + 1, sizeof(*args));

	reserve_standard_streams();
	changed_files__catch_faults();
	for (int i = 1; i < argc; i++)
		args[i - 1] = argv[i];

	struct error *err = dispatch(args, (const char *const *)argv);
	struct error *change = changed_files__check();

	/* Whatever else went wrong may have come from reading that. */
	if (change && !(err && err->code == EPIPE)) {
		error__free(err);
		err = take(change);
	}
	error__free(change);

	int status = err ? err->status : 0;

	/* The reader has gone, as head does when it has seen enough. */
	if (err && err->code == EPIPE) {
		error__free(err);
		return 128 + SIGPIPE;
	}
	log__error(err);
	return status;
}
