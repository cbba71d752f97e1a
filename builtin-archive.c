// SPDX-License-Identifier: GPL-2.0-or-later
#include <time.h>

#include "archive/create.h"
#include "archive/tarball-writer.h"
#include "builtin.h"
#include "data/input.h"
#include "io/log.h"

static const char *default_output(struct arena *arena, const char *input, bool all,
				  time_t source_date)
{
	time_t now = time(NULL);
	struct tm parts;
	char date[32];

	strftime(date, sizeof(date), "%Y%m%d-%H%M%S",
		 source_date < 0 ? localtime_r(&now, &parts) : gmtime_r(&source_date, &parts));
	return all ? arena__printf(arena, "perf.all-%s.tar.bz2", date) :
		     arena__printf(arena, "%s.tar.bz2", input);
}

struct error *cmd_archive(const struct invocation *invocation)
{
	struct session_options input = { .globals = invocation->globals };
	const char *output = NULL, **args = invocation->args;
	bool all = false;
	const struct option options[] = {
		INPUT_OPTIONS(&input),
		OPT_STRING('o', "output", &output, "file",
			   "where to write (default: RECORDING.tar.bz2)"),
		OPT_FLAG(0, "all", &all, "include the recording itself"),
		{},
	};
	AUTO_SESSION struct session session = {};
	AUTO_ARENA struct arena arena = {};
	time_t source_date;

	TRY(command__parse(invocation, SYNTAX("kperf archive [OPTIONS] [RECORDING]", options,
					      OPERANDS_ANYWHERE)));
	if (args[0] && (args[1] || input.input))
		return error__usage("name one recording");
	input.input = args[0] ?: input.input;
	TRY(input.input ? NULL : input__choose(INPUT_NAMED, &input.input));
	if (streq(input.input, "-") && (all || !output))
		return error__usage(
			"a recording from standard input needs -o, and cannot be included by --all");
	TRY(tarball__source_date(&source_date));
	output = output ?: default_output(&arena, input.input, all, source_date);
	if (input__is_at(input.input, output))
		return error__usage("the archive would replace the recording");
	TRY(session__open(&session, &input));
	TRY(archive__create(&session, output,
			    all ? session.archive.recording ?: input.input : NULL));
	if (streq(output, "-"))
		return NULL;
	if (all)
		log__info("Wrote %s. On any machine:\n\n\tkperf report -i %s\n", output,
			  path__base(output));
	else
		log__info(
			"Wrote %s. Where the report is to be made:\n\n\tmkdir -pm 700 ~/.debug && tar xf %s -C ~/.debug\n",
			output, path__base(output));
	return NULL;
}
