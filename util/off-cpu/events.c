// SPDX-License-Identifier: GPL-2.0-or-later
#include "off-cpu/events.h"

#include <time.h>

#include "data/thread-state.h"
#include "io/file.h"
#include "io/log.h"
#include "measure/preset.h"
#include "sys/kernel.h"

#define SWITCH_TRACEPOINT "sched:sched_switch"
#define WAKEUP_TRACEPOINT "sched:sched_wakeup"
/* Not the tracepoint's own name, which -e may select as well. */
#define WAKEUP_EVENT "wake-ups"

#define OUTPUT_FIELDS                                                                   \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_WEIGHT)

static struct error *check(const struct off_cpu_options *options, const struct measure_setup *setup)
{
	const struct sampling *sampling = &setup->sampling;
	const struct {
		bool is_given;
		const char *option, *reason;
	} conflicts[] = {
		{ options->wall && options->off_cpu, "--off-cpu", "it has the blocked time too" },
		{ setup->target.cpu_list, "-C", "time on the other CPUs would look like a wait" },
		{ sampling->cgroups, "-G", "time outside the cgroup would look like a wait" },
		{ sampling->overwrite, "--overwrite", "it needs every context switch" },
		{ sampling->stacks == STACKS_BY_BRANCHES, "--call-graph lbr",
		  "a wait has no record of branches" },
		{ sampling->branches || sampling->any_branch, "-b or -j",
		  "a wait has no record of branches" },
		{ options->wall && (sampling->addresses || sampling->raw), "-d or -R",
		  "a span of time has no such data" },
		{ options->wall && (sampling->weights || sampling->transactions ||
				    sampling->physical_addresses || sampling->data_page_sizes ||
				    sampling->code_page_sizes || sampling->all_cgroups ||
				    sampling->user_registers || sampling->interrupt_registers),
		  "options that add fields to a sample", "a span of time has no such data" },
		{ sampling->no_samples || sampling->all_user || sampling->all_kernel,
		  "-n, --all-user or --all-kernel", "it needs every context switch" },
		{ sampling->times == CHOICE_NO, "--no-timestamp",
		  "it needs the time of each record" },
		{ options->wall && sampling->periods == CHOICE_NO, "--no-period",
		  "a sample's period is its span of time" },
		{ sampling->one_group || sampling->thread_counts, "--group or -s",
		  "its events are not those that the kernel counts" },
		{ sampling->has_clock && sampling->clock != CLOCK_MONOTONIC, "-k",
		  "it needs the monotonic clock" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++)
		if (conflicts[i].is_given)
			return error__usage("%s cannot be used with %s: %s",
					    options->wall ? "--wall" : "--off-cpu",
					    conflicts[i].option, conflicts[i].reason);
	return NULL;
}

/* Like a tracepoint's fields, the records of namespaces take CAP_PERFMON. */
static bool may_trace_scheduler(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.disabled = 1,
					.namespaces = 1 };
	AUTO_CLOSE int fd = perf_event__open(&attr, 0, -1, -1, 0);

	return (fd >= 0 || kernel__setting("perf_event_paranoid", 2) < 0) &&
	       preset__kernel_has(SWITCH_TRACEPOINT);
}

static struct error *add_event(struct selection *selection, const char *name, u64 period,
			       const struct event **event)
{
	TRY(selection__parse(selection, name));
	(*vec__last(&selection->events.all))->attr.sample_period = period;
	*event = *vec__last(&selection->events.all);
	return NULL;
}

static struct error *find_field(struct selection *selection, const char *name,
				const char *field_name, const struct format_field **field)
{
	const char *text =
		tracefs__read_event(&selection->tracefs, &selection->arena, name, "format");
	const struct tracepoint *tracepoint =
		text ? tracepoint__parse("sched", text, sizeof(long), &selection->arena) : NULL;

	*field = tracepoint ? tracepoint__field(tracepoint, field_name) : NULL;
	return *field ? NULL : error__new("the tracepoint %s has no field '%s'", name, field_name);
}

/* A wake-up fires in another task or an interrupt. Newer kernels give it only to that task. */
static struct error *add_wakeups(struct off_cpu_events *events, struct measure_setup *setup)
{
	struct selection *selection = &setup->selection;

