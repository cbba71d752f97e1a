// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "base/log.h"
#include "builtin.h"
#include "record/live.h"
#include "report/script.h"

#define USAGE \
	"kperf trace [OPTIONS] --probe 'SPEC'... | -e EVENT... [-a | -p PID | -- COMMAND [ARGS]]"
#define LATENCY_MS 40

static struct error *print_batch(struct script *script)
{
	int self = getpid();
	struct hit hit;

	while (session__next(script->session, &hit)) {
		/* Printing a hit may cause another. */
		if (hit.sample.pid != self)
			script__print(script, &hit);
		TRY(buf__flush_if_full(&script->out));
	}
	TRY(buf__flush(&script->out));
	return session__finish(script->session);
}

static struct error *trace(struct plan *plan, const struct script_options *options)
{
	AUTO_LIVE struct live live = {};
	AUTO_SCRIPT struct script script = { .session = &live.session, .options = options };

	TRY(live__start(&live, plan, &(struct session_options){}, LATENCY_MS));
	TRY(script__init(&script));
	TRY(print_batch(&script));
	while (!live.source.ended) {
		TRY(live__next_batch(&live));
		TRY(print_batch(&script));
	}
	losses__warn(&live.source.losses);

	int status = source__exit_status(&live.source);

	TRY(kprobe_audit__enforce(&live.source.audit, plan->request.options.inexact));
	return status ? error__exit(status) : NULL;
}

struct error *cmd_trace(const struct invocation *invocation)
{
	AUTO_PLAN struct plan plan = PLAN_DEFAULTS;
	struct script_options printing = { .max_stack = UINT64_MAX };
	const struct option options[] = {
		PLAN_OPTIONS(&plan),
		OPT_CALLBACK(0, "fields", script__parse_fields, &printing, "list",
			     "the fields to print, as in kperf script -F"),
		OPT_NUMBER(0, "max-stack", &printing.max_stack, "n",
			   "print at most this many frames"),
		{},
	};

	TRY(options__parse(&(struct syntax){ USAGE, options, OPERANDS_ARE_COMMAND },
			   invocation->args));
	if (!plan.events.len && !plan.request.probes.len)
		return error__usage("nothing to trace: give --probe or -e");
	TRY(plan__prepare(&plan, invocation->args));
	return plan__finish(&plan, trace(&plan, &printing));
}
