// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/source.h"

#include "base/clock.h"
#include "io/file.h"
#include "measure/attach.h"
#include "measure/deferred-values.h"
#include "measure/extension.h"
#include "synthesize/bpf-symbols.h"
#include "synthesize/containers.h"
#include "synthesize/guest-maps.h"
#include "sys/kernel.h"
#include "sys/procfs.h"

#define MS 1000000ULL
/* How long the mmap watch is not polled after it fired only for files that were already known. */
#define MMAP_BACKOFF_MS 10
/* The BPF ring buffer of deferred values sends no wakeups, so it is read this often. */
#define DEFERRED_WAIT_MS 10
/* A launcher, such as a shell that runs one program, has no more samples than this. */
#define FEW_SAMPLES 200

static struct error *open_rings(struct source *source)
{
	const struct event_list *events = &source->selection->events;

	TRY(rings__open(&source->overwritten, &source->counters, events, source->target,
			source->ring_pages, true));
	return rings__open(&source->rings, &source->counters, events, source->target,
			   source->overwritten.set.all.len ? 0 : source->ring_pages, false);
}

static bool records_hits(const struct event *event)
{
	return event->attr.type == PERF_TYPE_TRACEPOINT && !event->attr.freq &&
	       !event->attr.write_backward;
}

/* Stack dumps are large, and tracepoint hits come as fast as the target can cause them. */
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

/* A kprobe on the module loader has a cost, so only runs that already trace the kernel get it. */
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

	control->events = &source->selection->events;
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

static struct record_maker maker_at(struct source *source, u64 time)
{
	return (struct record_maker){ &source->batch, source->selection->events.all.items[0],
				      .time = time };
}

/* That of the event which reports tasks and their mappings. */
static const struct perf_event_attr *tracking_attr(const struct source *source)
{
	vec__for_each(event, &source->selection->events.all)
		if ((*event)->attr.task)
			return &(*event)->attr;
	return &source->selection->events.all.items[0]->attr;
}

static void synthesize_processes(struct source *source, const int_vec *pids)
{
	struct record_maker maker = maker_at(source, 0);

	tasks__synthesize(&maker, pids, tracking_attr(source), &source->synthesis);
}

static void synthesize_new_processes(struct source *source, struct hashmap *synthesized)
{
	AUTO_VEC int_vec all = {}, fresh = {};

	if (target__has_cpus(source->target))
		procfs__list_processes(&all);
	vec__for_each(pid, all.len ? &all : &source->target->pids) {
		if (!hashmap__get(synthesized, *pid))
			vec__push(&fresh, *pid);
		hashmap__set(synthesized, *pid, true);
	}
	synthesize_processes(source, &fresh);
}

static void synthesize_cgroups(struct source *source)
{
	struct record_maker maker = maker_at(source, 0);

	if (tracking_attr(source)->cgroup && !source->synthesis.skips_cgroups)
		containers__synthesize_cgroups(&maker);
}

static void synthesize_kernel(struct source *source)
{
	struct record_maker maker = maker_at(source, 0);

	if (!selection__samples_kernel(source->selection))
		return;
	/* A live session reads a guest's files when it is first sampled. */
	if (!source->kernel_maps.is_live)
		guest_maps__synthesize(&source->selection->guests, &maker);
	if (source->module_uevents < 0)
		source->module_uevents = kernel__watch_modules();
	if (source->needs_no_symbols)
		return;
	intern__free(&source->kernel_maps.loaded);
	kernel_maps__synthesize_kernel(&maker, source->cache);
	kernel_maps__synthesize_modules(&source->kernel_maps, &maker, source->cache);
	if (!source->synthesis.skips_bpf)
		bpf_symbols__synthesize(&maker);
}

static void synthesize_extension(struct source *source, const int_vec *pids)
{
	const struct extension *extension = source->selection->extension;

	if (extension)
		extension->synthesize(extension->context, source, pids);
}

void source__synthesize_again(struct source *source, const int_vec *pids)
{
	source->batch.len = 0;
	synthesize_kernel(source);
	synthesize_cgroups(source);
	synthesize_processes(source, pids);
	synthesize_extension(source, pids);
}

struct error *source__start(struct source *source)
{
	AUTO_HASHMAP struct hashmap synthesized = {};
	struct record_maker maker = maker_at(source, 0);
	int child = source->run.workload.pid;

	if (!source->needs_no_symbols && wants_module_loads(source))
		module_loads__open(&source->module_loads, &maker.event->attr, source->target);
	synthesize_kernel(source);
	synthesize_cgroups(source);
	if (!source->needs_no_symbols)
		mapped_files__await_tick(&source->mapped_files);
	if (target__is_workload(source->target)) {
		/* enable_on_exec takes effect a moment before the task gets its new comm. */
		comm_record__encode(&maker, &(struct comm_record){ child, child, "perf-exec" });
		if (tracking_attr(source)->namespaces)
			containers__synthesize_namespaces(&maker, child, child);
		bpf_audit__start(&source->bpf_audit);
		source->enabled_time = source->delay_ms ? 0 : clock__now();
	} else {
		/* The slow first scan of /proc is not measured; the second adds new processes. */
		if (target__has_cpus(source->target))
			synthesize_new_processes(source, &synthesized);
		counters__switch(&source->counters, ENABLE_TRACKING);
		if (!source->delay_ms)
			TRY(start_sampling(source));
		synthesize_new_processes(source, &synthesized);
	}
	synthesize_extension(source, NULL);
	if (source->control)
		control__start(source->control, source->delay_ms);
	else if (source->delay_ms)
		event_loop__add_timer(&source->run.loop,
				      clock__now() + min(source->delay_ms, INT32_MAX) * MS,
				      start_sampling, source);
	return child ? workload__start(&source->run.workload) : NULL;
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
	TRY(run_control__poll(&source->run, clock__now() + timeout_ms * MS));
	source->mmap_watch_fired = mmap_watch__drain(&source->mmap_watch, NULL);
	return NULL;
}

