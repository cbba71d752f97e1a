// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "builtin.h"
#include "io/changed-files.h"
#include "measure/live.h"
#include "print/script.h"

#define USAGE \
	"kperf trace [OPTIONS] --probe 'SPEC'... | -e EVENT... [-a | -p PID | -- COMMAND [ARGS]]"
#define LATENCY_MS 40
#define SEND_SIZE (1 << 16)

static struct error *send_text(void *output, struct buf *text)
{
	size_t size = text->len;

	text->len = 0;
	TRY(changed_files__check());
	return backlog__add(output, text->data, size);
}

static struct error *trace(struct measure_setup *setup, const struct script_options *options)
{
	AUTO_BACKLOG struct backlog output = {};
	AUTO_LIVE struct live live = {};
	/* Printing a hit may cause another, so our own are left out. */
	AUTO_SCRIPT struct script script = { &live.session, options,   send_text,
					     &output,	    SEND_SIZE, .hidden_pid = getpid() };

	TRY(live__start(&live, setup, &(struct session_options){ .globals = setup->globals },
			LATENCY_MS));
	backlog__open(&output, STDOUT_FILENO, "the output");
	live.source.output = &output;
	TRY(script__init(&script));
	TRY(live__attach(&live, script__consumer(&script)));
	TRY(send_text(&output, &script.out));
	while (!live.source.run.ended) {
		TRY(live__next_batch(&live));
		TRY(send_text(&output, &script.out));
	}
	source__stop_command(&live.source);
	TRY(backlog__flush(&output));
	return source__outcome(&live.source, setup->request.options.inexact);
}

struct error *cmd_trace(const struct invocation *invocation)
{
	AUTO_MEASURE_SETUP struct measure_setup setup = MEASURE_SETUP_DEFAULTS(invocation->globals);
	struct script_options printing = { .max_stack = UINT64_MAX };
	const struct option options[] = {
		MEASURE_OPTIONS(&setup),
		OPT_FLAG(0, "no-inherit", &setup.target.no_inherit,
			 "leave out the threads and processes that the target starts"),
		OPT_CALLBACK(0, "fields", script__parse_fields, &printing, "list",
			     "the fields to print, as in kperf script -F"),
		OPT_NUMBER(0, "max-stack", &printing.max_stack, "n",
			   "print at most this many frames"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX(USAGE, options, OPERANDS_ARE_COMMAND)));
	if (!setup.events.len && !setup.request.probes.len)
		return error__usage("nothing to trace: give --probe or -e");
	setup.sampling.cpus = printing.added & FIELD_CPU;
	TRY(measure_setup__prepare(&setup, invocation->args));
	return measure_setup__finish(&setup, trace(&setup, &printing));
}
