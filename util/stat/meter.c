// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/meter.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/trust.h"
#include "measure/attach.h"
#include "measure/kprobe-audit.h"
#include "measure/run-control.h"
#include "measure/setuid-watch.h"

#define MS 1000000ULL

struct meter {
	struct selection *selection;
	struct target *target;
	const struct meter_options *options;
	struct results counts;
	int output;

	struct run_control run;
	struct rlimit descriptors; /* the limit that we started with */
	struct counters counters;
	/* Closing a tracepoint's last counter takes tens of milliseconds, so these stay open. */
	struct counters first_counters;
	struct kprobe_audit audit;
	struct setuid_watch setuid;
	u64 started, last_read, intervals;
	int status;
};

static struct error *emit(const struct meter *meter, const struct buf *text)
{
	return file__write_all(meter->output, text->data, text->len,
			       meter->options->output ?: "standard error");
}

static struct error *open_output(struct meter *meter)
{
	const struct meter_options *options = meter->options;
	AUTO_BUF struct buf heading = {};
	time_t now = time(NULL);
	char date[32];

	if (!options->output)
		return NULL;
	TRY(trust__check_output(options->output));
	meter->output =
		open(options->output,
		     O_WRONLY | O_CREAT | O_CLOEXEC | (options->append ? O_APPEND : O_TRUNC), 0666);
	if (meter->output < 0)
		return error__system("cannot write %s", options->output);
	if (!options->layout.json)
		buf__printf(&heading, "# started on %s\n", ctime_r(&now, date));
	return emit(meter, &heading);
}

/* A command needs new counters for each run. Any other target keeps its own. */
static struct error *open_counters(struct meter *meter)
{
	GUARD(mmap_watch__close) struct mmap_watch mmap_watch = {};
	struct target *target = meter->target;

	if (!meter->selection->events.all.len || (meter->started && !target__is_workload(target)))
		return NULL;
	if (target__is_workload(target)) {
		if (meter->counts.elapsed.count == 1)
			meter->first_counters = meter->counters;
		else
			counters__close(&meter->counters);
		meter->counters = (struct counters){};
		meter->counts.latest.len = target->tids.len = 0;
		vec__push(&target->tids, meter->run.workload.pid);
	}
	TRY(attach__to_target(&meter->counters, &mmap_watch, meter->selection, target));
	if (target__is_workload(target))
		setuid_watch__attach(&meter->setuid, target, meter->run.workload.pid);
	return NULL;
}

static struct error *prepare_command(struct meter *meter)
{
	TRY(run_control__prepare_workload(&meter->run));
	/* Opening counters raises our limit, which a later run must not inherit. */
	prlimit(meter->run.workload.pid, RLIMIT_NOFILE, &meter->descriptors, NULL);
	return NULL;
}

static struct error *update_audit(void *audit)
{
	kprobe_audit__update(audit);
	return NULL;
}

/* The descriptors stay the same from the first run to the last. */
static void add_handlers(struct meter *meter)
{
	struct event_loop *loop = &meter->run.loop;

	if (!*meter->target->command && target__has_tasks(meter->target))
		run_control__watch_tasks(&meter->run);
	event_loop__add_fd(loop, kprobe_audit__descriptor(&meter->audit), POLLIN, update_audit,
			   &meter->audit);
	event_loop__add_fds(loop, &meter->setuid.rings.fds, NULL, NULL);
}

static struct error *read_counts(struct meter *meter, u64 now)
{
	spread__add(&meter->counts.elapsed, (double)max(now - meter->last_read, 1) / 1e9);
	meter->last_read = now;
	return results__add_run(&meter->counts, &meter->counters);
}

static struct error *print_interval(struct meter *meter)
{
	AUTO_BUF struct buf text = {};

	count_print__interval(&text, &meter->options->layout, &meter->counts, meter->intervals++,
			      meter->last_read - meter->started);
	results__clear(&meter->counts);
	return emit(meter, &text);
}

/* Intervals end at multiples of the step. Those that passed while we could not run are skipped. */
static u64 next_interval(const struct meter *meter)
{
	u64 step = meter->options->interval_ms * MS;

	return step ? meter->last_read + step - (meter->last_read - meter->started) % step :
		      NO_DEADLINE;
}

/* Prints every interval but the last. */
static struct error *wait_for_end(struct meter *meter)
{
	const struct meter_options *options = meter->options;
	u64 end = options->timeout_ms ? meter->started + options->timeout_ms * MS : NO_DEADLINE;

