// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lock/lock.h"

#include "analysis/lock/waits.h"
#include "io/log.h"
#include "measure/live.h"
#include "sys/cpus.h"

#define BATCH_INTERVAL_MS 100
/* Room in a stack for the lock's own functions. */
#define LOCK_FRAMES 8
#define FRAMES_MAX 127
#define KERNEL_NEEDS "Linux 5.19, or CONFIG_LOCK_STAT"

#define CONTENTION_EVENTS "lock:contention_begin", "lock:contention_end"
#define LOCKDEP_EVENTS \
	"lock:lock_acquire", "lock:lock_acquired", "lock:lock_contended", "lock:lock_release"

struct lock_run {
	struct lock_stats stats;
	struct lock_waits waits;
	struct lock_table table;
	struct lock_holders holders;
};

struct preset lock__preset(void)
{
	static const char *const stock[] = { CONTENTION_EVENTS, NULL };
	static const char *const both[] = { CONTENTION_EVENTS, LOCKDEP_EVENTS, NULL };
	static const char *const lockdep[] = { LOCKDEP_EVENTS, NULL };

	return (struct preset){ !preset__kernel_has("lock:lock_contended")  ? stock :
				preset__kernel_has("lock:contention_begin") ? both :
									      lockdep,
				KERNEL_NEEDS, .call_graph = "fp,16" };
}

static struct error *lock_run__init(struct lock_run *run, struct analysis *analysis,
				    const struct lock_options *options, struct session *session)
{
	run->stats = (struct lock_stats){ &options->stats, .session = session };
	run->waits = (struct lock_waits){ analysis, .stats = &run->stats };
	run->table = (struct lock_table){ &options->table, &run->stats, &analysis->rows,
					  .has_heading = !analysis->options.quiet };
	return lock_stats__init(&run->stats) ?: lock_table__init(&run->table);
}

static void lock_run__free(struct lock_run *run)
{
	lock_holders__close(&run->holders);
	lock_table__free(&run->table);
	lock_waits__free(&run->waits);
	lock_stats__free(&run->stats);
}

static void warn_of_omissions(const struct lock_run *run)
{
	bool lacks_callers = false;

	lock_waits__warn_unfinished(&run->waits);
	vec__for_each(row, &run->stats.rows)
		lacks_callers |= row->contended && row->first.caller == NO_LOCATION;
	if (lacks_callers && run->stats.options->grouping == LOCKS_BY_CALLER)
		log__warn(
			"a caller is Unknown where its stack is too short, or the kernel's symbols "
			"are missing. Run as root, or use --kallsyms or --vmlinux.");
	if (run->stats.options->locks && !run->stats.rows.len)
		log__warn("no wait was for a lock that -L names; -l lists those that there were");
}

/* Lockdep sees every acquisition and so each holder, but not the kind of lock. */
static struct error *choose_events(struct analysis *analysis, const struct lock_options *options,
				   bool *of_lockdep)
{
	bool has_lockdep = analysis__has_event(analysis, "lock:lock_contended");
	bool wants_holders = options->stats.grouping == LOCKS_BY_HOLDER;

	*of_lockdep = has_lockdep && (options->table.layout != LAYOUT_CONTENTION || wants_holders ||
				      !analysis__has_event(analysis, "lock:contention_begin"));
	TRY(*of_lockdep ? NULL : analysis__require(analysis, "lock:contention_begin"));
	if (wants_holders && !has_lockdep)
		return error__new("%s does not tell who held a lock, as only lockdep's events do. "
				  "Measure live, with -b.",
				  analysis->session.recording.path);
	if (options->stats.types && *of_lockdep)
		return error__new(
			"lockdep's events do not tell a lock's type, which -Y chooses by");
	if (options->stats.grouping != LOCKS_BY_CALLER && !options->stats.functions)
		return NULL;
	return analysis__require_stacks(analysis, *of_lockdep ? "lock:lock_contended" :
								"lock:contention_begin");
}

struct error *lock__read(struct analysis *analysis, const struct lock_options *options)
{
	GUARD(lock_run__free) struct lock_run run = {};
	bool of_lockdep;

	TRY(lock_run__init(&run, analysis, options, &analysis->session));
	TRY(analysis__open(analysis));
	TRY(choose_events(analysis, options, &of_lockdep));
	run.waits.lacks_cpus = !analysis__has_all_cpus(analysis);
	TRY(analysis__replay(analysis, lock_waits__consumer(&run.waits, of_lockdep)));
	TRY(lock_table__print(&run.table));
	TRY(analysis__finish(analysis));
	warn_of_omissions(&run);
	return NULL;
}

/* The holders are an extra, unless the rows are theirs. */
static struct error *watch_holders(struct lock_run *run, const struct lock_options *options)
{
	struct error *err =
		error__prefix(lock_holders__open(&run->holders, options->holder_entries),
			      "cannot tell who holds a lock: ");

	if (!err)
		run->waits.holders = &run->holders;
	else if (options->stats.grouping == LOCKS_BY_HOLDER)
		return err;
	else
		log__warn_error(err);
	return NULL;
}

static struct error *prepare(struct measure_setup *setup, const struct lock_stats_options *options,
			     const char *const *command)
{
	bool needs_stacks = options->grouping == LOCKS_BY_CALLER || options->functions;
	u64 depth = options->functions ? FRAMES_MAX :
					 min(options->max_stack, FRAMES_MAX) +
						 min(options->stack_skip, FRAMES_MAX) + LOCK_FRAMES;
	AUTO_FREE char *method = xasprintf("fp,%" PRIu64, min(depth, FRAMES_MAX));
	const struct preset preset = { VALUES(CONTENTION_EVENTS), "Linux 5.19",
				       .call_graph = needs_stacks ? method : NULL };

	TRY(preset__apply(&preset, setup));
	TRY(sampling__parse_clock(&setup->sampling, "monotonic"));
	return measure_setup__prepare(setup, command);
}

/* A wait that begins on a chosen CPU may end on any. */
static struct error *widen_to_all_cpus(struct target *target, struct filter_options *filter)
{
	AUTO_VEC int_vec cpus = {};

	if (!target->cpu_list)
		return NULL;
	TRY(cpus__choose(target->cpu_list, &cpus));
	filter->cpus = take(target->cpu_list);
	target->all_cpus = !target__has_tasks(target);
	return NULL;
}

struct error *lock__measure(struct analysis *analysis, const struct lock_options *options,
			    struct measure_setup *setup, const char *const *command)
{
	AUTO_LIVE struct live live = {};
	GUARD(lock_run__free) struct lock_run run = {};

	TRY(lock_run__init(&run, analysis, options, &live.session));
	setup->quiet = analysis->options.quiet;
	TRY(widen_to_all_cpus(&setup->target, &analysis->options.input.filter));
	TRY(prepare(setup, &options->stats, command));
	TRY(watch_holders(&run, options));
	TRY(live__start(&live, setup, &analysis->options.input, BATCH_INTERVAL_MS));
	TRY(live__attach(&live, lock_waits__consumer(&run.waits, false)));
	while (!live.source.run.ended) {
		TRY(live__next_batch(&live));
		if (run.waits.holders)
			lock_holders__drain(&run.holders);
	}
	source__stop_command(&live.source);
	analysis->rows.is_json = analysis->options.is_json;
	rows__start(&analysis->rows);
	TRY(lock_table__print(&run.table));
	TRY(analysis__finish_output(analysis, live.session.gaps.lost));
	warn_of_omissions(&run);
	return source__outcome(&live.source, true);
}
