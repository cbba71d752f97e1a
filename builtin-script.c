// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "builtin.h"
#include "io/log.h"
#include "output/async-writer.h"
#include "output/pager.h"
#include "print/script.h"
#include "print/summary.h"
#include "replay/replay.h"

static struct error *send_text(void *writer, struct buf *text)
{
	return async_writer__send(writer, text);
}

static struct error *print_samples(struct session *session, const struct script_options *options,
				   bool header, bool paged)
{
	AUTO_PAGER struct pager pager = {};
	AUTO_ASYNC_WRITER struct async_writer writer = {};
	AUTO_SCRIPT struct script script = { session, options, send_text, &writer,
					     .flush_size = ASYNC_WRITER_BATCH };

	TRY(script__init(&script));
	pager__start(&pager, paged);
	if (header)
		summary__header(&session->recording, false, &script.out);

	/* What came before a damaged record is printed too. */
	AUTO_ERROR struct error *err = replay__run(session, script__consumer(&script));

	return async_writer__finish(&writer, &script.out) ?: take(err);
}

struct error *cmd_script(const struct invocation *invocation)
{
	struct script_options chosen = { .max_stack = UINT64_MAX };
	struct reading_options inherited = reading_options__inherit(invocation);
	struct session_options input = inherited.input;
	unsigned int verbose = inherited.verbose;
	bool header = false, quiet = inherited.quiet;
	const struct option options[] = {
		INPUT_OPTIONS(&input),
		OPT_CALLBACK('F', "fields", script__parse_fields, &chosen, "list",
			     "the fields to print; +FIELD and -FIELD change the usual ones"),
		OPT_FLAG('G', "hide-call-graph", &chosen.hide_stacks, "leave out stacks"),
		OPT_NUMBER(0, "max-stack", &chosen.max_stack, "n",
			   "print at most this many frames"),
		INLINE_OPTION(&input),
		OPT_FLAG(0, "ns", &chosen.nanoseconds, "print times in nanoseconds"),
		OPT_FLAG(0, "header", &header, "describe the recording first"),
		OPT_FLAG(0, "show-mmap-events", &chosen.mappings, "print mappings too"),
		OPT_FLAG(0, "show-task-events", &chosen.tasks, "print forks, names and exits too"),
		OPT_FLAG(0, "show-switch-events", &chosen.switches, "print context switches too"),
		OPT_FLAG(0, "show-lost-events", &chosen.losses, "print losses too"),
		FILTER_OPTIONS(&input.filter, 'c', 0, 'C'),
		SWITCH_OPTIONS(&input.filter.switches),
		SYMBOL_OPTIONS(&input),
		STITCH_OPTION(&input),
		OPT_FLAG('q', "quiet", &quiet, "print no warnings or notes"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		PAGER_SETTING(invocation->globals, "script"),
		{},
	};
	AUTO_SESSION struct session session = {};

	TRY(command__parse(invocation, SYNTAX("kperf script [OPTIONS]", options, OPERANDS_NONE)));
	if (inherited.dumps || inherited.is_json)
		return error__usage("-D and --format are not for script");
	log__set_level(verbose, quiet);
	input.explains = !quiet;
	input.in_windows = !header;
	/* Output to a terminal or a pipe shows its own progress, and a bar would cut into it. */
	input.shows_progress = !quiet && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;
	TRY(session__open(&session, &input));
	TRY(print_samples(&session, &chosen, header, wants_pager(input.globals)));
	return session__finish(&session);
}