	TRY(add_event(selection, WAKEUP_TRACEPOINT, 1, &events->wakeups));
	event__set_name(*vec__last(&selection->events.all), WAKEUP_EVENT);
	vec__last(&selection->options)->system_wide = true;
	vec__last(&selection->options)->has_no_stack = true;
	return find_field(selection, WAKEUP_TRACEPOINT, "pid", &events->woken_pid);
}

static struct error *add_inputs(struct off_cpu_events *events, bool wall,
				struct measure_setup *setup)
{
	struct selection *selection = &setup->selection;

	TRY(wall ? add_event(selection, "cpu-clock", 0, &events->clock) : NULL);
	if (!may_trace_scheduler())
		return add_event(selection, "context-switches", 1, &events->switches);
	TRY(add_event(selection, SWITCH_TRACEPOINT, 1, &events->switches));
	TRY(find_field(selection, SWITCH_TRACEPOINT, "prev_pid", &events->prev_pid));
	TRY(find_field(selection, SWITCH_TRACEPOINT, "prev_state", &events->prev_state));
	return wall ? add_wakeups(events, setup) : NULL;
}

struct error *off_cpu_events__prepare(struct off_cpu_events *events,
				      const struct off_cpu_options *options,
				      struct measure_setup *setup, const char *const *command)
{
	struct sampling *sampling = &setup->sampling;

	if (!off_cpu_options__are_on(options))
		return options->has_threshold ?
			       error__usage("--off-cpu-thresh goes with --off-cpu or --wall") :
			       measure_setup__prepare(setup, command);
	TRY(sampling__enable_stacks(sampling, NULL));
	TRY(check(options, setup));
	sampling->cpus = sampling->has_clock = true;
	sampling->clock = CLOCK_MONOTONIC;
	TRY(add_inputs(events, options->wall, setup));
	if (options->off_cpu && !setup->events.len && !setup->request.probes.len)
		TRY(selection__add_default(&setup->selection));
	TRY(measure_setup__prepare(setup, command));
	vec__for_each(own, &setup->selection.options)
		if (own->terms.overwrite == CHOICE_YES || own->terms.time == CHOICE_NO)
			return error__usage(
				"--wall and --off-cpu take records in time order, so they cannot be used with the terms overwrite and time=0");

	struct perf_event_attr *attr =
		&setup->selection.events.all.items[events->switches->index]->attr;

	events->keeps_switch_records = attr->context_switch;
	attr->context_switch = 1;
	return NULL;
}

/* It has the ids of all the inputs, since the other records of their counters are kept. */
static void add_output(struct off_cpu_events *events, const struct selection *selection)
{
	struct perf_event_attr attr = (events->clock ?: events->switches)->attr;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = events->clock ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_BPF_OUTPUT;
	attr.sample_type &= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr.sample_type |= OUTPUT_FIELDS;
	attr.context_switch = events->clock ? attr.context_switch : events->keeps_switch_records;

	struct event *output = event_list__add(&events->written, &attr);

	event__set_name(output, events->clock ? WALL_EVENT : OFF_CPU_EVENT);
	vec__for_each(event, &selection->events.all)
		if (off_cpu_events__is_input(events, *event))
			vec__for_each(id, &(*event)->ids)
				event_list__add_id(&events->written, output, *id);
	events->output = output;
}

static void add_others(struct off_cpu_events *events, const struct selection *selection)
{
	vec__for_each(event, &selection->events.all) {
		if (off_cpu_events__is_input(events, *event))
			continue;

		struct event *copy = event_list__add_copy(&events->written, *event);

		event__copy_names(copy, *event);
		copy->leader = copy->index - ((*event)->index - (*event)->leader);
	}
}

static void warn_of_limits(const struct off_cpu_events *events)
{
	if (!events->prev_state)
		log__warn("only root can trace the scheduler, so I/O%s may count as sleeping%s",
			  events->clock ? " and the delay after a wake-up" : "",
			  off_cpu_events__have_stacks(events) ?
				  "" :
				  ", and waits under 10 ms may have no stack");
}

void off_cpu_events__describe(struct off_cpu_events *events, const struct selection *selection)
{
	/* Readers show the first event by default, and perf puts offcpu-time last. */
	if (events->clock)
		add_output(events, selection);
	add_others(events, selection);
	if (!events->clock)
		add_output(events, selection);
	warn_of_limits(events);
}

void off_cpu_events__free(struct off_cpu_events *events)
{
	event_list__free(&events->written);
}
