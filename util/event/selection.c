// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/selection.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "event/function-event.h"
#include "event/sample-fields.h"
#include "io/log.h"
#include "sys/cgroup.h"
#include "sys/kernel.h"
#include "sys/ring.h"
#include "vendor/tables.h"

#define DEFAULT_FREQUENCY 4000

struct event *selection__add(struct selection *selection, const char *name,
			     const struct perf_event_attr *attr)
{
	struct event *event = event_list__add(&selection->events, attr);

	event->attr.exclude_guest = !selection->guests.includes_guests;
	event->attr.exclude_host = selection->guests.excludes_host;
	event__set_name(event, name);
	vec__push(&selection->options, {});
	return event;
}

struct vendor_tables *selection__tables(struct selection *selection)
{
	if (!selection->tables)
		selection->tables = arena__alloc(&selection->arena, sizeof(*selection->tables));
	return selection->tables;
}

static struct error *choose_frequency(const struct sampling *sampling, u64 *frequency)
{
	u64 limit = kernel__setting("perf_event_max_sample_rate", DEFAULT_FREQUENCY);
	u64 asked = sampling->frequency == FREQUENCY_MAX ? limit : sampling->frequency;

	*frequency = min(asked ?: DEFAULT_FREQUENCY, limit);
	if (sampling->strict_frequency && !sampling->period && (asked ?: DEFAULT_FREQUENCY) > limit)
		return error__new("cannot sample at %" PRIu64
				  " Hz: kernel.perf_event_max_sample_rate is %" PRIu64,
				  asked ?: DEFAULT_FREQUENCY, limit);
	if (asked > limit)
		log__warn("sampling at %" PRIu64 " Hz, not %" PRIu64
			  ": that is the limit in kernel.perf_event_max_sample_rate",
			  limit, asked);
	return NULL;
}

static void set_rate(struct perf_event_attr *attr, const struct sampling *sampling, u64 frequency)
{
	bool counts_each = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;

	if (!attr->sample_period) {
		attr->freq = !sampling->period && (sampling->frequency || !counts_each);
		attr->sample_period = attr->freq ? frequency : sampling->period ?: 1;
	}
	/*
	 * With PERF_SAMPLE_PERIOD, a software event ignores a fixed period and reports every hit.
	 */
	bool varies =
		attr->freq || (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_period == 1);

	if (sampling->periods ? sampling->periods == CHOICE_YES : varies)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (sampling->no_samples)
		attr->sample_period = 0;
}

static bool inherits(const struct event_options *options, const struct target *target)
{
	return options->terms.inherit ? options->terms.inherit == CHOICE_YES :
					target__inherits(target);
}

static bool has_times(const struct event_options *options, const struct sampling *sampling)
{
	return options->tracepoint || (options->terms.time ?: sampling->times) != CHOICE_NO;
}

/* With :S, each sample of a group's leader carries the counts of its members, which take none. */
static void set_group(const struct selection *selection, struct event *event,
		      const struct target *target, bool starts_late)
{
	const struct event *leader = selection->events.all.items[event->leader];
	struct perf_event_attr *attr = &event->attr;
	bool has_members = event->index + 1 < selection->events.all.len &&
			   selection->events.all.items[event->index + 1]->leader == event->leader;

	attr->disabled = leader == event;
	attr->enable_on_exec = leader == event && target__is_workload(target) && !starts_late;
	attr->inherit = inherits(&selection->options.items[event->index], target);
	attr->read_format |= PERF_FORMAT_ID | PERF_FORMAT_LOST;
	if (selection->options.items[event->index].system_wide) {
		/* No exec enables it, so it runs from the start. */
		attr->disabled &= !attr->enable_on_exec;
		attr->enable_on_exec = attr->inherit = 0;
	}
	if (!event__has(leader, PERF_SAMPLE_READ))
		return;
	/* Readers take the counts of an inherited event to be each thread's own. */
	attr->inherit &= !target__has_cpus(target);
	if (leader != event || has_members)
		attr->read_format |= PERF_FORMAT_GROUP;
	if (leader != event) {
		attr->sample_type = leader->attr.sample_type;
		attr->sample_period = attr->freq = 0;
	}
}

/*
 * The tracking event also reports MMAP, COMM, FORK and EXIT records. It must be enabled on all CPUs
 * from the start, must not be overwritten, and must be inherited and have times if any event does.
 */
