// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/source.h"

#include "base/clock.h"
#include "measure/attach.h"
#include "measure/deferred-values.h"
#include "measure/extension.h"
#include "sys/kernel.h"

/* How long the mmap watch is not polled after it fired only for files that were already known. */
#define MMAP_BACKOFF_MS 10
/* The BPF ring buffer of deferred values sends no wakeups, so it is read this often. */
#define DEFERRED_WAIT_MS 10
/* A launcher, such as a shell that runs one program, has no more samples than this. */
#define FEW_SAMPLES 200

static struct error *open_rings(struct source *source)
{
	const struct event_list *events = &source->selection->events;
	size_t pages = 0; /* the default will do for the records of a tracking event alone */

	vec__for_each(event, &events->all)
		if (!selection__overwrites(source->selection) ||
		    !((*event)->attr.write_backward || event__is_dummy(*event)))
			pages = source->ring_pages;
	TRY(rings__open(&source->overwritten, &source->counters, events, source->target,
			source->ring_pages, true));
	return rings__open(&source->rings, &source->counters, events, source->target, pages, false);
}

/* Stack dumps are large, and tracepoint hits come as fast as the target can cause them. */
static bool fills_rings_fast(const struct source *source)
{
	vec__for_each(event, &source->selection->events.all)
		if (event__records_hits(*event) || event__is_unwound(*event))
			return true;
	return false;
}

static struct error *read_uevents(void *context)
{
	struct source *source = context;

	source->modules_changed = kernel__read_uevents(source->module_uevents, &source->new_cpus);
	return NULL;
}

static struct error *send_output(void *context)
{
	return backlog__send(((struct source *)context)->output);
}

static struct error *start_sampling(void *context)
{
	struct source *source = context;

	bpf_audit__start(&source->bpf_audit);
	counters__switch(&source->counters, ENABLE_EVENTS);
	source->enabled_time = clock__now();
	return NULL;
}

static void note_enabling(void *context)
{
	struct source *source = context;

	if (source->enabled_time)
		return;
	bpf_audit__start(&source->bpf_audit);
	source->enabled_time = clock__now();
}

static void attach_control(struct source *source)
{
	struct control *control = source->control;

	control->selection = source->selection;
	control->counters = &source->counters;
	control->before_enable = note_enabling;
	control->context = source;
	control__attach(control, &source->run);
}

/* Those without a callback only end the poll: every poll is followed by a drain. */
static void add_handlers(struct source *source)
{
	struct event_loop *loop = &source->run.loop;

	if (target__has_tasks(source->target))
		run_control__watch_counters(&source->run, &source->counters);
	if (source->control)
		attach_control(source);
	event_loop__add_fd(loop, source->drain.ready, POLLIN, NULL, NULL);
	source->on_mmap = event_loop__add_fds(loop, &source->mmap_watch.rings.fds, NULL, NULL);
	source->on_uevent = event_loop__add_fd(loop, -1, POLLIN, read_uevents, source);
	source->on_output = event_loop__add_fd(loop, -1, POLLOUT, send_output, source);
}

struct error *source__open(struct source *source)
{
	const struct extension *extension = source->selection->extension;
	struct target *target = source->target;

	source->module_uevents = -1;
	string_scrub__open(&source->string_scrub, source->selection);
	mapped_files__start(&source->mapped_files, &source->selection->events);
	source->run = (struct run_control){ target, source->stdout_is_taken,
					    .takes_snapshots = source->takes_snapshots };
	TRY(run_control__open(&source->run, "samples"));
	TRY(kprobe_audit__open(&source->audit, source->selection));
	TRY(*target->command ? run_control__prepare_workload(&source->run) : NULL);
	if (target__is_workload(target))
		vec__push(&target->tids, source->run.workload.pid);
	bpf_audit__open(&source->bpf_audit, &source->audit, source->selection, target);
	TRY(attach__to_target(&source->counters, &source->mmap_watch, source->selection, target));
	if (failed(open_rings(source))) {
		/* They may fit in the locked memory that the mmap watch took. */
		mmap_watch__close(&source->mmap_watch);
		rings__close(&source->overwritten);
		rings__close(&source->rings);
		TRY(open_rings(source));
	}
	TRY(drain__start(&source->drain, &source->rings, target, &source->drain_options,
			 fills_rings_fast(source)));
	add_handlers(source);
	return extension ? extension->on_open(extension->context, source) : NULL;
}

struct error *source__start(struct source *source)
{
	AUTO_HASHMAP struct hashmap synthesized = {};

	source__synthesize_machine(source);
	if (!source->needs_no_symbols)
		mapped_files__await_tick(&source->mapped_files);
	if (target__is_workload(source->target)) {
		source__synthesize_workload(source);
		bpf_audit__start(&source->bpf_audit);
		source->enabled_time = source->delay_ms ? 0 : clock__now();
	} else {
		/* The slow first scan of /proc is not measured; the second adds new processes. */
		if (target__has_cpus(source->target))
			source__synthesize_new_processes(source, &synthesized);
		counters__switch(&source->counters, ENABLE_TRACKING);
		if (!source->delay_ms)
			TRY(start_sampling(source));
		source__synthesize_new_processes(source, &synthesized);
	}
	source__synthesize_extension(source, NULL);
	if (source->control)
		control__start(source->control, source->delay_ms);
	else if (source->delay_ms)
		event_loop__add_timer(&source->run.loop,
				      clock__now() +
					      min(source->delay_ms, INT32_MAX) * NSEC_PER_MSEC,
				      start_sampling, source);
	return source->run.workload.pid ? workload__start(&source->run.workload) : NULL;
}

