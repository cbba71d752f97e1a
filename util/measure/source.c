// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/source.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "measure/attach.h"
#include "measure/deferred-values.h"
#include "synthesize/bpf-symbols.h"
#include "synthesize/tasks.h"
#include "sys/kernel.h"
#include "sys/procfs.h"

enum {
	POLL_SIGNALS,
	POLL_MODULES,
	POLL_TARGET,
	POLL_RECORDS,
	POLL_OUTPUT,
	POLL_BELLS
};

/* How long the doorbell is ignored after it rang for files that were all known. */
#define DOORBELL_REST_MS 10
/* The ring of deferred values wakes nobody. */
#define DEFERRED_WAIT_MS 10
/* What starts a program, such as a shell, has no more than this. */
#define FEW_SAMPLES 200

static struct error *open_rings(struct source *source)
{
	const struct event_list *events = &source->selection->events;

	TRY(rings__open(&source->overwritten, &source->counters, events, source->target,
			source->ring_pages, true));
	return rings__open(&source->rings, &source->counters, events, source->target,
			   source->overwritten.all.len ? 0 : source->ring_pages, false);
}

static bool records_hits(const struct event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT && !event->attr.freq &&
	       !event->attr.write_backward;
}

/* Such samples are large, or come as fast as the target can cause them. */
static bool fills_rings_fast(const struct source *source)
{
	vec__for_each(event, &source->selection->events.all)
		if (records_hits(*event) || event__is_unwound(*event))
			return true;
	return false;
}

void source__name_modules(struct source *source, const struct probe_request *request)
{
	module_files__list(request, &source->kernel_maps.arena, &source->kernel_maps.named);
}

/* Probing the loader has its cost, so it is left to runs that already trace the kernel. */
static bool wants_module_loads(const struct source *source)
{
	vec__for_each(site, &source->audit.sites)
		if (site->module)
			return true;
	vec__for_each(event, &source->selection->events.all) {
		const struct event_options *options =
			&source->selection->options.items[(*event)->index];

		if (options->tracepoint && !options->is_uprobe &&
		    event__has(*event, PERF_SAMPLE_CALLCHAIN))
			return file__exists(MODULES_PATH);
	}
	return false;
}

struct error *source__open(struct source *source)
{
	struct target *target = source->target;

	source->module_watch = -1;
	mapped_files__start(&source->mapped_files, &source->selection->events);
	TRY(signals__hold(&source->signals));
	TRY(kprobe_audit__open(&source->audit, source->selection));
	if (*target->command)
		TRY(workload__prepare(
			&source->workload, target->command,
			(struct workload_options){ source->stdout_is_taken,
						   target__follows_children(target) }));
	if (target__is_workload(target))
		vec__push(&target->tids, source->workload.pid);
	TRY(attach__to_target(&source->counters, &source->doorbell, source->selection, target));
	if (failed(open_rings(source))) {
		/* The rings may fit in the locked memory that the doorbell took. */
		mmap_watch__close(&source->doorbell);
		rings__close(&source->overwritten);
		rings__close(&source->rings);
		TRY(open_rings(source));
	}
	return drain_thread__start(&source->drain, &source->rings, fills_rings_fast(source));
}

static struct record_maker maker_at(struct source *source, u64 time)
{
	return (struct record_maker){ &source->batch, source->selection->events.all.items[0],
				      time };
}

static void synthesize_new_processes(struct source *source, struct hashmap *described)
{
	struct record_maker maker = maker_at(source, 0);
	AUTO_VEC int_vec all = {};

	if (target__has_cpus(source->target))
		procfs__list_processes(&all);
	vec__for_each(pid, all.len ? &all : &source->target->pids) {
		if (!hashmap__get(described, *pid))
			tasks__synthesize_process(&maker, *pid, maker.event->attr.mmap_data);
		hashmap__set(described, *pid, true);
	}
}

static void synthesize_kernel(struct source *source)
{
	struct record_maker maker = maker_at(source, 0);

	if (!selection__samples_kernel(source->selection))
		return;
	if (source->module_watch < 0)
		source->module_watch = kernel__watch_modules();
	intern__free(&source->kernel_maps.loaded);
	kernel_maps__synthesize_kernel(&maker, source->cache);
	kernel_maps__synthesize_modules(&source->kernel_maps, &maker, source->cache);
	bpf_symbols__synthesize(&maker);
}

void source__synthesize_again(struct source *source, const int_vec *pids)
{
	struct record_maker maker = maker_at(source, 0);

	source->batch.len = source->first_sample_time = 0;
	synthesize_kernel(source);
	vec__for_each(pid, pids)
		tasks__synthesize_process(&maker, *pid, maker.event->attr.mmap_data);
}

struct error *source__start(struct source *source)
{
	AUTO_HASHMAP struct hashmap described = {};
	struct record_maker maker = maker_at(source, 0);
	int child = source->workload.pid;

