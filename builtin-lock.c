// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lock/lock.h"
#include "builtin.h"

#define LOCK_ANALYSIS(invocation)                                                     \
	{                                                                             \
		reading_options__inherit(invocation), .recorder = "kperf lock record" \
	}
#define LOCK_FIELDS \
	VALUES("acquired", "contended", "avg_wait", "wait_total", "wait_max", "wait_min")

/* -k is the sort key here. */
#define LOCK_INPUT_OPTIONS(reading)                                                   \
	OPT_GROUP(OPT_STRING(0, "vmlinux", &(reading)->input.paths.vmlinux, "file",   \
			     "the kernel's image"),                                   \
		  OPT_STRING(0, "kallsyms", &(reading)->input.paths.kallsyms, "file", \
			     "the kernel's symbols"),                                 \
		  SYMFS_OPTION(&(reading)->input.paths.root), ANALYSIS_OPTIONS(reading))

#define LOCK_TABLE_OPTIONS(table)                                                     \
	OPT_GROUP(OPT_STRING('k', "key", &(table)->keys, "fields", "sort by these",   \
			     .values = LOCK_FIELDS),                                  \
		  OPT_STRING('F', "field", &(table)->fields, "fields", "print these", \
			     .values = LOCK_FIELDS),                                  \
		  OPT_NUMBER('E', "entries", &(table)->entries, "n", "print only the first rows"))

static struct error *cmd_lock_record(const struct invocation *invocation)
{
	const struct preset preset = invocation->query ? (struct preset){} : lock__preset();

	return record_with_preset(invocation, &preset);
}

struct contention_choices {
	bool is_live, by_thread, by_address, by_holder, entries_given;
};

static struct error *check_contention(const struct contention_choices *choices,
				      const struct analysis *analysis, const struct target *target,
				      const char *const *command)
{
	if (choices->by_address && (choices->by_thread || choices->by_holder))
		return error__usage("-l cannot be used with -t or -o");
	if (choices->is_live && (analysis->options.input.input || analysis->options.dumps))
		return error__usage("-b measures live, so -i and -D do not apply");
	if (!choices->is_live && (*command || target->all_cpus || target->cpu_list ||
				  target__has_tasks(target) || choices->entries_given))
		return error__usage(
			"a command, -a, -C, -p, --tid and -M go with -b, which measures live");
	return NULL;
}

static struct error *cmd_lock_contention(const struct invocation *invocation)
{
	AUTO_ANALYSIS struct analysis analysis = LOCK_ANALYSIS(invocation);
	AUTO_MEASURE_SETUP struct measure_setup setup = MEASURE_SETUP_DEFAULTS(invocation->globals);
	struct lock_options lock = { .stats.max_stack = 8, .holder_entries = 65536 };
	struct contention_choices choices = {};
	const struct option options[] = {
		OPT_FLAG('t', "threads", &choices.by_thread, "a row for each thread that waited"),
		OPT_FLAG('l', "lock-addr", &choices.by_address, "a row for each lock"),
		OPT_FLAG('o', "lock-owner", &choices.by_holder,
			 "a row for each thread that held one"),
		LOCK_TABLE_OPTIONS(&lock.table),
		OPT_STRING('x', "field-separator", &lock.table.separator, "text",
			   "print plain numbers with this between them"),
		OPT_STRING('Y', "type-filter", &lock.stats.types, "types",
			   "only these kinds of lock",
			   .values = VALUES("spinlock", "mutex", "rwsem", "rwlock", "semaphore",
					    "rt-mutex", "rwlock-rt", "pcpu-sem")),
		OPT_STRING('L', "lock-filter", &lock.stats.locks, "locks",
			   "only the locks of these names or addresses"),
		OPT_STRING('S', "callstack-filter", &lock.stats.functions, "names",
			   "only waits below a function with one of these in its name"),
		OPT_NUMBER(0, "max-stack", &lock.stats.max_stack, "n",
			   "with -v, print this many frames (default: 8)"),
		OPT_NUMBER(0, "stack-skip", &lock.stats.stack_skip, "n",
			   "look for the caller only after this many frames"),
		OPT_FLAG('b', "use-bpf", &choices.is_live, "measure live, and find the holders"),
		OPT_FLAG('a', "all-cpus", &setup.target.all_cpus, "everything on every CPU"),
		OPT_STRING('C', "cpu", &setup.target.cpu_list, "list", "everything on these CPUs"),
		OPT_STRING('p', "pid", &setup.target.pid_list, "list", "these running processes"),
		OPT_STRING(0, "tid", &setup.target.tid_list, "list", "these running threads"),
		OPT_NUMBER('M', "map-nr-entries", &lock.holder_entries, "n",
			   "room for this many holders between two reads",
			   .given = &choices.entries_given),
		LOCK_INPUT_OPTIONS(&analysis.options),
		{},
	};

