// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "columns/memory-keys.h"
#include "data/data-source.h"
#include "measure/memory-events.h"
#include "measure/preset.h"
#include "output/stdout.h"
#include "print/report-preset.h"
#include "replay/replay.h"

/* The options may stand on either side of the subcommand. */
struct mem_command {
	struct reading_options reading; /* first, since report takes this for its parent's */
	struct memory_events events;
	bool physical_addresses, page_sizes, dumps;
	const char *separator;
};

#define TYPE_OPTION(command)                                                                      \
	OPT_CALLBACK('t', "type", memory_events__parse_operations, &(command)->events.operations, \
		     "types", "load, store or both (the default)",                                \
		     .values = VALUES("load", "store"))

#define COLUMN_OPTIONS(command)                                              \
	OPT_GROUP(OPT_FLAG('p', "phys-data", &(command)->physical_addresses, \
			   "record or show physical addresses"),             \
		  OPT_FLAG(0, "data-page-size", &(command)->page_sizes,      \
			   "record or show the sizes of data pages"),        \
		  OPT_FLAG('D', "dump-raw-samples", &(command)->dumps,       \
			   "print each sample on a line"))

static struct mem_command inherit(const struct invocation *invocation)
{
	if (invocation->parent)
		return *(struct mem_command *)invocation->parent;
	return (struct mem_command){ .reading = reading_options__inherit(invocation) };
}

static struct error *select_events(struct measure_setup *setup, const void *context)
{
	const struct mem_command *command = context;

	setup->sampling.physical_addresses |= command->physical_addresses;
	setup->sampling.data_page_sizes |= command->page_sizes;
	setup->target.cpu_list = setup->target.cpu_list ?: command->reading.input.filter.cpus;
	return memory_events__select(&command->events, setup);
}

static struct error *cmd_mem_record(const struct invocation *invocation)
{
	struct mem_command command = inherit(invocation);
	const struct option options[] = {
		TYPE_OPTION(&command),
		OPT_FLAG('p', NULL, &command.physical_addresses, "the same as --phys-data"),
		MEMORY_EVENT_OPTIONS(&command.events, 0, 'U', 'K'),
		{},
	};

	return record_with_preset(invocation, &(struct preset){ .options = options,
								.adjust = select_events,
								.context = &command });
}

/* The PERF_MEM_OP_ bits that -t asks for. */
static unsigned int wanted_operations(const struct mem_command *command)
{
	return (command->events.operations & MEMORY_LOADS ? PERF_MEM_OP_LOAD : 0) |
	       (command->events.operations & MEMORY_STORES ? PERF_MEM_OP_STORE : 0);
}

struct sample_dump {
	const struct mem_command *command;
	struct locations *locations;
	struct buf out, dso;
};

static struct error *dump_sample(void *state, const struct hit *hit)
{
	struct sample_dump *dump = state;
	const struct sample *sample = &hit->sample;
	const struct location *location = locations__resolve(dump->locations, hit->location);
	const char *separator = dump->command->separator ?: " ";
	struct buf *out = &dump->out;

	if (!data_source__is_among(sample->data_source, wanted_operations(dump->command)))
		return NULL;
	buf__printf(out, "%d%s%d%s0x%" PRIx64 "%s0x%" PRIx64, sample->pid, separator, sample->tid,
		    separator, sample->ip, separator, sample->address);
	if (dump->command->physical_addresses)
		buf__printf(out, "%s0x%016" PRIx64, separator, sample->physical_address);
	if (dump->command->page_sizes) {
		buf__puts(out, separator);
		page_size__describe(sample->data_page_size, out);
	}
	buf__printf(out, "%s%" PRIu64 "%s0x%" PRIx64, separator, sample->weight, separator,
		    sample->data_source);
	dump->dso.len = 0;
	buf__text(&dump->dso, location->dso->kind == DSO_UNKNOWN ? "???" : location->dso->key.path);
	buf__printf(&dump->dso, ":%s", location->name ?: "???");
	if (dump->command->separator)
		buf__field(out, separator, buf__string(&dump->dso), separator);
	else
		buf__printf(out, " %s", buf__string(&dump->dso));
	buf__putc(out, '\n');
	return buf__flush_if_full(out);
}

