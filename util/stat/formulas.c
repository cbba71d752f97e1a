// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/formulas.h"

#include <math.h>

#include "io/log.h"

#define MAX_DECIMALS 6

bool count_formulas__own_event(const struct count_scope *scope, const struct event *event)
{
	const struct metric_set *set = scope->metrics;

	return set && event->index % set->event_count >= set->first_event;
}

/* The raw count in the place and cgroup of @beside, summed over its PMUs. Times are in seconds. */
static double input_value(const struct results *counts, const struct count *beside,
			  const struct metric_input *input, size_t first)
{
	const struct selection *selection = counts->scope->selection;
	double sum = 0;
	size_t rows = 0;

	if (input->tool == TOOL_DURATION)
		return counts->elapsed.mean;
	for (size_t i = first; i < first + input->copies; i++) {
		const struct event_options *options = &selection->options.items[i];
		const struct count *row =
			results__find(counts, selection->events.all.items[i], beside->place);

		if (options->unsupported || (row && !count__is_known(row)) ||
		    !streq(options->cgroup_name ?: "", beside->options->cgroup_name ?: ""))
			return NAN;
		sum += row ? row->value.mean : 0;
		rows += !!row;
	}
	return !rows ? NAN : input->tool ? sum / 1e9 : sum;
}

static double evaluate(const struct results *counts, const struct count *beside,
		       const struct counted_formula *counted, size_t offset)
{
	const struct formula *formula = &counted->formula;
	AUTO_FREE double *inputs = xcalloc(formula->inputs.len + 1, sizeof(*inputs));

	if (!formula->steps.len)
		return NAN;
	for (size_t i = 0; i < formula->inputs.len; i++)
		inputs[i] = input_value(counts, beside, formula->inputs.items[i],
					offset + counted->events.items[i]);
	return formula__evaluate(formula, inputs);
}

/* A small value keeps two digits. */
static int decimals_of(double value, const char *unit)
{
	if (*unit == '%' || starts_with(unit, "percent"))
		return 1;
	return fabs(value) > 0 ? (int)fmin(fmax(1 - floor(log10(fabs(value))), 2), MAX_DECIMALS) :
				 2;
}

const char *count_formulas__heading(const struct chosen_metric *metric, struct arena *arena)
{
	const char *name = metric->definition->name;

	return *metric->unit ? arena__printf(arena, "%s  %s", metric->unit, name) : name;
}

struct count_metric count_formulas__value(const struct results *counts, const struct count *count,
					  const struct chosen_metric *metric, struct arena *arena)
{
	size_t offset = count->event->index - metric->event;
	double value = metric->scale * evaluate(counts, count, &metric->value, offset);
	double exceeds = isnan(value) ? NAN : evaluate(counts, count, &metric->threshold, offset);

	return (struct count_metric){ count_formulas__heading(metric, arena), value,
				      decimals_of(value, metric->unit), .is_named = true,
				      .threshold = isnan(exceeds) ? THRESHOLD_UNKNOWN :
						   exceeds	  ? THRESHOLD_BAD :
								    THRESHOLD_GOOD };
}

void count_formulas__derive(const struct results *counts, const struct count *count,
			    struct arena *arena, count_metric_vec *metrics)
{
	const struct metric_set *set = counts->scope->metrics;

	if (!set)
		return;
	vec__for_each(metric, &set->all)
		if (metric->event == count->event->index % set->event_count)
			vec__push(metrics, count_formulas__value(counts, count, metric, arena));
}

/* On a hybrid CPU, a task may just never have run on that kind of core. */
static bool group_never_ran(const struct count_scope *scope, const struct count *count)
{
	bool is_hybrid = scope->metrics->context.inputs.cores.len > 1;

	return count->event->leader != count->event->index && count->enabled.mean &&
	       !count__is_known(count) && (!is_hybrid || target__has_cpus(scope->target));
}

void count_formulas__warn_of_uncounted(const struct results *counts)
{
	const struct count_scope *scope = counts->scope;

	vec__for_each(count, &counts->rows) {
		if (!count_formulas__own_event(scope, count->event))
			continue;
		if (count->options->unsupported) {
			log__warn("this machine cannot count %s, so its metrics have no value",
				  count__name(count));
			return;
		}
		if (group_never_ran(scope, count)) {
			log__warn(
				"the group of %s never had the counters, so its metrics have no value. "
				"Try a longer run, --metric-no-group, or kernel.nmi_watchdog=0.",
				scope->selection->events.all.items[count->event->leader]->name);
			return;
		}
	}
}
