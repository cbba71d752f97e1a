// SPDX-License-Identifier: GPL-2.0-or-later
/* The records of a source that describe what the kernel does not report. */
#include "measure/source.h"

#include "event/function-event.h"
#include "io/file.h"
#include "measure/extension.h"
#include "synthesize/bpf-symbols.h"
#include "synthesize/containers.h"
#include "synthesize/guest-maps.h"
#include "synthesize/trampolines.h"
#include "sys/kernel.h"
#include "sys/procfs.h"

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
	struct record_maker maker = source__maker(source, 0);

	tasks__synthesize(&maker, pids, tracking_attr(source), &source->synthesis);
}

void source__synthesize_new_processes(struct source *source, struct hashmap *synthesized)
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
	struct record_maker maker = source__maker(source, 0);

	if (tracking_attr(source)->cgroup && !source->synthesis.skips_cgroups)
		containers__synthesize_cgroups(&maker);
}

static bool has_function_event(const struct selection *selection)
{
	vec__for_each(options, &selection->options)
		if (is_function_event(options->tracepoint))
			return true;
	return false;
}

static void synthesize_kernel(struct source *source)
{
	struct record_maker maker = source__maker(source, 0);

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
	if (!source->synthesis.skips_bpf)
		bpf_symbols__synthesize(&maker, &source->kernel_maps.code_starts);
	if (has_function_event(source->selection))
		trampolines__synthesize(&maker, &source->kernel_maps.code_starts);
	kernel_maps__synthesize_modules(&source->kernel_maps, &maker, source->cache);
}

void source__synthesize_extension(struct source *source, const int_vec *pids)
{
	const struct extension *extension = source->selection->extension;

	if (extension)
		extension->synthesize(extension->context, source, pids);
}

void source__synthesize_machine(struct source *source)
{
	if (!source->needs_no_symbols && wants_module_loads(source))
		module_loads__open(&source->module_loads,
				   &source->selection->events.all.items[0]->attr, source->target);
	synthesize_kernel(source);
	synthesize_cgroups(source);
}

void source__synthesize_workload(struct source *source)
{
	struct record_maker maker = source__maker(source, 0);
	int child = source->run.workload.pid;

	/* enable_on_exec takes effect a moment before the task gets its new comm. */
	comm_record__encode(&maker, &(struct comm_record){ child, child, "perf-exec" });
	if (tracking_attr(source)->namespaces)
		containers__synthesize_namespaces(&maker, child, child);
}

void source__synthesize_tasks(struct source *source, const int_vec *pids)
{
	source->batch.len = 0;
	synthesize_processes(source, pids);
}

void source__synthesize_rest(struct source *source, const int_vec *pids)
{
	source->batch.len = 0;
	synthesize_kernel(source);
	synthesize_cgroups(source);
	source__synthesize_extension(source, pids);
}

/* A new module was absent at the last drain, so its MMAP record is dated just after that. */
void source__synthesize_new_modules(struct source *source, bool changed)
{
	struct record_maker maker = source__maker(source, source->latest_time + 1);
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
