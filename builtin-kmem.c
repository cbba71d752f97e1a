// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kmem/kmem.h"
#include "builtin.h"
#include "measure/preset.h"

#define NOT_NAMED (-1)

/* The options may stand on either side of the subcommand. */
struct kmem_command {
	struct reading_options reading;
	struct kmem_options chosen;
	enum kmem_allocator usual;
	/* As in perf, -s and -l are for the allocator and the table that were named last. */
	int allocator, table;
};

static struct error *name_slab(void *value, const char *text UNUSED)
{
	struct kmem_command *command = value;

	command->chosen.allocators[command->allocator = KMEM_SLAB] = true;
	return NULL;
}

static struct error *name_page(void *value, const char *text UNUSED)
{
	struct kmem_command *command = value;

	command->chosen.allocators[command->allocator = KMEM_PAGE] = true;
	return NULL;
}

static struct error *name_callers(void *value, const char *text UNUSED)
{
	struct kmem_command *command = value;

	command->chosen.tables[command->table = KMEM_BY_CALLER] = true;
	return NULL;
}

static struct error *name_addresses(void *value, const char *text UNUSED)
{
	struct kmem_command *command = value;

	command->chosen.tables[command->table = KMEM_BY_ADDRESS] = true;
	return NULL;
}

static bool is_meant(int named, int index)
{
	return named == NOT_NAMED || named == index;
}

static struct error *set_sort(void *value, const char *text)
{
	struct kmem_command *command = value;

	for (int allocator = 0; allocator < KMEM_ALLOCATORS; allocator++)
		for (int table = 0; table < KMEM_TABLES; table++)
			if (is_meant(command->allocator, allocator) &&
			    is_meant(command->table, table))
				command->chosen.sort[allocator][table] = text;
	return NULL;
}

static struct error *set_lines(void *value, const char *text)
{
	struct kmem_command *command = value;

	if (!text__to_u64(text, &command->chosen.held_lines) || !command->chosen.held_lines)
		return error__usage("--line takes a number above 0, not '%s'", text);
	for (int table = 0; table < KMEM_TABLES; table++)
		if (is_meant(command->table, table))
			command->chosen.lines[table] = command->chosen.held_lines;
	return NULL;
}

#define ALLOCATOR_OPTIONS(command)                                                         \
	OPT_GROUP(OPT_CALLBACK(0, "slab", name_slab, command, NULL,                        \
			       "kmalloc() and the slab caches (the default)"),             \
		  OPT_CALLBACK(0, "page", name_page, command, NULL, "the page allocator"), \
		  OPT_SETTING(ENUM, "kmem.default", &(command)->usual,                     \
			      .values = VALUES("slab", "page")))

#define KMEM_OPTIONS(command)                                                                      \
	OPT_GROUP(ALLOCATOR_OPTIONS(command),                                                      \
		  OPT_CALLBACK(0, "caller", name_callers, command, NULL, "a table of call sites"), \
		  OPT_CALLBACK(0, "alloc", name_addresses, command, NULL, "a table of addresses"), \
		  OPT_FLAG(0, "live", &(command)->chosen.live,                                     \
			   "only what is still held at the end, and its stacks"),                  \
		  OPT_CALLBACK('s', "sort", set_sort, command, "keys", "sort the table by these",  \
			       .values = KMEM_KEY_NAMES),                                          \
		  OPT_CALLBACK('l', "line", set_lines, command, "n", "print only the first rows"), \
		  OPT_NUMBER(0, "max-stack", &(command)->chosen.max_stack, "n",                    \
			     "tell stacks apart by this many frames (default: 16)"),               \
		  OPT_FLAG(0, "raw-ip", &(command)->chosen.raw_addresses,                          \
			   "print call sites as addresses"),                                       \
		  OPT_STRING(0, "time", &(command)->reading.input.filter.times, "range",           \
			     "only these times, as START,STOP"),                                   \
		  FUNCTION_OPTIONS(&(command)->reading.input),                                     \
		  ANALYSIS_OPTIONS(&(command)->reading))

static struct kmem_command inherit(const struct invocation *invocation)
{
	if (invocation->parent)
		return *(struct kmem_command *)invocation->parent;
	return (struct kmem_command){ reading_options__inherit(invocation), .chosen.max_stack = 16,
				      .allocator = NOT_NAMED, .table = NOT_NAMED };
}

static struct kmem_options with_allocator(const struct kmem_command *command)
{
	struct kmem_options chosen = command->chosen;

	chosen.allocators[command->usual] |= command->allocator == NOT_NAMED;
	return chosen;
}

static struct error *select_events(struct measure_setup *setup, const void *command)
{
	const struct kmem_options chosen = with_allocator(command);

	return kmem__select_events(setup, &chosen);
}

static struct error *cmd_kmem_record(const struct invocation *invocation)
{
	struct kmem_command command = inherit(invocation);
	const struct option options[] = { ALLOCATOR_OPTIONS(&command), {} };

	return record_with_preset(invocation, &(struct preset){ .options = options,
								.adjust = select_events,
								.context = &command });
}

static struct error *show(const struct kmem_command *command)
{
	AUTO_ANALYSIS struct analysis analysis = { command->reading,
						   .recorder = "kperf kmem record" };
	const struct kmem_options chosen = with_allocator(command);

	if (strchr(command->reading.input.filter.times ?: "", ' ') && chosen.live)
		return error__usage("with --live, --time takes one range");
	return kmem__stat(&analysis, &chosen);
}

static struct error *cmd_kmem_stat(const struct invocation *invocation)
{
	struct kmem_command command = inherit(invocation);
	const struct option options[] = { KMEM_OPTIONS(&command), {} };

	TRY(command__parse(invocation,
			   SYNTAX("kperf kmem stat [OPTIONS]", options, OPERANDS_NONE)));
	return show(&command);
}

struct error *cmd_kmem(const struct invocation *invocation)
{
	static const struct command subcommands[] = {
		{ "record", cmd_kmem_record, "Record the kernel's allocations and frees" },
		{ "stat", cmd_kmem_stat,
		  "Show who allocated, what was wasted and what is still held" },
		{},
	};
	struct kmem_command command = inherit(invocation);
	const struct option options[] = { KMEM_OPTIONS(&command),
					  PAGER_SETTING(invocation->globals, "kmem"),
					  {} };
	const struct syntax syntax = { "kperf kmem [OPTIONS] COMMAND [OPTIONS]", options,
				       OPERANDS_ARE_COMMAND, .subcommands = subcommands };

	TRY(command__parse_except(invocation, &syntax, "record", VALUES("slab", "page")));
	if (!*invocation->args && (command.chosen.live || command.table != NOT_NAMED))
		return show(&command);
	return command__dispatch(invocation, &syntax, &command);
}
