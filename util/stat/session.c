// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/session.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/log.h"
#include "measure/attach.h"
#include "measure/bpf-audit.h"
#include "measure/setuid-watch.h"
#include "stat/formulas.h"
#include "stat/readings.h"
#include "sys/kernel.h"
#include "sys/procfs.h"

struct stat_session {
	struct selection *selection;
	struct target *target;
	struct control *control;
	const struct stat_options *options;

	struct count_scope scope;
	struct results totals, interval;
	u64_vec run_times;
	struct counter_reader reader;
	struct stat_output output;
	struct run_control run;
	struct rlimit descriptors; /* the limit that we started with */
	struct counters counters;
	/* Closing a tracepoint's last counter takes tens of milliseconds, so these stay open. */
	struct counters first_counters;
	struct kprobe_audit audit;
	struct bpf_audit bpf_audit;
	struct setuid_watch setuid;
	u64 runs; /* that have ended */
	u64 started, last_read;
	bool is_delayed; /* the run's clock starts again when the events are enabled */
	int status;
};

/* There is a counter for each thread that exists now, in place of those for each CPU. */
static void choose_all_threads(struct target *target)
{
	AUTO_VEC int_vec pids = {};

	target->tids.len = 0;
	procfs__list_processes(&pids);
	vec__for_each(pid, &pids)
		procfs__list_threads(*pid, &target->tids);
}

static void name_thread(struct stat_session *session, int tid)
{
	AUTO_ARENA struct arena arena = {};
	struct proc_task task;

	if (session->options->aggregation == PER_THREAD && !session->runs &&
	    procfs__read_task(tid, &arena, &task))
		count_scope__name_thread(&session->scope, tid, task.comm);
}

/* A command needs new counters for each run. Any other target keeps its own. */
static struct error *open_counters(struct stat_session *session)
{
	GUARD(mmap_watch__close) struct mmap_watch mmap_watch = {};
	struct target *target = session->target;

	if (!session->selection->events.all.len || (session->runs && !target__is_workload(target)))
		return NULL;
	if (target__is_workload(target)) {
		if (session->runs == 1)
			session->first_counters = session->counters;
		else
			counters__close(&session->counters);
		session->counters = (struct counters){};
		session->totals.states.len = target->tids.len = 0;
		vec__push(&target->tids, session->run.workload.pid);
	} else if (session->options->aggregation == PER_THREAD && target__has_cpus(target)) {
		choose_all_threads(target);
	}
	TRY(attach__to_target(&session->counters, &mmap_watch, session->selection, target));
	vec__for_each(tid, &target->tids)
		name_thread(session, *tid);
	if (target__is_workload(target))
		setuid_watch__attach(&session->setuid, target, session->run.workload.pid);
	return NULL;
}

static struct error *prepare_command(struct stat_session *session)
{
	TRY(run_control__prepare_workload(&session->run));
	/* Opening counters raises our limit, which a later run must not inherit. */
	prlimit(session->run.workload.pid, RLIMIT_NOFILE, &session->descriptors, NULL);
	return NULL;
}

static struct error *update_audit(void *audit)
{
	kprobe_audit__update(audit);
	return NULL;
}

static void start_clock(struct stat_session *session)
{
	counter_reader__start(&session->reader, target__is_workload(session->target),
			      session->is_delayed ? session->run.workload.pid : 0);
	session->started = session->last_read = clock__now();
}

static void end_delay(void *context)
{
	struct stat_session *session = context;

	if (session->is_delayed)
		start_clock(session);
	session->is_delayed = false;
}

/* The descriptors stay the same from the first run to the last. */
static void add_handlers(struct stat_session *session)
{
	struct event_loop *loop = &session->run.loop;
	struct control *control = session->control;

	if (!*session->target->command && target__has_tasks(session->target))
		run_control__watch_tasks(&session->run);
	event_loop__add_fd(loop, kprobe_audit__descriptor(&session->audit), POLLIN, update_audit,
			   &session->audit);
	event_loop__add_fds(loop, &session->setuid.rings.fds, NULL, NULL);
	control->selection = session->selection;
	control->counters = &session->counters;
	control->before_enable = end_delay;
	control->context = session;
	control__attach(control, &session->run);
}

/* With -I, this prints the interval that ends @now. */
static struct error *read_counts(struct stat_session *session, u64 now)
{
	const reading_vec *readings = &session->reader.readings;
	u64 time = now - min(now, session->started), length = now - session->last_read;
	u64 interval_ms = session->options->interval_ms;

	session->last_read = now;
	TRY(counter_reader__read(&session->reader, time, session->run.workload.pid));
	TRY(stat_output__add_readings(&session->output, &session->scope, readings, time,
				      interval_ms));
	if (!interval_ms)
		return NULL;
	results__clear(&session->interval);
	results__add_run(&session->interval, readings, length);
	return stat_output__print_interval(&session->output, &session->interval, time);
}