static struct error *dump_samples(const struct report_preset *preset, struct session *session)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = dump_sample }, {} };
	const struct mem_command *command = preset->context;
	const struct recording *recording = &session->recording;
	struct sample_dump dump = { command, .locations = &session->locations };

	TRY(recording__require(recording, PERF_SAMPLE_DATA_SRC,
			       "data source. Record with 'kperf mem record'."));
	if (command->physical_addresses)
		TRY(recording__require(recording, PERF_SAMPLE_PHYS_ADDR,
				       "physical address. Record with -p."));
	if (command->page_sizes)
		TRY(recording__require(recording, PERF_SAMPLE_DATA_PAGE_SIZE,
				       "page size. Record with --data-page-size."));
	buf__printf(&dump.out, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		    command->physical_addresses ? "PHYS ADDR, " : "",
		    command->page_sizes ? "DATA PAGE SIZE, " : "");

	struct error *err =
		replay__run(session, (struct consumer){ &dump, handlers, .needs = NEEDS_SYMBOLS }) ?:
			buf__flush(&dump.out);

	buf__free(&dump.out);
	buf__free(&dump.dso);
	return err;
}

static struct error *adjust_report(struct report_preset *preset, struct view *view)
{
	struct mem_command *command = preset->context;

	if (!view->is_of_memory)
		return error__usage("--no-mem-mode is for 'kperf report'");
	command->separator = view->text.separator = view->text.separator ?: command->separator;
	preset->show = command->dumps ? dump_samples : NULL;
	view->operations = wanted_operations(command);
	/* A store has no latency and no snoop. */
	if (command->events.operations == MEMORY_STORES)
		view->memory_keys = "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked";
	else if (command->physical_addresses || command->page_sizes)
		view->memory_keys = MEMORY_KEYS;
	view->choice.last_keys = !command->page_sizes ?
					 (command->physical_addresses ? "phys_daddr" : NULL) :
				 command->physical_addresses ? "phys_daddr,data_page_size" :
							       "data_page_size";
	return NULL;
}

static struct error *cmd_mem_report(const struct invocation *invocation)
{
	struct mem_command command = inherit(invocation);
	const struct option options[] = {
		TYPE_OPTION(&command),
		COLUMN_OPTIONS(&command),
		OPT_STRING('x', NULL, &command.separator, "text", "the same as --field-separator"),
		{},
	};

	return report_with_preset(invocation, &(struct report_preset){ options, adjust_report,
								       .is_of_memory = true,
								       .context = &command });
}

struct error *cmd_mem(const struct invocation *invocation)
{
	static const struct command subcommands[] = {
		{ "record", cmd_mem_record,
		  "Sample loads and stores, with their addresses and latencies" },
		{ "report", cmd_mem_report,
		  "Show which accesses took the time, and where they found their data" },
		{},
	};
	struct mem_command command = inherit(invocation);
	struct filter_options *filter = &command.reading.input.filter;
	const struct option options[] = {
		INPUT_OPTIONS(&command.reading.input),
		TYPE_OPTION(&command),
		COLUMN_OPTIONS(&command),
		OPT_STRING('x', "field-separator", &command.separator, "text",
			   "put this between columns, and no padding"),
		OPT_STRING('C', "cpu", &filter->cpus, "list", "only these CPUs"),
		OPT_FLAG('U', "hide-unresolved", &filter->hides_unresolved,
			 "leave out samples whose code has no symbol"),
		{},
	};
	const struct syntax syntax = { "kperf mem [OPTIONS] COMMAND [OPTIONS]", options,
				       OPERANDS_ARE_COMMAND, .subcommands = subcommands };

	TRY(command__parse_except(invocation, &syntax, "record",
				  VALUES("type", "phys-data", "data-page-size", "cpu")));
	return command__dispatch(invocation, &syntax, &command);
}