static struct event *choose_tracking_event(struct selection *selection,
					   const struct sampling *sampling,
					   const struct target *target)
{
	struct perf_event_attr dummy = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY,
					 .sample_period = 1,
					 .exclude_kernel = 1,
					 .exclude_hv = 1 };
	struct event *first = selection->events.all.items[0];
	bool any_inherits = false, any_has_times = false;

	vec__for_each(options, &selection->options) {
		any_inherits |= inherits(options, target);
		any_has_times |= has_times(options, sampling);
	}

	bool can_use_first =
		!target->cpu_list && !sampling->delay_ms && !first->attr.write_backward &&
		any_inherits == inherits(selection->options.items, target) &&
		any_has_times == has_times(selection->options.items, sampling) &&
		!sampling->cgroups && !sampling->control && !selection->options.items[0].cpus &&
		!selection->options.items[0].system_wide;

	if (can_use_first)
		return first;

	struct event *added = selection__add(selection, "dummy:u", &dummy);

	vec__last(&selection->options)->terms.inherit = any_inherits ? CHOICE_YES : CHOICE_NO;
	vec__last(&selection->options)->terms.time = any_has_times ? CHOICE_YES : CHOICE_NO;
	return added;
}

static void set_tracking(struct perf_event_attr *attr, const struct selection *selection,
			 const struct sampling *sampling)
{
	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = attr->ksymbol = 1;
	attr->mmap_data = sampling->addresses;
	vec__for_each(event, &selection->events.all) {
		/* perf needs those to unwind, but not to read a call chain. */
		attr->mmap_data |= event__is_unwound(*event) &&
				   !selection->options.items[(*event)->index].unwinds;
		attr->defer_output |= (*event)->attr.defer_callchain;
	}
	attr->context_switch = sampling->switches;
	attr->build_id = sampling->build_ids;
	attr->namespaces = sampling->namespaces;
	attr->cgroup = sampling->all_cgroups;
}

/* A cgroup without the perf_event controller gives ENOENT, just as an unsupported event does. */
static bool lacks_controller(int cgroup, int cpu)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.disabled = 1 };
	AUTO_CLOSE int fd = perf_event__open(&attr, cgroup, cpu, -1, PERF_FLAG_PID_CGROUP);

	return fd < 0 && (errno == ENOENT || errno == EBADF);
}

static struct error *open_cgroup(const char *name, int cpu, int *fd)
{
	AUTO_FREE char *path = cgroup__path(name);

	*fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (*fd < 0)
		return error__system("cannot open the cgroup '%s' as %s", name, path);
	if (lacks_controller(*fd, cpu))
		return error__new(
			"cannot measure '%s': %s is not a cgroup with the perf_event controller",
			name, path);
	return NULL;
}

struct error *event_options__set_cgroup(struct event_options *options, const char *name,
					const struct target *target)
{
	if (options->is_uncore)
		return error__usage(
			"the events of %s count for the whole machine, not for a cgroup",
			options->pmu);
	options->cgroup_name = name;
	return open_cgroup(name, target->cpus.items[0], &options->cgroup);
}

struct error *selection__assign_cgroups(struct selection *selection, const char *names,
					size_t first, size_t end, const struct target *target)
{
	char *rest = arena__strdup(&selection->arena, names);
	bool for_all = !strchr(names, ',');

	for (size_t i = first; i < end; i++) {
		struct event_options *options = &selection->options.items[i];
		const char *name = NULL;
		size_t copied = first;

		/* The copies of an event on several PMUs take one name between them. */
		while (options->merged_name &&
		       selection->options.items[copied].merged_name != options->merged_name)
			copied++;
		if (options->merged_name && copied < i)
			name = selection->options.items[copied].cgroup_name;
		else
			name = for_all ? names : strsep(&rest, ",");
		TRY(name && *name ? event_options__set_cgroup(options, name, target) : NULL);
	}
	if (first == end || (!for_all && rest && *rest))
		return error__usage("-G names more cgroups than it has events for");
	return NULL;
}

static struct error *assign_cgroups(struct selection *selection, const char *names,
				    const struct target *target)
{
	if (!target__has_cpus(target))
		return error__usage("-G measures a cgroup on whole CPUs, so it needs -a or -C");
	return selection__assign_cgroups(selection, names, 0, selection->options.len, target);
}

static struct error *check(const struct sampling *sampling)
{
	if (sampling->frequency && sampling->period)
		return error__usage(
			"-F and -c cannot be used together: give a frequency or a period");
	if (sampling->all_user && sampling->all_kernel)
		return error__usage("--all-user and --all-kernel cannot be used together");
	return NULL;
}

struct error *selection__add_default(struct selection *selection)
{
	size_t first = selection->options.len;

	/* Precise sampling is off while a guest runs. */
	TRY(selection__parse(selection, selection->guests.includes_guests ? "cycles" : "cycles:P"));
	while (first < selection->options.len)
		selection->options.items[first++].is_default = true;
	return NULL;
}