/* Intervals end at multiples of the step. Those that passed while we could not run are skipped. */
static u64 next_interval(const struct stat_session *session)
{
	u64 step = session->is_delayed ? 0 : session->options->interval_ms * NSEC_PER_MSEC;

	return step ? session->last_read + step - (session->last_read - session->started) % step :
		      NO_DEADLINE;
}

static u64 timeout_of(const struct stat_session *session)
{
	u64 length = session->is_delayed ? 0 : session->options->timeout_ms * NSEC_PER_MSEC;

	return length ? session->started + length : NO_DEADLINE;
}

/* Prints every interval but the last. */
static struct error *wait_for_end(struct stat_session *session)
{
	for (;;) {
		u64 due = next_interval(session), end = timeout_of(session);

		TRY(run_control__poll(&session->run, min(due, end)));
		setuid_watch__drain(&session->setuid);

		u64 now = clock__now();

		if (session->run.ended || now >= end ||
		    (now >= due &&
		     session->output.intervals + 1 == session->options->interval_count))
			return NULL;
		if (now >= due)
			TRY(read_counts(session, now));
	}
}

static void end_command(struct stat_session *session)
{
	struct workload *workload = &session->run.workload;
	bool finished = !workload->pid;

	run_control__stop_workload(&session->run);
	setuid_watch__drain(&session->setuid);
	if (finished && WIFSIGNALED(workload->wait_status) && !session->run.signal)
		log__warn("%s: %s", workload->name, strsignal(WTERMSIG(workload->wait_status)));
	if (finished)
		session->status = workload__exit_status(workload) ?: session->status;
	else if (session->run.signal)
		session->status = 128 + session->run.signal;
}

/* They are exact only once the command has been reaped. */
static void add_cpu_times(struct stat_session *session)
{
	counter_reader__time_command(&session->reader, 0);
	stats__add(&session->totals.user, (double)session->reader.command.user / 1e9);
	stats__add(&session->totals.system, (double)session->reader.command.system / 1e9);
}

/* The time that it took to see that the background processes are idle is not counted. */
static u64 end_of_run(const struct stat_session *session)
{
	const struct background *background = &session->run.workload.background;

	return background->ended_idle && !session->options->interval_ms ?
		       max(background->idle_since, session->started) :
		       clock__now();
}

static struct error *start_run(struct stat_session *session)
{
	const struct stat_options *options = session->options;
	const struct target *target = session->target;

	if (options->syncs)
		sync();
	TRY(*target->command ? prepare_command(session) : NULL);
	TRY(open_counters(session));
	if (!session->runs) {
		add_handlers(session);
		TRY(stat_output__open(&session->output, &session->scope));
	}
	control__start(session->control, options->delay_ms);
	bpf_audit__start(&session->bpf_audit);
	session->is_delayed = false;
	start_clock(session);
	session->is_delayed = options->delay_ms && options->delay_ms != DELAY_UNTIL_ENABLED;
	if (!options->delay_ms)
		counters__switch(&session->counters,
				 target__is_workload(target) ? ENABLE_SYSTEM_WIDE : ENABLE_EVENTS);
	if (*target->command) {
		TRY(workload__start(&session->run.workload));
		name_thread(session, session->run.workload.pid);
	}
	return NULL;
}

static struct error *add_run(struct stat_session *session)
{
	if (session->is_delayed)
		log__warn("the run has ended within the delay of -D, so nothing of it is counted");
	end_delay(session);
	TRY(read_counts(session, end_of_run(session)));

	u64 time = session->last_read - session->started;

	results__add_run(&session->totals, &session->reader.readings, time);
	if (session->options->lists_runs)
		vec__push(&session->run_times, time);
	return NULL;
}

static struct error *run_once(struct stat_session *session)
{
	TRY(start_run(session));
	TRY(wait_for_end(session));
	counters__switch(&session->counters, DISABLE_ALL);
	bpf_audit__stop(&session->bpf_audit);
	kprobe_audit__update(&session->audit);

	/* An interrupted run would distort the mean of the complete ones. */
	bool is_kept = !(session->run.signal || session->run.stop_requested) ||
		       !session->totals.elapsed.count;

	TRY(is_kept ? add_run(session) : NULL);
	if (*session->target->command)
		end_command(session);
	else if (session->run.signal)
		session->status = 128 + session->run.signal;
	if (is_kept && target__is_workload(session->target))
		add_cpu_times(session);
	session->runs++;
	return NULL;
}

/* A signal ends it, and the count too. */
static struct error *run_hook(struct stat_session *session, const char *option, const char *text)
{
	struct run_control *run = &session->run;
	struct workload hook = {};
	int number = 0;

	if (!text)
		return NULL;
	TRY(workload__prepare(
		&hook, (const char *[]){ "/bin/sh", "-c", text, NULL },
		(struct workload_options){ .keep_stdout_free = run->stdout_is_taken }));
	prlimit(hook.pid, RLIMIT_NOFILE, &session->descriptors, NULL);

