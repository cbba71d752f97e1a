// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/tracer.h"

#include <unistd.h>

#include "ftrace/settings.h"
#include "probe/target/ftrace-functions.h"

#define DEFAULT_BUFFER_SIZE (8ULL << 20)
#define DEFAULT_TOTAL_SIZE (256ULL << 20)
#define STACK_OPTION "options/func_stack_trace"

/* Settings that all instances share, and that change what a tracer records. */
static const struct {
	enum tracer_kind tracer;
	const char *name;
	const char *usual; /* NULL for an empty list */
} shared[] = {
	{ TRACER_GRAPH, "set_graph_function", NULL },
	{ TRACER_GRAPH, "set_graph_notrace", NULL },
	{ TRACER_GRAPH, "max_graph_depth", "0" },
	{ TRACER_GRAPH, "tracing_thresh", "0" },
	{ TRACER_GRAPH, "options/funcgraph-irqs", "1" },
	{ TRACER_FUNCTION, "options/func-no-repeats", "0" },
};

static bool uses_top_level(const struct ftrace_tracer *tracer)
{
	return tracer->functions == &tracer->instance.root;
}

static bool is_set_to(const struct tracefs *dir, const char *name, const char *value)
{
	AUTO_FREE char *text = ftrace_setting__read(dir, name);

	return text && streq(text, value);
}

/* A kernel that has made a setting private has it in the instance too. */
static bool is_usual(const struct ftrace_tracer *tracer, const char *name, const char *usual)
{
	AUTO_FREE char *own = ftrace_setting__read(tracer->functions, name);
	AUTO_FREE char *top = ftrace_setting__read(&tracer->instance.root, name);

	if (!usual)
		return ftrace_setting__is_empty(own ? tracer->functions : &tracer->instance.root,
						name);
	return streq(own ?: top ?: usual, usual);
}

static struct error *check_shared(const struct ftrace_tracer *tracer)
{
	TRY(tracer->options->tracer != TRACER_NONE ? ftrace_functions__check_enabled() : NULL);
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++) {
		/* That list is then ours. */
		if (uses_top_level(tracer) && streq(shared[i].name, "set_graph_function"))
			continue;
		if (shared[i].tracer == tracer->options->tracer &&
		    !is_usual(tracer, shared[i].name, shared[i].usual))
			return error__new(
				"%s/%s is not %s, and that hides calls from every tracer. kperf leaves it alone; reset it once its user has finished.",
				tracer->instance.root.root, shared[i].name,
				shared[i].usual ?: "empty");
	}
	return NULL;
}

static const char *tracer_name(const struct ftrace_tracer *tracer)
{
	return tracer->options->tracer == TRACER_NONE ? "nop" :
							TRACER_NAMES[tracer->options->tracer];
}

static bool has_tracer(const struct tracefs *dir, const char *name)
{
	AUTO_FREE char *list = ftrace_setting__read(dir, "available_tracers");
	char *rest = list;

	for (const char *word; rest && (word = text__next_word(&rest));)
		if (streq(word, name))
			return true;
	return false;
}

static struct error *choose_directory(struct ftrace_tracer *tracer)
{
	struct ftrace_instance *instance = &tracer->instance;
	const char *name = tracer_name(tracer);

	if (has_tracer(&instance->own, name)) {
		tracer->functions = &instance->own;
		return NULL;
	}
	if (tracer->options->tracer != TRACER_GRAPH || !has_tracer(&instance->root, name))
		return error__new(
			"this kernel has no tracer '%s' (it needs CONFIG_FUNCTION_%sTRACER)", name,
			tracer->options->tracer == TRACER_GRAPH ? "GRAPH_" : "");
	TRY(top_level__take(&instance->top, &instance->root));
	tracer->functions = &instance->root;
	return ftrace_setting__write(&instance->root, "tracing_on", "0");
}

static struct error *read_formats(struct ftrace_tracer *tracer)
{
	const struct ftrace_options *options = tracer->options;
	const struct tracefs *root = &tracer->instance.root;
	bool is_graph = options->tracer == TRACER_GRAPH;

