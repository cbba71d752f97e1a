// SPDX-License-Identifier: GPL-2.0-or-later
/* Nested subcommands, by the example of "kvm stat report". */
#include "unit.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/command.h"
#include "io/log.h"

static struct {
	char ran[100];	    /* what the innermost command was given */
	char printed[1000]; /* on standard output */
	int status;
} got;

static struct error *cmd_report(const struct invocation *invocation)
{
	int key = 0;
	const struct option options[] = {
		OPT_ENUM('k', "key", &key, VALUES("sample", "time"), "sort by this"),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf kvm stat report", options, OPERANDS_ANYWHERE)));
	snprintf(got.ran, sizeof(got.ran), "%s: %s %d %s", invocation->name,
		 (char *)invocation->parent, key, *invocation->args ?: "-");
	return NULL;
}

static struct error *cmd_stat(const struct invocation *invocation)
{
	static const struct command commands[] = {
		{ "live", cmd_report, "Watch" },
		{ "report", cmd_report, "Sum up" },
		{},
	};
	const struct syntax syntax = { "kperf kvm stat COMMAND", NULL, OPERANDS_ARE_COMMAND,
				       .subcommands = commands };

	TRY(command__parse(invocation, &syntax));
	return command__dispatch(invocation, &syntax, invocation->parent);
}

static struct error *cmd_kvm(const struct invocation *invocation)
{
	static const struct command commands[] = { { "stat", cmd_stat, "Count exits" }, {} };
	const char *input = "default";
	const struct option options[] = { OPT_STRING('i', "input", &input, "file", "read this"),
					  {} };
	const struct syntax syntax = { "kperf kvm COMMAND", options, OPERANDS_ARE_COMMAND,
				       .subcommands = commands };

	TRY(command__parse(invocation, &syntax));
	return command__dispatch(invocation, &syntax, (void *)input);
}

/* For QUERY_COMPLETE, the last word of @line is at the cursor. */
static struct error *run(enum query query, const char *line)
{
	AUTO_FREE char *words = xstrdup(line);
	AUTO_CLOSE int capture = memfd_create("stdout", 0), saved = dup(STDOUT_FILENO);
	const char *args[16] = {}, **arg = args;
	struct global_options globals = {};
	struct invocation invocation = { "kvm", args, .globals = &globals, .query = query };

	for (char *rest = *words ? words : NULL; rest;)
		*arg++ = strsep(&rest, " ");
	if (query == QUERY_COMPLETE)
		invocation.partial_word = take(arg[-1]);
	memset(&got, 0, sizeof(got));
	fflush(stdout);
	dup2(capture, STDOUT_FILENO);

	struct error *err = cmd_kvm(&invocation);

	dup2(saved, STDOUT_FILENO);
	assert_true(pread(capture, got.printed, sizeof(got.printed) - 1, 0) >= 0);
	log__set_command("test");
	config__free(&globals.config);
	got.status = err ? err->status : 0;
	if (!got.status)
		error__free(take(err));
	return err;
}

static void assert_prints(enum query query, const char *line, const char *expected)
{
	assert_ok(run(query, line));
	assert_string_equal(got.printed, expected);
	assert_string_equal(got.ran, "");
}

TEST(each_level_parses_its_own_options)
{
	assert_ok(run(QUERY_NONE, "-i stat stat report x --key time"));
	assert_string_equal(got.ran, "kvm stat report: stat 1 x");
	assert_ok(run(QUERY_NONE, "stat live"));
	assert_string_equal(got.ran, "kvm stat live: default 0 -");
	assert_error(run(QUERY_NONE, "stat report -i x"), "unknown option '-i'");
}

TEST(a_missing_or_mistyped_subcommand_is_explained)
{
	assert_error(run(QUERY_NONE, "stat"), "name a command");
	assert_int_equal(got.status, STATUS_USAGE);
	assert_error(run(QUERY_NONE, "stat reprot"), "did you mean 'report'?");
	assert_error(run(QUERY_HELP, "stat zzz"), "'kperf help kvm stat' lists them");
	assert_error(run(QUERY_HELP, "stat report x"), "unexpected argument 'x'");
}

TEST(help_describes_the_level_asked_for)
{
	const char *stat = "Usage: kperf kvm stat COMMAND\n\n"
			   "The commands are:\n"
			   "   live            Watch\n"
			   "   report          Sum up\n\n"
			   "'kperf help kvm stat COMMAND' lists a command's options.\n";

	assert_prints(QUERY_NONE, "stat -h", stat);
	assert_prints(QUERY_HELP, "stat", stat);
	assert_prints(QUERY_HELP, "stat report",
		      "Usage: kperf kvm stat report\n\n"
		      "    -k, --key <sample|time>   sort by this\n");
}

TEST(completion_follows_the_subcommands)
{
	assert_prints(QUERY_COMPLETE, "-i x s", "words\nstat\tCount exits\n");
	assert_prints(QUERY_COMPLETE, "-i s", "files\n");
	assert_prints(QUERY_COMPLETE, "stat ", "words\nlive\tWatch\nreport\tSum up\n");
	assert_prints(QUERY_COMPLETE, "stat report -", "words\n--key\tsort by this\n");
	assert_prints(QUERY_COMPLETE, "stat report -k t", "words\ntime\n");
}

TEST(the_dump_reaches_every_level)
{
	assert_ok(run(QUERY_DUMP, ""));
	assert_non_null(strstr(got.printed, "kperf kvm\toption\t--input\n"));
	assert_non_null(strstr(got.printed, "kperf kvm stat\tcommand\tlive\n"));
	assert_non_null(strstr(got.printed, "kperf kvm stat report\tvalue\ttime\n"));
}

RUN_TESTS(T(each_level_parses_its_own_options), T(a_missing_or_mistyped_subcommand_is_explained),
	  T(help_describes_the_level_asked_for), T(completion_follows_the_subcommands),
	  T(the_dump_reaches_every_level))
