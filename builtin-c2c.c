// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/c2c/report.h"
#include "builtin.h"
#include "io/log.h"
#include "measure/memory-events.h"
#include "measure/preset.h"

#define NODE_DETAILS 3

static struct error *select_events(struct measure_setup *setup, const void *events)
{
	setup->sampling.cpus = true;
	setup->sampling.physical_addresses = true;
	return memory_events__select(events, setup);
}

static struct error *cmd_c2c_record(const struct invocation *invocation)
{
	struct memory_events events = {};
	const struct option options[] = { MEMORY_EVENT_OPTIONS(&events, 'l', 'u', 'k'), {} };

	return record_with_preset(invocation, &(struct preset){ .options = options,
								.adjust = select_events,
								.context = &events });
}

static struct error *cmd_c2c_report(const struct invocation *invocation)
{
	struct reading_options reading = reading_options__inherit(invocation);
	struct c2c_options chosen = { .coalesce = "iaddr",
				      .keys[C2C_BY_CODE] = true,
				      .callgraph = CALLGRAPH_DEFAULTS };
	bool stdio = true;
	const struct option options[] = {
		INPUT_OPTIONS(&reading.input),
		OPT_ENUM('d', "display", &chosen.display, VALUES("", "tot", "lcl", "rmt", "peer"),
			 "rank by all, local or remote HITMs, or by loads from a peer"),
		OPT_CALLBACK('c', "coalesce", c2c__parse_coalesce, &chosen, "keys",
			     "tell a line's rows apart by these (default: iaddr)",
			     .values = VALUES("pid", "tid", "iaddr", "dso")),
		OPT_COUNT('N', "node-info", &chosen.node_detail,
			  "add each node's shares, or if given twice its CPUs"),
		OPT_CALLBACK('g', "call-graph", callgraph__parse, &chosen.callgraph, "style",
			     "how to print call graphs (default: graph,0.5,callee)",
			     .fallback = "graph",
			     .values = VALUES("graph", "fractal", "flat", "folded", "none",
					      "caller", "callee")),
		OPT_FLAG(0, "double-cl", &chosen.double_lines,
			 "take each aligned pair of cache lines as one"),
		OPT_FLAG(0, "variables", &chosen.shows_variables,
			 "name the variable at each offset"),
		FILTER_OPTIONS(&reading.input.filter, 0, 0, 'C'),
		OPT_FLAG(0, "stats", &chosen.stats, "print only the totals"),
		OPT_FLAG(0, "full-symbols", &chosen.full_symbols,
			 "do not cut the names of functions"),
		OPT_FLAG(0, "no-source", &chosen.no_source, "leave out source lines"),
		OPT_FLAG(0, "show-all", &chosen.show_all,
			 "show lines with less than 0.1% of the contention too"),
		OPT_FLAG(0, "stdio", &stdio, "print text, which is all that c2c has"),
		STITCH_OPTION(&reading.input),
		SYMBOL_OPTIONS(&reading.input),
		OPT_COUNT('v', "verbose", &reading.verbose,
			  "say where missing files were looked for"),
		PAGER_SETTING(invocation->globals, "c2c"),
		{},
	};
	AUTO_SESSION struct session session = {};

	TRY(command__parse(invocation,
			   SYNTAX("kperf c2c report [OPTIONS]", options, OPERANDS_NONE)));
	if (!stdio)
		return error__usage("c2c has no browser, so it cannot take --no-stdio");
	if (chosen.callgraph.has_history)
		return error__usage("c2c's call graphs cannot have branches");
	log__set_level(reading.verbose, false);
	chosen.node_detail %= NODE_DETAILS;
	reading.input.shows_progress = true;
	reading.input.explains = !chosen.stats;
	TRY(session__open(&session, &reading.input));
	TRY(c2c__report(&session, chosen, wants_pager(invocation->globals)));
	session__warn_of_losses(&session);
	return session__finish(&session);
}

struct error *cmd_c2c(const struct invocation *invocation)
{
	static const struct command subcommands[] = {
		{ "record", cmd_c2c_record,
		  "Sample loads and stores, with their CPUs and physical addresses" },
		{ "report", cmd_c2c_report,
		  "Show the contended cache lines, and who touches each" },
		{},
	};
	const struct syntax syntax = { "kperf c2c COMMAND [OPTIONS]", NULL, OPERANDS_ARE_COMMAND,
				       .subcommands = subcommands };

	TRY(command__parse(invocation, &syntax));
	return command__dispatch(invocation, &syntax, NULL);
}
