// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"
#include "builtin.h"
#include "io/log.h"
#include "reader/input.h"
#include "script/sample-json.h"

static struct error *check_output(const char *path, const struct session_options *input)
{
	struct stat st;

	if (streq(path, "-") || stat(path, &st) || !S_ISREG(st.st_mode))
		return NULL;
	if (input__is_at(input->input, path))
		return error__new("%s is the recording itself", path);
	return input->force ? NULL : error__new("%s exists; -f replaces it", path);
}

static struct error *run_convert(const struct invocation *invocation)
{
	struct session_options input = { .globals = invocation->globals, .explains = true };
	struct sample_json_options contents = {};
	unsigned int verbose = 0;
	const char *output = NULL;
	const struct option options[] = {
		OPT_STRING('i', "input", &input.input, "file",
			   "the recording (default: perf.data)"),
		OPT_STRING(0, "to-json", &output, "file",
			   "write JSON there, or to standard output for -"),
		OPT_FLAG('f', "force", &input.force,
			 "replace that file, and read a recording that another user owns"),
		OPT_FLAG(0, "all", &contents.adds_records, "add the records of tasks and mappings"),
		OPT_FLAG(0, "tod", &contents.uses_wall_clock,
			 "give times in nanoseconds since 1970"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		OPT_REFUSED(0, "to-ctf",
			    "kperf does not write the Common Trace Format; use --to-json"),
		{},
	};
	AUTO_SESSION struct session session = {};
	AUTO_SINK struct sink sink = {};
	u64 samples;

	TRY(command__parse(invocation, SYNTAX("kperf data convert [OPTIONS] --to-json FILE",
					      options, OPERANDS_NONE)));
	if (!output)
		return error__usage("name the output with --to-json");
	log__set_level(verbose, false);
	TRY(sink__check(output));
	TRY(check_output(output, &input));
	TRY(session__open(&session, &input));
	vec__push(&sink.sources, session.recording.stat);
	TRY(sink__open(&sink, output));
	TRY(sample_json__write(&session, contents, &sink, &samples));
	TRY(session__finish(&session));
	TRY(sink__finish(&sink));
	log__info("[ kperf data convert: wrote %s (%" PRIu64 " sample%s) ]", sink.name, samples,
		  plural(samples));
	return NULL;
}

struct error *cmd_data(const struct invocation *invocation)
{
	static const struct command commands[] = {
		{ "convert", run_convert, "Write a recording's samples as JSON" },
		{},
	};
	const struct syntax syntax = { "kperf data COMMAND [OPTIONS]", NULL, OPERANDS_ARE_COMMAND,
				       .subcommands = commands };

	TRY(command__parse(invocation, &syntax));
	return command__dispatch(invocation, &syntax, NULL);
}
