// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/options.h"

#include "base/text.h"

struct error *ftrace_options__parse_size(void *value, const char *text)
{
	u64 *size = &((struct ftrace_options *)value)->buffer_size;

	/* A bare number would be bytes here, kilobytes in tracefs and pages in kperf record. */
	if (!text__to_size(text, size) || *size < 1024 || !text[strspn(text, "0123456789")])
		return error__usage(
			"-m takes a size of 1K or more with its unit, such as 16M, not '%s'", text);
	return NULL;
}

struct error *ftrace_options__parse_function(void *value, const char *list)
{
	struct ftrace_options *options = value;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	text__split_list(&arena, list, &items);
	vec__for_each(item, &items) {
		if (streq(*item, "call-graph"))
			options->stacks = true;
		else if (streq(*item, "irq-info"))
			options->irq_info = true;
		else
			return error__usage("--func-opts takes call-graph and irq-info, not '%s'",
					    *item);
	}
	return NULL;
}

static struct error *parse_number(const char *item, const char *text, u64 unit, u64 *value)
{
	if (!text__to_u64(text, value) || __builtin_mul_overflow(*value, unit, value))
		return error__usage("'%s' in --graph-opts needs a whole number", item);
	return NULL;
}

static struct error *parse_graph_item(struct graph_options *graph, const char *item)
{
	const struct {
		const char *name;
		bool *flag;
	} flags[] = {
		{ "nosleep-time", &graph->on_cpu_only },
		{ "noirqs", &graph->no_irqs },
		{ "verbose", &graph->verbose },
		{ "tail", &graph->tail },
		{ "retval", &graph->retval },
		{ "retval-hex", &graph->retval_hex },
	};
	const char *number;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (streq(item, flags[i].name)) {
			*flags[i].flag = true;
			return NULL;
		}
	}
	if (skip_prefix(item, "thresh=", &number))
		return parse_number(item, number, 1000, &graph->threshold);
	if (skip_prefix(item, "depth=", &number))
		return parse_number(item, number, 1, &graph->depth);
	if (streq(item, "args") || streq(item, "retaddr"))
		return error__usage(
			"kperf lacks '%s' in --graph-opts, since it can change what other users of ftrace record. "
			"\"kperf trace -g --probe 'FUNCTION $params'\" shows arguments and callers.",
			item);
	return error__usage(
		"--graph-opts takes nosleep-time, noirqs, thresh=N, depth=N, verbose, tail, retval and retval-hex, not '%s'",
		item);
}

struct error *ftrace_options__parse_graph(void *value, const char *list)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	text__split_list(&arena, list, &items);
	vec__for_each(item, &items)
		TRY(parse_graph_item(&((struct ftrace_options *)value)->graph, *item));
	return NULL;
}

bool graph_options__has_layout(const struct graph_options *graph)
{
	return graph->verbose || graph->tail || graph->retval || graph->retval_hex;
}

void ftrace_options__free(struct ftrace_options *options)
{
	target__free(&options->target);
	vec__free(&options->traced);
	vec__free(&options->untraced);
	vec__free(&options->roots);
	vec__free(&options->pruned);
	vec__free(&options->events);
}