static void account_batch(struct source *source)
{
	struct cursor stream = cursor__of(source->batch.data, source->batch.len);
	struct record record;

	while (record__read(&stream, source__events(source), &record)) {
		source->latest_time = max(source->latest_time, record.time);
		if (record.type != PERF_RECORD_SAMPLE) {
			losses__add(&source->losses, &record);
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

static void add_lost_count(struct source *source, const struct event *event, u64 id, u64 lost)
{
	if (records_hits(event))
		source->losses.hits += lost;
	if (lost)
		lost_samples_record__encode(
			&(struct record_maker){ &source->batch, event, .id = id }, lost);
}

/* Each counter has a record of its own, so that a reader can tell the CPU. */
static void add_lost_counts(struct source *source)
{
	vec__for_each(counter, &source->counters.all) {
		u64 id = 0, lost = counter__lost(counter, &id);

		add_lost_count(source, counter->event, id, lost);
	}
	vec__for_each(event, &source->selection->events.all) {
		if (source->selection->deferred)
			add_lost_count(source, *event, 0,
				       deferred_values__lost(source->selection->deferred, *event));
		source->losses.has_hits |= records_hits(*event);
		source->losses.hits_are_uncounted |=
			records_hits(*event) && !counters__count_losses(*event);
	}
}

/* These come after account_batch(): a larger ring buffer is no remedy for a missed kprobe hit. */
static void add_missed_counts(struct source *source)
{
	vec__for_each(event, &source->selection->events.all) {
		u64 missed = kprobe_audit__missed(&source->audit, *event);

		if (missed)
			lost_samples_record__encode(
				&(struct record_maker){ &source->batch, .event = *event }, missed);
	}
}

/*
 * The kernel ends a CPU's counters when it goes offline, and a new CPU has none. A LOST record at
 * the end makes readers take all since its last record for a gap.
 */
static void add_new_cpus(struct source *source)
{
	struct record_maker maker = maker_at(source, source->latest_time + 1);

	if (source->module_uevents >= 0)
		kernel__read_uevents(source->module_uevents, &source->new_cpus);
	vec__for_each(cpu, &source->new_cpus) {
		if (source->target->cpu_list && !vec__contains(&source->target->cpus, *cpu))
			continue;
		maker.cpu = *cpu;
		lost_record__encode(&maker, 1);
		source->losses.unrecorded_cpu = *cpu + 1;
	}
}

/* A new module was absent at the last drain, so its MMAP record is dated just after that. */
static void synthesize_new_modules(struct source *source, bool changed)
{
	struct record_maker maker = maker_at(source, source->latest_time + 1);
	AUTO_VEC module_load_vec loads = {};
	AUTO_ARENA struct arena arena = {};

	if (source->module_loads.is_open)
		module_loads__drain(&source->module_loads, &arena, &loads);
	else if (source->module_uevents >= 0 &&
		 (changed || kernel_maps__may_be_loading(&source->kernel_maps)))
		kernel_maps__synthesize_modules(&source->kernel_maps, &maker, source->cache);
	vec__for_each(load, &loads) {
		/* With a coarse clock, the module's first samples can have the time of its load. */
		maker.time = max(maker.time, load->time - 1);
		kernel_maps__synthesize_load(&source->kernel_maps, &maker, load);
	}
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
	drain__take(&source->drain, &source->batch);
	if (source->run.ended || source->run.snapshot_requested || !source->takes_snapshots)
		rings__drain(&source->overwritten, &source->batch);
	if (source->selection->deferred)
		deferred_values__fill(source->selection->deferred, &source->selection->events,
				      &source->batch);
	string_scrub__apply(&source->string_scrub, &source->selection->events, &source->batch);
	source->wakeups += source->batch.len > 0;
	if (source->rewriter.rewrite)
		source->rewriter.rewrite(source->rewriter.context, source->run.ended);
	synthesize_new_modules(source, source->modules_changed || source->run.ended);
	if (source->run.ended)
		add_lost_counts(source);
	account_batch(source);
	if (source->run.ended) {
		add_missed_counts(source);
		add_new_cpus(source);
	}
	mapped_files__set_batch(&source->mapped_files,
				cursor__of(source->batch.data, source->batch.len));
	return NULL;
}

void source__take_snapshot(struct source *source)
{
	source->batch.len = 0;
	rings__drain(&source->overwritten, &source->batch);
	string_scrub__apply(&source->string_scrub, &source->selection->events, &source->batch);
	if (source->rewriter.rewrite)
		source->rewriter.rewrite(source->rewriter.context, true);
	account_batch(source);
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
	vec__free(&source->new_cpus);
	run_control__close(&source->run);
}