	if (options->tracer == TRACER_NONE)
		return NULL;
	TRY(ftrace_formats__read(&tracer->formats, root,
				 is_graph ? FTRACE_ENTRY : FTRACE_FUNCTION));
	TRY(is_graph ? ftrace_formats__read(&tracer->formats, root, FTRACE_RETURN) : NULL);
	TRY(options->stacks ? ftrace_formats__read(&tracer->formats, root, FTRACE_STACK) : NULL);
	if ((options->graph.retval || options->graph.retval_hex) &&
	    !tracer->formats.fields[FTRACE_RETURN][RETURN_VALUE])
		return error__new(
			"retval needs a kernel with CONFIG_FUNCTION_GRAPH_RETVAL. \"kperf trace --probe 'FUNCTION%%return $retval'\" does not.");
	return NULL;
}

/* Whatever function_graph sees costs time, so a tracer that is ours alone gets -G too. */
static struct error *narrow_top_level(const struct ftrace_tracer *tracer)
{
	vec__for_each(pattern, &tracer->options->roots)
		if (strchr(*pattern, ':'))
			return NULL;
	return ftrace_functions__write(tracer->functions, tracer->functions, "set_graph_function",
				       &tracer->options->roots);
}

static struct error *write_filters(const struct ftrace_tracer *tracer)
{
	const struct ftrace_options *options = tracer->options;
	const struct tracefs *root = &tracer->instance.root, *dir = tracer->functions;

	TRY(ftrace_functions__require(root, "-G", &options->roots, &options->untraced));
	TRY(ftrace_functions__require(root, "-g", &options->pruned, &options->untraced));
	TRY(ftrace_functions__write(root, dir, "set_ftrace_filter", &options->traced));
	/* The functions of -G and -g must be seen to have an effect. */
	if (options->traced.len) {
		TRY(ftrace_functions__write(root, dir, "set_ftrace_filter", &options->roots));
		TRY(ftrace_functions__write(root, dir, "set_ftrace_filter", &options->pruned));
	}
	TRY(ftrace_functions__write(root, dir, "set_ftrace_notrace", &options->untraced));
	return uses_top_level(tracer) ? narrow_top_level(tracer) : NULL;
}

struct error *ftrace_tracer__prepare(struct ftrace_tracer *tracer)
{
	TRY(choose_directory(tracer));
	TRY(read_formats(tracer));
	TRY(check_shared(tracer));
	return write_filters(tracer);
}

/* The clock is the same on all CPUs, and is one that we can read too. */
static struct error *set_up_buffers(const struct ftrace_tracer *tracer, const struct tracefs *dir,
				    const int_vec *cpus)
{
	const struct ftrace_options *options = tracer->options;
	u64 size =
		options->buffer_size ?:
			min(DEFAULT_BUFFER_SIZE, DEFAULT_TOTAL_SIZE / options->target.online.len);
	AUTO_FREE char *kilobytes = xasprintf("%" PRIu64, size / 1024);

	TRY(error__append(ftrace_setting__write(dir, "buffer_size_kb", kilobytes),
			  ". Use a smaller -m."));
	TRY(ftrace_setting__write(dir, "trace_clock", "mono"));
	TRY(ftrace_setting__write(dir, "options/overwrite", "1"));
	return ftrace_setting__write_cpus(dir, cpus);
}

/* Reading the records of a few functions makes fewer new ones than it takes. */
static bool traces_few_functions(const struct ftrace_options *options)
{
	vec__for_each(pattern, &options->traced)
		if (glob__is_pattern(*pattern) || strchr(*pattern, ':'))
			return false;
	return options->traced.len || options->tracer == TRACER_NONE;
}

static struct error *choose_tasks(const struct ftrace_tracer *tracer)
{
	const struct ftrace_options *options = tracer->options;
	const struct tracefs *own = &tracer->instance.own, *dir = tracer->functions;
	const char *inherit = options->inherit ? "1" : "0";

	if (!target__has_cpus(&options->target)) {
		TRY(ftrace_setting__write(own, "options/event-fork", inherit));
		TRY(ftrace_setting__write_pids(own, "set_event_pid", &options->target.tids));
		if (options->tracer == TRACER_NONE)
			return NULL;
		TRY(ftrace_setting__write(dir, "options/function-fork", inherit));
		return ftrace_setting__write_pids(dir, "set_ftrace_pid", &options->target.tids);
	}
	if (traces_few_functions(options))
		return NULL;
	TRY(ftrace_setting__write(dir, "options/function-fork", "0"));
	return ftrace_setting__write_pids(dir, "set_ftrace_notrace_pid",
					  &(int_vec){ (int[]){ getpid() }, 1, 1 });
}