	if (wants_module_loads(source))
		module_loads__open(&source->module_loads, &maker.event->attr, source->target);
	synthesize_kernel(source);
	mapped_files__await_tick(&source->mapped_files);
	if (target__is_workload(source->target)) {
		/* Counting starts inside exec, a moment before the task takes its new name. */
		comm_record__encode(&maker, &(struct comm_record){ child, child, "perf-exec" });
	} else {
		/* The slow pass is not measured; the second finds what began during it. */
		if (target__has_cpus(source->target))
			synthesize_new_processes(source, &described);
		counters__switch(&source->counters, START_TRACKING);
		if (!source->delay_ms)
			counters__switch(&source->counters, START_SAMPLING);
		synthesize_new_processes(source, &described);
	}
	source->sampling_starts =
		source->delay_ms ? clock__now() + min(source->delay_ms, INT32_MAX) * 1000000 : 0;
	return child ? workload__start(&source->workload) : NULL;
}

static void take_signals(struct source *source)
{
	bool from_terminal;

	for (int number; (number = signals__next(&source->signals, &from_terminal));) {
		if (number == SIGUSR2 && source->takes_snapshots) {
			source->snapshot_requested = true;
		} else if (number != SIGCHLD) {
			workload__note_signal(&source->workload, number, from_terminal);
			source->signal = number;
			source->ended = true;
		}
	}
}

/* Starts the sampling if its delay is over, and otherwise shortens the wait to end when it is. */
static int mind_delay(struct source *source, int timeout_ms)
{
	u64 now = source->sampling_starts ? clock__now() : 0;

	if (now < source->sampling_starts)
		return (int)min((u64)timeout_ms, (source->sampling_starts - now) / 1000000 + 1);
	if (source->sampling_starts)
		counters__switch(&source->counters, START_SAMPLING);
	source->sampling_starts = 0;
	return timeout_ms;
}

static struct error *wait_for_news(struct source *source, bool *modules_changed)
{
	bool resting = source->doorbell_rang && !source->expects_mappings;
	size_t bells = resting ? 0 : source->doorbell.rings.all.len;
	size_t count = POLL_BELLS + bells;
	AUTO_FREE struct pollfd *fds = xcalloc(count, sizeof(*fds));
	const struct counter *counters = source->counters.all.items;
	bool attached = target__has_tasks(source->target);
	int timeout_ms = resting ? min(source->interval_ms, DOORBELL_REST_MS) : source->interval_ms;

	timeout_ms = min(timeout_ms, workload__longest_wait_ms(&source->workload));
	if (source->selection->deferred)
		timeout_ms = min(timeout_ms, DEFERRED_WAIT_MS);
	fds[POLL_SIGNALS] = (struct pollfd){ source->signals.fd, POLLIN, 0 };
	fds[POLL_MODULES] = (struct pollfd){ source->module_watch, POLLIN, 0 };
	fds[POLL_TARGET] =
		(struct pollfd){ attached ? counters[source->watched].fd : -1, POLLIN, 0 };
	fds[POLL_RECORDS] = (struct pollfd){ source->drain.ready, POLLIN, 0 };
	fds[POLL_OUTPUT] = (struct pollfd){ backlog__waiting_fd(source->output), POLLOUT, 0 };
	for (size_t i = 0; i < bells; i++)
		fds[POLL_BELLS + i] =
			(struct pollfd){ source->doorbell.rings.all.items[i].fd, POLLIN, 0 };
	if (poll(fds, count, mind_delay(source, timeout_ms)) < 0 && errno != EINTR)
		return error__system("cannot wait for samples");
	source->doorbell_rang = mmap_watch__drain(&source->doorbell, NULL);
	if (fds[POLL_SIGNALS].revents)
		take_signals(source);
	if (source->workload.name && (fds[POLL_SIGNALS].revents || !source->workload.pid) &&
	    !source->ended)
		source->ended = workload__is_over(&source->workload);
	*modules_changed =
		fds[POLL_MODULES].revents && kernel__modules_changed(source->module_watch);
	/* A counter hangs up when its task has ended, and we end when they all have. */
	while (fds[POLL_TARGET].revents & POLLHUP && !source->ended) {
		source->ended = ++source->watched == source->counters.all.len;
		fds[POLL_TARGET].fd = source->ended ? -1 : counters[source->watched].fd;
		poll(&fds[POLL_TARGET], 1, 0);
	}
	return fds[POLL_OUTPUT].revents ? backlog__send(source->output) : NULL;
}

static void tally(struct source *source)
{
	struct cursor stream = cursor__of(source->batch.data, source->batch.len);
	struct record record;

	while (record__read(&stream, &source->selection->events, &record)) {
		source->latest_time = max(source->latest_time, record.time);
		if (record.type != PERF_RECORD_SAMPLE) {
			losses__note(&source->losses, &record);
			if (!target__has_cpus(source->target))
				setuid_watch__note(&source->setuid, &record);
			continue;
		}
		source->samples++;
		if (record.event && event__is_unwound(record.event))
			stack_prefault__note_sample(&source->stack_prefault, &record);
		if (!source->first_sample_time || record.time < source->first_sample_time)
			source->first_sample_time = record.time;
		source->last_sample_time = max(source->last_sample_time, record.time);
	}
}