	for (;;) {
		u64 due = next_interval(meter);

		TRY(run_control__poll(&meter->run, min(due, end)));
		setuid_watch__drain(&meter->setuid);

		u64 now = clock__now();

		if (meter->run.ended || now >= end ||
		    (now >= due && meter->intervals + 1 == options->interval_count))
			return NULL;
		if (now >= due)
			TRY(read_counts(meter, now) ?: print_interval(meter));
	}
}

static double seconds_between(struct timeval from, struct timeval to)
{
	return (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_usec - from.tv_usec) / 1e6;
}

static void end_command(struct meter *meter, const struct rusage *before)
{
	struct workload *workload = &meter->run.workload;
	bool finished = !workload->pid;
	struct rusage after = {};

	run_control__stop_workload(&meter->run);
	setuid_watch__drain(&meter->setuid);
	if (finished && WIFSIGNALED(workload->wait_status) && !meter->run.signal)
		log__warn("%s: %s", workload->name, strsignal(WTERMSIG(workload->wait_status)));
	if (finished)
		meter->status = workload__exit_status(workload) ?: meter->status;
	else if (meter->run.signal)
		meter->status = 128 + meter->run.signal;
	if (!target__is_workload(meter->target) || getrusage(RUSAGE_CHILDREN, &after))
		return;
	spread__add(&meter->counts.user, seconds_between(before->ru_utime, after.ru_utime));
	spread__add(&meter->counts.system, seconds_between(before->ru_stime, after.ru_stime));
}

/* The time that it took to see that the background processes are idle is not counted. */
static u64 end_of_run(const struct meter *meter)
{
	const struct background *background = &meter->run.workload.background;

	return background->ended_idle && !meter->options->interval_ms ? background->idle_since :
									clock__now();
}

static struct error *run_once(struct meter *meter)
{
	const struct target *target = meter->target;
	struct rusage before = {};

	getrusage(RUSAGE_CHILDREN, &before);
	TRY(*target->command ? prepare_command(meter) : NULL);
	TRY(open_counters(meter));
	if (!meter->started) {
		add_handlers(meter);
		TRY(open_output(meter));
	}
	meter->started = meter->last_read = clock__now();
	if (!target__is_workload(target))
		counters__switch(&meter->counters, ENABLE_EVENTS);
	TRY(*target->command ? workload__start(&meter->run.workload) : NULL);
	TRY(wait_for_end(meter));
	counters__switch(&meter->counters, DISABLE_ALL);
	kprobe_audit__update(&meter->audit);
	/* An interrupted run would distort the mean of the complete ones. */
	if (!meter->run.signal || !meter->counts.elapsed.count)
		TRY(read_counts(meter, end_of_run(meter)));
	if (*target->command)
		end_command(meter, &before);
	return NULL;
}

static void meter__close(struct meter *meter)
{
	run_control__stop_workload(&meter->run);
	setuid_watch__close(&meter->setuid);
	counters__close(&meter->counters);
	counters__close(&meter->first_counters);
	kprobe_audit__close(&meter->audit);
	results__free(&meter->counts);
	if (meter->options->output)
		guard__close(&meter->output);
	run_control__close(&meter->run);
}

struct error *meter__run(struct selection *selection, struct target *target,
			 const struct meter_options *options)
{
	GUARD(meter__close)
	struct meter meter = {
		selection,
		target,
		options,
		.counts = { selection, target, options->per_cpu, .scale = options->scale },
		.output = options->output ? -1 : STDERR_FILENO,
		.run = { target, .waits_for_workload = true },
	};
	AUTO_BUF struct buf text = {};

	getrlimit(RLIMIT_NOFILE, &meter.descriptors);
	TRY(run_control__open(&meter.run, "the end of the count"));
	TRY(kprobe_audit__open(&meter.audit, selection));
	for (u64 i = 0; i < options->runs && !meter.run.signal; i++)
		TRY(run_once(&meter));
	if (options->interval_ms) {
		TRY(print_interval(&meter));
	} else {
		count_print__totals(&text, &options->layout, &meter.counts);
		TRY(emit(&meter, &text));
	}
	TRY(setuid_watch__enforce(&meter.setuid, options->inexact));
	TRY(kprobe_audit__enforce(&meter.audit, options->inexact));
	return meter.status ? error__exit(meter.status) : NULL;
}