static struct error *enable_event(const struct ftrace_tracer *tracer, const char *event)
{
	int length = (int)strcspn(event, ":");
	AUTO_FREE char *name =
		xasprintf("events/%.*s/%s/enable", length, event, event + length + 1);

	return ftrace_setting__write(&tracer->instance.own, name, "1");
}

static struct error *enable_events(struct ftrace_tracer *tracer)
{
	for (enum ftrace_kind kind = FTRACE_NEW_TASK; kind <= FTRACE_SWITCH; kind++) {
		if (kind == FTRACE_SWITCH && !tracer->options->graph.on_cpu_only)
			continue;
		TRY(ftrace_formats__read(&tracer->formats, &tracer->instance.root, kind));
		TRY(enable_event(tracer, ftrace_kind__event(kind)));
	}
	vec__for_each(event, &tracer->options->events)
		TRY(enable_event(tracer, *event));
	return NULL;
}

/*
 * The option has one value for all instances, but a tracer heeds it only when it starts, or when it
 * is written in the tracer's own directory. So it is set there, and at once put back at the top.
 */
static struct error *choose_stacks(const struct ftrace_tracer *tracer)
{
	bool wanted = tracer->options->stacks;

	if (tracer->options->tracer != TRACER_FUNCTION ||
	    is_set_to(tracer->functions, STACK_OPTION, "1") == wanted)
		return NULL;

	bool at_top = is_set_to(&tracer->instance.root, STACK_OPTION, "1");

	TRY(ftrace_setting__write(tracer->functions, STACK_OPTION, wanted ? "1" : "0"));
	return ftrace_setting__write(&tracer->instance.root, STACK_OPTION, at_top ? "1" : "0");
}

struct error *ftrace_tracer__attach(struct ftrace_tracer *tracer)
{
	const struct target *target = &tracer->options->target;
	const struct tracefs *own = &tracer->instance.own;
	AUTO_VEC int_vec possible = {};
	const int_vec *cpus = target->cpu_list ? &target->cpus : &possible;

	ftrace_setting__list_cpus(own, &possible);
	TRY(choose_tasks(tracer));
	TRY(set_up_buffers(tracer, own, cpus));
	TRY(uses_top_level(tracer) ? set_up_buffers(tracer, tracer->functions, cpus) : NULL);
	TRY(enable_events(tracer));
	TRY(ftrace_setting__write(tracer->functions, "current_tracer", tracer_name(tracer)));
	TRY(choose_stacks(tracer));
	TRY(ftrace_buffers__open(&tracer->buffers, own, cpus));
	return uses_top_level(tracer) ?
		       ftrace_buffers__open(&tracer->buffers, tracer->functions, cpus) :
		       NULL;
}

struct error *ftrace_tracer__switch(const struct ftrace_tracer *tracer, bool on)
{
	const struct tracefs *own = &tracer->instance.own;

	/* The events are on for as long as the functions are. */
	TRY(ftrace_setting__write(on ? own : tracer->functions, "tracing_on", on ? "1" : "0"));
	if (!uses_top_level(tracer))
		return NULL;
	return ftrace_setting__write(on ? tracer->functions : own, "tracing_on", on ? "1" : "0");
}

struct error *ftrace_tracer__check(const struct ftrace_tracer *tracer)
{
	if (!is_set_to(tracer->functions, "tracing_on", "1"))
		return error__new(
			"something else has switched off %s/tracing_on, so calls are missing",
			tracer->functions->root);
	return error__prefix(check_shared(tracer), "a setting has changed during the run");
}

static u64 lost_in(const struct tracefs *dir)
{
	return ftrace_setting__sum_stat(dir, "overrun") +
	       ftrace_setting__sum_stat(dir, "commit overrun") +
	       ftrace_setting__sum_stat(dir, "dropped events");
}

u64 ftrace_tracer__lost(const struct ftrace_tracer *tracer)
{
	return lost_in(&tracer->instance.own) +
	       (uses_top_level(tracer) ? lost_in(tracer->functions) : 0);
}

struct error *ftrace_tracer__remove(struct ftrace_tracer *tracer)
{
	ftrace_buffers__close(&tracer->buffers);
	return ftrace_instance__remove(&tracer->instance);
}