static void add_lost_counts(struct source *source)
{
	vec__for_each(event, &source->selection->events.all) {
		u64 lost = counters__lost(&source->counters, *event);

		if (source->selection->deferred)
			lost += deferred_values__lost(source->selection->deferred, *event);
		if (records_hits(*event)) {
			source->losses.hits += lost;
			source->losses.hits_are_uncounted |= !counters__know_losses(*event);
		}
		if (lost)
			lost_samples_record__encode(
				&(struct record_maker){ &source->batch, *event, 0 }, lost);
	}
}

/* These are not for tally(), whose advice is about rings. */
static void add_missed_counts(struct source *source)
{
	vec__for_each(event, &source->selection->events.all) {
		u64 missed = kprobe_audit__missed(&source->audit, *event);

		if (missed)
			lost_samples_record__encode(
				&(struct record_maker){ &source->batch, *event, 0 }, missed);
	}
}

/* A new module was not there at the last drain, so it is mapped from no earlier than that. */
static void synthesize_new_modules(struct source *source, bool changed)
{
	struct record_maker maker = maker_at(source, source->latest_time + 1);
	AUTO_VEC module_load_vec loads = {};
	AUTO_ARENA struct arena arena = {};

	if (source->module_loads.is_open)
		module_loads__drain(&source->module_loads, &arena, &loads);
	else if (source->module_watch >= 0 &&
		 (changed || kernel_maps__may_be_loading(&source->kernel_maps)))
		kernel_maps__synthesize_modules(&source->kernel_maps, &maker, source->cache);
	vec__for_each(load, &loads) {
		maker.time = max(maker.time, load->time);
		kernel_maps__synthesize_load(&source->kernel_maps, &maker, load);
	}
}

struct error *source__next(struct source *source)
{
	bool modules_changed = false;

	source->batch.len = source->snapshot_requested = 0;
	TRY(wait_for_news(source, &modules_changed));
	if (source->ended)
		counters__switch(&source->counters, STOP_ALL);
	if (source->ended || modules_changed)
		kprobe_audit__update(&source->audit);
	drain_thread__take(&source->drain, &source->batch);
	if (source->ended || source->snapshot_requested)
		rings__drain(&source->overwritten, &source->batch);
	if (source->selection->deferred)
		deferred_values__fill(source->selection->deferred, &source->selection->events,
				      &source->batch);
	source->wakeups += source->batch.len > 0;
	synthesize_new_modules(source, modules_changed || source->ended);
	if (source->ended)
		add_lost_counts(source);
	tally(source);
	if (source->ended)
		add_missed_counts(source);
	mapped_files__set_batch(&source->mapped_files,
				cursor__of(source->batch.data, source->batch.len));
	return NULL;
}

void source__take_snapshot(struct source *source)
{
	source->batch.len = 0;
	rings__drain(&source->overwritten, &source->batch);
	tally(source);
}

bool source__failed_at_start(const struct source *source)
{
	return (!source->signal && workload__failed_at_start(&source->workload)) ||
	       (source->samples < FEW_SAMPLES && setuid_watch__has_lost_task(&source->setuid));
}

void source__stop_command(struct source *source)
{
	bool finished =
		source->workload.name && !source->signal && workload__has_ended(&source->workload);

	counters__switch(&source->counters, STOP_ALL);
	workload__stop(&source->workload, &source->signals);
	source->status = finished ? workload__exit_status(&source->workload) : 0;
}

struct error *source__outcome(struct source *source, bool inexact)
{
	TRY(losses__enforce(&source->losses, inexact));
	TRY(setuid_watch__enforce(&source->setuid, inexact));
	TRY(kprobe_audit__enforce(&source->audit, inexact));
	return source->status ? error__exit(source->status) : NULL;
}

void source__close(struct source *source)
{
	kernel_maps__free(&source->kernel_maps);
	mapped_files__free(&source->mapped_files);
	stack_prefault__free(&source->stack_prefault);
	if (!source->signals.held)
		return;
	drain_thread__stop(&source->drain);
	counters__close(&source->counters);
	workload__stop(&source->workload, &source->signals);
	setuid_watch__close(&source->setuid);
	mmap_watch__close(&source->doorbell);
	rings__close(&source->rings);
	rings__close(&source->overwritten);
	module_loads__close(&source->module_loads);
	kprobe_audit__close(&source->audit);
	guard__close(&source->module_watch);
	buf__free(&source->batch);
	/* A second Ctrl-C during the wind-down has had its wish. */
	while (signals__interruption(&source->signals))
		continue;
	signals__release(&source->signals);
}