static struct error *wait_for_records(struct source *source)
{
	bool backs_off = source->mmap_watch_fired && !source->expects_mappings;
	int timeout_ms = source->interval_ms;

	if (backs_off)
		timeout_ms = min(timeout_ms, MMAP_BACKOFF_MS);
	if (source->selection->deferred)
		timeout_ms = min(timeout_ms, DEFERRED_WAIT_MS);
	source->on_mmap->is_paused = backs_off;
	event_handler__set_fd(source->on_uevent, source->module_uevents);
	event_handler__set_fd(source->on_output, backlog__waiting_fd(source->output));
	source->modules_changed = false;
	TRY(run_control__poll(&source->run, clock__now() + timeout_ms * NSEC_PER_MSEC));
	source->mmap_watch_fired = mmap_watch__drain(&source->mmap_watch, NULL);
	return NULL;
}

/*
 * The ring buffers are drained one by one, so a batch may have a sample but not the mapping that
 * another CPU made just before. A second drain has that. What it has of later times must wait.
 */
static void settle_batch(struct source *source)
{
	const struct event_list *events = &source->selection->events;
	struct buf *batch = &source->batch, *late = &source->unsettled;
	struct record record;
	u64 until = 0;

	buf__add(batch, late->data, late->len);
	for (struct cursor all = cursor__of(batch->data, batch->len);
	     record__read(&all, events, &record);)
		until = max(until, record.time);
	drain__take(&source->drain, late);

	struct cursor rest = cursor__of(late->data, late->len);

	late->len = 0;
	for (const u8 *at = rest.next; record__read(&rest, events, &record); at = rest.next) {
		if (record.time <= until || source->run.ended) {
			buf__add(batch, at, rest.next - at);
			continue;
		}
		memmove(late->data + late->len, at, rest.next - at);
		late->len += rest.next - at;
	}
}

static void take_batch(struct source *source, bool ends_file)
{
	drain__take(&source->drain, &source->batch);
	if (source->settles_batches)
		settle_batch(source);
	if (ends_file || source->run.snapshot_requested || !source->takes_snapshots)
		rings__drain(&source->overwritten, &source->batch);
	if (source->selection->deferred)
		deferred_values__fill(source->selection->deferred, &source->selection->events,
				      &source->batch);
	string_scrub__apply(&source->string_scrub, &source->selection->events, &source->batch);
	source->wakeups += source->batch.len > 0;
	if (source->rewriter.rewrite)
		source->rewriter.rewrite(source->rewriter.context, ends_file);
	source__synthesize_new_modules(source, source->modules_changed || source->run.ended);
	source__account_batch(source);
	mapped_files__set_batch(&source->mapped_files,
				cursor__of(source->batch.data, source->batch.len));
}

struct error *source__next(struct source *source)
{
	source->batch.len = 0;
	TRY(wait_for_records(source));
	if (source->run.ended && source->enabled_time)
		bpf_audit__stop(&source->bpf_audit);
	TRY(source->before_drain ? source->before_drain(source->context) : NULL);
	source->drain_time = clock__now();
	if (source->run.ended)
		counters__switch(&source->counters, DISABLE_ALL);
	if (source->run.ended || source->modules_changed)
		kprobe_audit__update(&source->audit);
	take_batch(source, source->run.ended);
	return NULL;
}

void source__end_file(struct source *source)
{
	source->drain_time = clock__now();
	take_batch(source, true);
}

bool source__failed_at_start(const struct source *source)
{
	return (!source->run.signal && workload__failed_at_start(&source->run.workload)) ||
	       (source->samples < FEW_SAMPLES && setuid_watch__has_lost_task(&source->setuid));
}

void source__stop_command(struct source *source)
{
	bool finished = source->run.workload.name && !source->run.signal &&
			workload__has_ended(&source->run.workload);

	counters__switch(&source->counters, DISABLE_ALL);
	run_control__stop_workload(&source->run);
	source->status = finished ? workload__exit_status(&source->run.workload) : 0;
}

struct error *source__outcome(struct source *source, bool inexact)
{
	TRY(losses__enforce(&source->losses, inexact));
	TRY(setuid_watch__enforce(&source->setuid, inexact));
	TRY(kprobe_audit__enforce(&source->audit, inexact));
	TRY(bpf_audit__enforce(&source->bpf_audit, inexact));
	return source->status ? error__exit(source->status) : NULL;
}

void source__close(struct source *source)
{
	kernel_maps__free(&source->kernel_maps);
	mapped_files__free(&source->mapped_files);
	stack_prefault__free(&source->stack_prefault);
	string_scrub__close(&source->string_scrub);
	if (!source->run.signals.held)
		return;
	drain__stop(&source->drain);
	counters__close(&source->counters);
	run_control__stop_workload(&source->run);
	setuid_watch__close(&source->setuid);
	mmap_watch__close(&source->mmap_watch);
	rings__close(&source->rings);
	rings__close(&source->overwritten);
	module_loads__close(&source->module_loads);
	bpf_audit__close(&source->bpf_audit);
	kprobe_audit__close(&source->audit);
	guard__close(&source->module_uevents);
	buf__free(&source->batch);
	buf__free(&source->unsettled);
	vec__free(&source->new_cpus);
	run_control__close(&source->run);
}