/* The fields that the records other than samples end with. */
static void set_trailer(struct event *event, const struct selection *selection,
			const struct sampling *sampling, const struct target *target)
{
	const struct event_options *options = &selection->options.items[event->index];
	struct perf_event_attr *attr = &event->attr;

	attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	if (has_times(options, sampling) || attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_TIME;
	if (sampling->identifiers || selection->events.all.len > 1)
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	if (sampling->cpus || target__has_cpus(target))
		attr->sample_type |= PERF_SAMPLE_CPU;
	attr->sample_id_all = 1;
	attr->use_clockid = sampling->has_clock;
	attr->clockid = sampling->clock;
}

/* For an event that the user has asked for. */
static void set_samples(struct event *event, struct event_options *options,
			const struct sampling *sampling)
{
	struct perf_event_attr *attr = &event->attr;

	if (sampling->all_user || sampling->all_kernel) {
		attr->exclude_kernel = sampling->all_user;
		attr->exclude_user = sampling->all_kernel;
		options->levels_given = true;
	}
	if (!attr->sample_period && !sampling->period && !sampling->frequency)
		attr->sample_period = options->default_period;
	sample_fields__add(attr, sampling);
	if (sampling->callchains && !options->has_no_stack &&
	    !glob__matches(sampling->stackless ?: "", event->name))
		sample_fields__add_stacks(attr, sampling);
	options->unwinds = sampling->unwinds;
	if (options->terms.max_stack)
		attr->sample_max_stack = options->terms.max_stack;
	if (sampling->thread_counts || sampling->running_times)
		attr->read_format |=
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->inherit_stat = sampling->thread_counts;
	attr->wakeup_events = sampling->unbuffered;
	attr->write_backward = sampling->overwrite;
}

static struct error *check_terms(const struct selection *selection, const struct event *event,
				 const struct target *target)
{
	const struct event_options *options = &selection->options.items[event->index];

	if (options->terms.time == CHOICE_NO && options->tracepoint)
		return error__usage("a tracepoint always has its time");
	if (options->terms.inherit == CHOICE_YES && target->per_thread)
		return error__usage("the term 'inherit' cannot be used with --per-thread");
	if (options->is_uncore && !target__has_cpus(target))
		return error__usage(
			"it counts for the whole machine and no task, so it needs -a or -C");
	if (inherits(options, target) != inherits(&selection->options.items[event->leader], target))
		return error__usage("the events of a group are all inherited, or none is");
	return NULL;
}

static struct error *configure_samples(struct selection *selection, struct event *event,
				       const struct sampling *common, const struct target *target)
{
	struct event_options *options = &selection->options.items[event->index];
	struct sampling own = *common;

	TRY(error__prefix(sampling_terms__apply(&options->terms, &own), "event '%s'", event->name));
	TRY(sample_fields__check(&own));
	if (is_function_event(options->tracepoint)) {
		TRY(function_event__limit_stacks(&own));
		/* The kernel wants this even without stacks. */
		event->attr.exclude_callchain_user = 1;
	}
	set_samples(event, options, &own);
	return error__prefix(check_terms(selection, event, target), "event '%s'", event->name);
}

static void warn_of_no_stacks(const struct selection *selection, const struct sampling *sampling)
{
	vec__for_each(event, &selection->events.all)
		if (event__has(*event, PERF_SAMPLE_CALLCHAIN))
			return;
	if (sampling->only_user_frames || sampling->only_kernel_frames)
		log__warn("--%s-callchains applies to stacks, and none are taken without -g",
			  sampling->only_user_frames ? "user" : "kernel");
}

struct error *selection__configure(struct selection *selection, const struct sampling *sampling,
				   const struct target *target)
{
	u64 frequency;

	TRY(check(sampling));
	TRY(choose_frequency(sampling, &frequency));
	TRY(selection->events.all.len ? NULL : selection__add_default(selection));
	TRY(sampling->cgroups ? assign_cgroups(selection, sampling->cgroups, target) : NULL);

	size_t asked_for = selection->events.all.len;

	vec__for_each(event, &selection->events.all)
		TRY(configure_samples(selection, *event, sampling, target));
	warn_of_no_stacks(selection, sampling);
	set_tracking(&choose_tracking_event(selection, sampling, target)->attr, selection,
		     sampling);
	vec__for_each(event, &selection->events.all) {
		bool samples = (*event)->index < asked_for;

		set_trailer(*event, selection, sampling, target);
		set_rate(&(*event)->attr, sampling, frequency);
		set_group(selection, *event, target, samples && sampling->delay_ms);
	}
	event_list__locate_fields(&selection->events);
	return NULL;
}

bool selection__samples_kernel(const struct selection *selection)
{
	vec__for_each(event, &selection->events.all)
		if (!(*event)->attr.exclude_kernel)
			return true;
	return false;
}

bool selection__overwrites(const struct selection *selection)
{
	vec__for_each(event, &selection->events.all)
		if ((*event)->attr.write_backward ||
		    selection->options.items[(*event)->index].terms.overwrite == CHOICE_YES)
			return true;
	return false;
}

void selection__free(struct selection *selection)
{
	vec__for_each(options, &selection->options)
		if (options->cgroup > 0)
			close(options->cgroup);
	if (selection->tables)
		vendor_tables__free(selection->tables);
	event_list__free(&selection->events);
	vec__free(&selection->options);
	arena__free(&selection->arena);
}