	TRY(command__parse(
		invocation,
		SYNTAX("kperf lock contention [OPTIONS]\n"
		       "kperf lock contention -b [OPTIONS] [-a | -p PID] [-- COMMAND [ARGS]]",
		       options, OPERANDS_ARE_COMMAND)));
	TRY(check_contention(&choices, &analysis, &setup.target, invocation->args));
	if (lock.table.separator && (analysis.options.is_json || !*lock.table.separator))
		return error__usage("-x takes a separator, and is not for JSON");
	lock.stats.grouping = choices.by_holder	 ? LOCKS_BY_HOLDER :
			      choices.by_thread	 ? LOCKS_BY_THREAD :
			      choices.by_address ? LOCKS_BY_ADDRESS :
						   LOCKS_BY_CALLER;
	lock.stats.by_stack = analysis.options.verbose && lock.stats.grouping == LOCKS_BY_CALLER;
	if (!choices.is_live)
		return lock__read(&analysis, &lock);
	return measure_setup__finish(&setup,
				     lock__measure(&analysis, &lock, &setup, invocation->args));
}

static struct error *cmd_lock_report(const struct invocation *invocation)
{
	AUTO_ANALYSIS struct analysis analysis = LOCK_ANALYSIS(invocation);
	struct lock_options lock = { .table.layout = LAYOUT_REPORT };
	bool by_thread = false, by_name = false;
	const struct option options[] = {
		OPT_FLAG('t', "threads", &by_thread, "a row for each thread"),
		OPT_FLAG('c', "combine-locks", &by_name,
			 "one row for the locks of a lockdep class"),
		LOCK_TABLE_OPTIONS(&lock.table),
		LOCK_INPUT_OPTIONS(&analysis.options),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf lock report [OPTIONS]", options, OPERANDS_NONE)));
	if (by_thread && by_name)
		return error__usage("-c cannot be used with -t");
	lock.stats.grouping = by_thread ? LOCKS_BY_THREAD :
			      by_name	? LOCKS_BY_NAME :
					  LOCKS_BY_ADDRESS;
	return lock__read(&analysis, &lock);
}

static struct error *cmd_lock_info(const struct invocation *invocation)
{
	AUTO_ANALYSIS struct analysis analysis = LOCK_ANALYSIS(invocation);
	struct lock_options lock = { .table.layout = LAYOUT_INFO };
	bool threads = false, locks = false;
	const struct option options[] = {
		OPT_FLAG('t', "threads", &threads, "list the threads"),
		OPT_FLAG('m', "map", &locks, "list the locks, by address"),
		LOCK_INPUT_OPTIONS(&analysis.options),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf lock info [OPTIONS] -t | -m", options, OPERANDS_NONE)));
	if (threads == locks)
		return error__usage("give -t for the threads, or -m for the locks");
	lock.stats.grouping = threads ? LOCKS_BY_THREAD : LOCKS_BY_ADDRESS;
	return lock__read(&analysis, &lock);
}

struct error *cmd_lock(const struct invocation *invocation)
{
	static const struct command subcommands[] = {
		{ "record", cmd_lock_record, "Record the waits for the kernel's locks" },
		{ "contention", cmd_lock_contention, "Show who waited, by caller, thread or lock" },
		{ "report", cmd_lock_report, "Show the acquisitions and waits of each lock" },
		{ "info", cmd_lock_info, "List the threads or the locks of a recording" },
		{ "script", cmd_script, "Print each event" },
		{},
	};
	struct reading_options reading = reading_options__inherit(invocation);
	const struct option options[] = { LOCK_INPUT_OPTIONS(&reading),
					  PAGER_SETTING(invocation->globals, "lock"),
					  {} };
	const struct syntax syntax = { "kperf lock [OPTIONS] COMMAND [OPTIONS]", options,
				       OPERANDS_ARE_COMMAND, .subcommands = subcommands };

	TRY(command__parse_except(invocation, &syntax, "record", VALUES(NULL)));
	return command__dispatch(invocation, &syntax, &reading);
}
