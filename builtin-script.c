// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/log.h"
#include "builtin.h"
#include "report/script.h"
#include "report/summary.h"

static struct error *print_samples(struct session *session, const struct script_options *options,
				   bool header)
{
	AUTO_SCRIPT struct script script = { .session = session, .options = options };
	struct hit hit;

	TRY(script__init(&script));
	if (header)
		summary__header(&session->recording, &script.out);
	while (session__next(session, &hit)) {
		script__print(&script, &hit);
		TRY(buf__flush_if_full(&script.out));
	}
	TRY(buf__flush(&script.out));
	return session__finish(session);
}

struct error *cmd_script(const struct invocation *invocation)
{
	struct script_options chosen = { .max_stack = UINT64_MAX };
	struct session_options input = {};
	unsigned int verbose = 0;
	bool header = false;
	const struct option options[] = {
		INPUT_OPTIONS(&input),
		OPT_CALLBACK('F', "fields", script__parse_fields, &chosen, "list",
			     "the fields to print; +FIELD and -FIELD change the usual ones"),
		OPT_FLAG('G', "hide-call-graph", &chosen.hide_stacks, "leave out stacks"),
		OPT_NUMBER(0, "max-stack", &chosen.max_stack, "n",
			   "print at most this many frames"),
		DEBUGINFOD_OPTION(&input.debuginfod),
		OPT_FLAG(0, "ns", &chosen.nanoseconds, "print times in nanoseconds"),
		OPT_FLAG(0, "header", &header, "describe the recording first"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		{},
	};
	AUTO_SESSION struct session session = {};

	TRY(options__parse(&(struct syntax){ "kperf script [OPTIONS]", options, OPERANDS_NONE },
			   invocation->args));
	log__set_level(verbose, false);
	TRY(session__open(&session, &input));
	return print_samples(&session, &chosen, header);
}