	struct error *err = workload__start(&hook);

	while (!err && !(number = signals__interruption(&run->signals)) &&
	       !workload__has_ended(&hook))
		poll(&(struct pollfd){ run->signals.fd, POLLIN, 0 }, 1, -1);
	workload__stop(&hook, &run->signals);
	if (number) {
		run->signal = number;
		session->status = 128 + number;
	}
	if (err || number || !workload__exit_status(&hook))
		return err;
	return error__new("the command of %s has failed with status %d: %s", option,
			  workload__exit_status(&hook), text);
}

/* The kernel takes a group that needs every counter, and then never runs it if one is held. */
static void explain_uncounted_group(const struct results *totals)
{
	vec__for_each(row, &totals->rows) {
		if (count__is_known(row) || row->options->unsupported || row->options->is_hybrid ||
		    row->options->cgroup_name || row->event->leader == row->event->index ||
		    !row->enabled.mean || count_formulas__own_event(totals->scope, row->event) ||
		    !kernel__setting("nmi_watchdog", 0))
			continue;
		log__warn(
			"the group of '%s' never got its counters. The NMI watchdog holds one: set "
			"kernel.nmi_watchdog to 0, or make the group smaller.",
			row->event->name);
		return;
	}
}

static struct error *print_totals(struct stat_session *session)
{
	const struct stat_options *options = session->options;

	if (session->totals.elapsed.count && (!options->interval_ms || options->summary))
		TRY(stat_output__print_totals(&session->output, &session->totals,
					      options->lists_runs ? &session->run_times : NULL));
	count_formulas__warn_of_uncounted(&session->totals);
	explain_uncounted_group(&session->totals);
	results__clear(&session->totals);
	return NULL;
}

static struct error *run_all(struct stat_session *session)
{
	const struct stat_options *options = session->options;

	do {
		TRY(run_hook(session, "--pre", options->pre));
		if (session->run.signal)
			break;
		TRY(run_once(session));
		TRY(options->runs ? NULL : print_totals(session));
		TRY(run_hook(session, "--post", options->post));
	} while (session->runs != options->runs && !session->run.signal &&
		 !session->run.stop_requested);
	return NULL;
}

static bool needs_topology(const struct stat_session *session)
{
	vec__for_each(options, &session->selection->options)
		if (options->per_core && session->options->aggregation == PER_CPU)
			return true;
	return aggregation__needs_topology(session->options->aggregation);
}

static void stat_session__close(struct stat_session *session)
{
	run_control__stop_workload(&session->run);
	setuid_watch__close(&session->setuid);
	counters__close(&session->counters);
	counters__close(&session->first_counters);
	bpf_audit__close(&session->bpf_audit);
	kprobe_audit__close(&session->audit);
	results__free(&session->totals);
	results__free(&session->interval);
	count_scope__free(&session->scope);
	counter_reader__free(&session->reader);
	vec__free(&session->run_times);
	stat_output__close(&session->output);
	run_control__close(&session->run);
}

static struct error *outcome_of(struct stat_session *session)
{
	bool inexact = session->options->inexact;
	int number = session->run.signal;

	TRY(setuid_watch__enforce(&session->setuid, inexact));
	TRY(kprobe_audit__enforce(&session->audit, inexact));
	TRY(bpf_audit__enforce(&session->bpf_audit, inexact));
	if (number && (session->status == 128 + number || !session->options->runs))
		return signals__fatal_error(number);
	return session->status ? error__exit(session->status) : NULL;
}

struct error *stat_session__run(struct selection *selection, struct target *target,
				struct control *control, const struct stat_options *options)
{
	const struct writer *writer = options->output.writer;
	GUARD(stat_session__close)
	struct stat_session session = {
		selection,
		target,
		control,
		options,
		.scope = { selection, target, options->aggregation, options->scale,
			   .metrics = options->metrics },
		.totals.scope = &session.scope,
		.interval.scope = &session.scope,
		.reader = { selection, .counters = &session.counters },
		.output.options = &options->output,
		.run = { target, writer && writer->is_pipe, .waits_for_workload = true },
	};

	getrlimit(RLIMIT_NOFILE, &session.descriptors);
	counter_reader__check_times(selection, target, options->aggregation);
	if (needs_topology(&session))
		TRY(cpu_topology__read(&session.scope.topology, &target->cpus));
	TRY(run_control__open(&session.run, "the end of the count"));
	TRY(kprobe_audit__open(&session.audit, selection));
	bpf_audit__open(&session.bpf_audit, &session.audit, selection, target);

	/* The runs before a failure are still shown. */
	AUTO_ERROR struct error *failure = run_all(&session);

	TRY(print_totals(&session) ?: stat_output__finish(&session.output));
	return take(failure) ?: outcome_of(&session);
}
