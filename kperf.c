// SPDX-License-Identifier: GPL-2.0-or-later
/* main(), the global options, and the command help. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "builtin.h"
#include "io/changed-files.h"
#include "io/log.h"
#include "sys/signals.h"

#define USAGE "kperf [--version] [--help] [--no-pager] [--buildid-dir DIR] COMMAND [ARGS]"
#define COMMAND_ROW(name, function, summary) { name, function, summary },

static const struct command commands[] = { BUILTINS(COMMAND_ROW){} };

static struct error *cmd_kperf(const struct invocation *invocation)
{
	struct global_options *globals = invocation->globals;
	bool help = false;
	unsigned int version = 0;
	const struct option options[] = {
		OPT_FLAG('h', "help", &help, "show the commands"),
		OPT_COUNT('v', "version", &version,
			  "print the version; -vv adds the build options"),
		OPT_FLAG(0, "no-pager", &globals->no_pager, "print straight to the terminal"),
		OPT_STRING(0, "buildid-dir", &globals->buildid_dir, "dir",
			   "where the build-id cache is"),
		{},
	};
	const struct syntax syntax = { USAGE, options, OPERANDS_ARE_COMMAND,
				       .subcommands = commands };

	TRY(command__parse(invocation, &syntax));
	if (version > 1) {
		struct invocation detailed = *invocation;

		detailed.args = (const char *[]){ "--build-options", NULL };
		return cmd_version(&detailed);
	}
	if (version)
		return cmd_version(invocation);
	if (help || !*invocation->args)
		return cmd_help(invocation);
	return command__dispatch(invocation, &syntax, NULL);
}

struct error *cmd_help(const struct invocation *invocation)
{
	struct invocation query = *invocation;
	bool dump = false;
	const struct option options[] = {
		OPT_FLAG(0, "dump", &dump,
			 "list every command, option, value and setting, one to a line"),
		OPT_STRING(0, "complete", &query.partial_word, "word",
			   "say how this word can be completed after the operands"),
		{},
	};

	query.name = "";
	/* The operands of help complete as the names of commands. */
	if (invocation->query == QUERY_COMPLETE && *invocation->partial_word != '-')
		return cmd_kperf(&query);
	TRY(command__parse(invocation, SYNTAX("kperf help [OPTIONS] [COMMAND]...", options,
					      OPERANDS_ANYWHERE)));
	if (dump && query.partial_word)
		return error__usage("--dump and --complete cannot be used together");
	query.query = query.partial_word ? QUERY_COMPLETE : dump ? QUERY_DUMP : QUERY_HELP;
	return cmd_kperf(&query);
}

/*
 * If descriptor 0, 1 or 2 is closed, the next file opened would take its number and get its output.
 * An O_PATH descriptor holds the number, fails with EBADF as a closed one does, and closes on exec.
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
	struct global_options globals = {};

	reserve_standard_streams();
	changed_files__catch_faults();
	for (int i = 1; i < argc; i++)
		args[i - 1] = argv[i];

	struct error *err = cmd_kperf(
		&(struct invocation){ "", args, (const char *const *)argv, .globals = &globals });
	struct error *change = changed_files__check();

	/* A file that changed while it was read may be the cause of any other error. */
	if (change && !(err && err->code == EPIPE)) {
		error__free(err);
		err = take(change);
	}
	error__free(change);

	int status = err ? err->status : 0, fatal_signal = signals__of_error(err);

	/* The reader closed the pipe, as head does. Exit silently, as if by SIGPIPE. */
	if (err && err->code == EPIPE) {
		error__free(take(err));
		status = 128 + SIGPIPE;
	}
	log__error(err);
	config__free(&globals.config);
	if (fatal_signal)
		signals__die(fatal_signal);
	return status;
}
