// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/missing-build-ids.h"
#include "archive/rewrite.h"
#include "builtin.h"
#include "io/log.h"

struct error *cmd_inject(const struct invocation *invocation)
{
	struct session_options input = { .globals = invocation->globals };
	const char *output = NULL;
	unsigned int verbose = 0;
	bool build_ids = false;
	const struct option options[] = {
		INPUT_OPTIONS(&input),
		OPT_STRING('o', "output", &output, "file",
			   "where to write (default: standard output)"),
		OPT_FLAG('b', "build-ids", &build_ids,
			 "add the build-ids that the recording lacks"),
		OPT_COUNT('v', "verbose", &verbose, "show each build-id that is added"),
		{},
	};
	AUTO_SESSION struct session session = {};
	AUTO_BUF struct buf records = {};

	TRY(command__parse(invocation, SYNTAX("kperf inject [OPTIONS]", options, OPERANDS_NONE)));
	log__set_level(verbose, false);
	TRY(session__open(&session, &input));
	TRY(build_ids ? missing_build_ids__find(&session, &records) : NULL);
	return rewrite__recording(&session.recording, &records, output ?: "-");
}
