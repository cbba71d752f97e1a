// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/trust.h"
#include "measure/attach.h"
#include "measure/kprobe-audit.h"
#include "measure/setuid-watch.h"
#include "sys/procfs.h"
#include "sys/signals.h"
#include "sys/workload.h"

#define MS 1000000ULL
#define NEVER UINT64_MAX
/* A counter without a ring cannot be polled for the end of its task. */
#define TASK_CHECK_INTERVAL (20 * MS)

struct meter {
	struct selection *selection;
	struct target *target;
	const struct meter_options *options;
	struct results counts;
	int output;

	struct signals signals;
	struct workload workload;
	struct rlimit descriptors; /* the limit that we started with */
	struct counters counters;
	/* Closing a tracepoint's last counter takes tens of milliseconds, so these stay open. */
	struct counters first_counters;
	struct kprobe_audit audit;
	struct setuid_watch setuid;
	u64 started, last_read, intervals;
	size_t watched; /* the first task that may still be running */
	int signal;	/* the latest that asked us to stop */
	bool cut_short; /* this run ends without waiting for the command */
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
	GUARD(mmap_watch__close) struct mmap_watch doorbell = {};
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
		vec__push(&target->tids, meter->workload.pid);
	}
	TRY(attach__to_target(&meter->counters, &doorbell, meter->selection, target));
	if (target__is_workload(target))
		setuid_watch__attach(&meter->setuid, target, meter->workload.pid);
	return NULL;
}

static struct error *prepare_command(struct meter *meter)
{
	const struct target *target = meter->target;

	TRY(workload__prepare(
		&meter->workload, target->command,
		(struct workload_options){ .follow_children = target__follows_children(target) }));
	/* Opening counters raises our limit, which a later run must not inherit. */
	prlimit(meter->workload.pid, RLIMIT_NOFILE, &meter->descriptors, NULL);
	return NULL;
}

/* Ctrl-C has reached the command too, so the first one leaves it to end in its own way. */
static void take_signals(struct meter *meter)
{
	bool from_terminal;

	for (int number; (number = signals__next(&meter->signals, &from_terminal));) {
		if (number == SIGCHLD)
			continue;
		if (meter->signal && number == SIGINT && from_terminal && meter->workload.pid)
			kill(meter->workload.pid, SIGKILL);
		workload__note_signal(&meter->workload, number, from_terminal);
		meter->cut_short |=
			meter->signal || number != SIGINT || !meter->workload.knows_of_end;
		meter->signal = number;
	}
}

static bool has_tasks_to_watch(const struct meter *meter)
{
	return !*meter->target->command && target__has_tasks(meter->target);
}

static bool target_has_ended(struct meter *meter)
{
	const struct target *target = meter->target;
	const int_vec *tasks = target->pid_list ? &target->pids : &target->tids;

	if (!has_tasks_to_watch(meter))
		return *target->command && workload__is_over(&meter->workload);
	while (meter->watched < tasks->len &&
	       procfs__has_ended(tasks->items[meter->watched], target->pid_list))
		meter->watched++;
	return meter->watched == tasks->len;
}

static struct error *sleep_until(struct meter *meter, u64 deadline)
{
	AUTO_VEC VEC(struct pollfd) fds = {};
	u64 now = clock__now();
	u64 wait =
		min(deadline - min(deadline, now),
		    has_tasks_to_watch(meter) ? TASK_CHECK_INTERVAL :
						workload__longest_wait_ms(&meter->workload) * MS);
	struct timespec timeout = { (time_t)(wait / (1000 * MS)), (long)(wait % (1000 * MS)) };

	vec__push(&fds, { meter->signals.fd, POLLIN, 0 });
	vec__push(&fds, { kprobe_audit__descriptor(&meter->audit), POLLIN, 0 });
	vec__for_each(ring, &meter->setuid.rings.all)
		vec__push(&fds, { ring->fd, POLLIN, 0 });
	if (ppoll(fds.items, fds.len, &timeout, NULL) < 0 && errno != EINTR)
		return error__system("cannot wait for the end of the count");
	setuid_watch__drain(&meter->setuid);
	if (fds.items[1].revents)
		kprobe_audit__update(&meter->audit);
	take_signals(meter);
	return NULL;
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

/* Intervals keep to a grid, and skip its points that passed while we could not run. */
static u64 next_interval(const struct meter *meter)
{
	u64 step = meter->options->interval_ms * MS;

	return step ? meter->last_read + step - (meter->last_read - meter->started) % step : NEVER;
}

/* Prints every interval but the last. */
static struct error *wait_for_end(struct meter *meter)
{
	const struct meter_options *options = meter->options;
	u64 end = options->timeout_ms ? meter->started + options->timeout_ms * MS : NEVER;

	for (;;) {
		u64 due = next_interval(meter);

		TRY(sleep_until(meter, min(due, end)));

		u64 now = clock__now();

		if (target_has_ended(meter))
			return NULL;
		if (meter->cut_short || now >= end ||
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
	struct workload *workload = &meter->workload;
	bool finished = !workload->pid;
	struct rusage after = {};

	workload__stop(workload, &meter->signals);
	setuid_watch__drain(&meter->setuid);
	if (finished && WIFSIGNALED(workload->wait_status) && !meter->signal)
		log__warn("%s: %s", workload->name, strsignal(WTERMSIG(workload->wait_status)));
	if (finished)
		meter->status = workload__exit_status(workload) ?: meter->status;
	else if (meter->signal)
		meter->status = 128 + meter->signal;
	if (!target__is_workload(meter->target) || getrusage(RUSAGE_CHILDREN, &after))
		return;
	spread__add(&meter->counts.user, seconds_between(before->ru_utime, after.ru_utime));
	spread__add(&meter->counts.system, seconds_between(before->ru_stime, after.ru_stime));
}

/* The wait to see that the command's leftovers are idle is no part of its time. */
static u64 end_of_run(const struct meter *meter)
{
	const struct background *background = &meter->workload.background;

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
	TRY(meter->started ? NULL : open_output(meter));
	meter->started = meter->last_read = clock__now();
	if (!target__is_workload(target))
		counters__switch(&meter->counters, START_SAMPLING);
	TRY(*target->command ? workload__start(&meter->workload) : NULL);
	TRY(wait_for_end(meter));
	counters__switch(&meter->counters, STOP_ALL);
	kprobe_audit__update(&meter->audit);
	/* An interrupted run would spoil the mean of the whole ones. */
	if (!meter->signal || !meter->counts.elapsed.count)
		TRY(read_counts(meter, end_of_run(meter)));
	if (*target->command)
		end_command(meter, &before);
	return NULL;
}

static void meter__close(struct meter *meter)
{
	workload__stop(&meter->workload, &meter->signals);
	setuid_watch__close(&meter->setuid);
	counters__close(&meter->counters);
	counters__close(&meter->first_counters);
	kprobe_audit__close(&meter->audit);
	results__free(&meter->counts);
	if (meter->options->output)
		guard__close(&meter->output);
	while (meter->signals.held && signals__interruption(&meter->signals))
		continue;
	signals__release(&meter->signals);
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
	};
	AUTO_BUF struct buf text = {};

	getrlimit(RLIMIT_NOFILE, &meter.descriptors);
	TRY(signals__hold(&meter.signals));
	TRY(kprobe_audit__open(&meter.audit, selection));
	for (u64 run = 0; run < options->runs && !meter.signal; run++)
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
