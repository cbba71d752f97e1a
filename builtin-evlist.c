// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "data/attr.h"
#include "output/stdout.h"
#include "replay/session.h"

struct evlist_options {
	struct session_options input;
	bool verbose, frequency, trace_fields, groups;
};

static void print_fields(const struct recording *recording, const struct event *event,
			 struct buf *out)
{
	const struct tracepoint *tracepoint = recording__tracepoint(recording, event);
	AUTO_VEC string_vec fields = {};

	if (!tracepoint) {
		buf__puts(out, "(not a tracepoint)");
		return;
	}
	buf__puts(out, "trace_fields: ");
	tracepoint__field_names(tracepoint, &fields);
	vec__for_each(field, &fields) {
		buf__puts(out, field == fields.items ? "" : ",");
		buf__text(out, *field);
	}
}

static void print_event(const struct recording *recording, const struct event *event,
			const struct evlist_options *options, struct buf *out)
{
	buf__text(out, event->name);
	if (options->verbose || options->frequency || options->trace_fields)
		buf__puts(out, ": ");
	if (options->verbose)
		attr__describe(&event->attr, ": ", out);
	else if (options->frequency)
		buf__printf(out, "sample_%s=%llu", event->attr.freq ? "freq" : "period",
			    event->attr.sample_period);
	if (options->trace_fields) {
		buf__puts(out, options->verbose || options->frequency ? ", " : "");
		print_fields(recording, event, out);
	}
	buf__putc(out, '\n');
}

/* A group is printed with its leader, as NAME{EVENT,EVENT}. */
static void print_group(const struct event_list *events, const struct event *leader,
			struct buf *out)
{
	AUTO_BUF struct buf names = {};
	size_t count = 0;

	vec__for_each(event, &events->all) {
		if ((*event)->leader != leader->index)
			continue;
		buf__puts(&names, count++ ? "," : "");
		buf__text(&names, (*event)->name);
	}
	if (count > 1)
		buf__text(out, leader->group_name ?: "");
	if (count)
		buf__printf(out, count > 1 ? "{%s}\n" : "%s\n", buf__string(&names));
}

struct error *cmd_evlist(const struct invocation *invocation)
{
	struct evlist_options chosen = { .input.globals = invocation->globals };
	const struct option options[] = {
		INPUT_OPTIONS(&chosen.input),
		OPT_FLAG('F', "freq", &chosen.frequency, "show each event's frequency or period"),
		OPT_FLAG('v', "verbose", &chosen.verbose, "show all of each event's attributes"),
		OPT_FLAG('g', "group", &chosen.groups, "put the events of a group on one line"),
		OPT_FLAG(0, "trace-fields", &chosen.trace_fields, "show the fields of tracepoints"),
		{},
	};
	AUTO_SESSION struct session session = {};
	AUTO_BUF struct buf out = {};

	TRY(command__parse(invocation, SYNTAX("kperf evlist [OPTIONS]", options, OPERANDS_NONE)));
	if (chosen.groups && (chosen.verbose || chosen.frequency || chosen.trace_fields))
		return error__usage("-g cannot be used with -F, -v or --trace-fields");
	TRY(session__open(&session, &chosen.input));
	vec__for_each(event, &session.recording.events.all)
		if (chosen.groups)
			print_group(&session.recording.events, *event, &out);
		else
			print_event(&session.recording, *event, &chosen, &out);
	return buf__flush(&out);
}
