// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/set.h"

#include "io/log.h"
#include "sys/pmu.h"
#include "vendor/tables.h"

#define MAX_TOPDOWN_LEVEL 6

struct error *metric_options__check(const struct metric_options *options)
{
	if (options->topdown_level != TOPDOWN_DEFAULT && !options->topdown)
		return error__usage("--td-level needs --topdown");
	if ((options->no_group || options->no_merge || options->no_threshold) &&
	    !metric_options__any(options))
		return error__usage(
			"--metric-no-group, --metric-no-merge and --metric-no-threshold need -M, --topdown, -T or --smi-cost");
	return NULL;
}

static struct selection *selection_of(const struct metric_set *set)
{
	return set->context.inputs.selection;
}

static bool is_on_chosen_core(const struct metric_set *set, const char *core_pmu)
{
	return !core_pmu || streq(core_pmu, selection_of(set)->core_pmu ?: core_pmu);
}

/* What the whole machine has done cannot be set against what some tasks have. */
static struct error *check_target(const struct metric_set *set, const struct formula *formula)
{
	const struct metric_input *uncore = NULL;
	bool follows_tasks = false;

	vec__for_each(input, &formula->inputs) {
		uncore = (*input)->is_uncore ? *input : uncore;
		follows_tasks |= !(*input)->is_uncore && (*input)->tool != TOOL_DURATION;
	}
	if (uncore && follows_tasks && !target__has_cpus(set->context.literals.target))
		return error__new("%s counts for the whole machine, so it needs -a", uncore->text);
	return NULL;
}

static struct error *add_metric(struct metric_set *set, const struct vendor_metric *metric)
{
	struct formula formula = {};

	vec__for_each(chosen, &set->all)
		if (chosen->definition == metric)
			return NULL;

	struct error *err = formula__compile(&formula, &set->context, metric, metric->expression) ?:
				    check_target(set, &formula);

	if (err) {
		formula__free(&formula);
		return error__prefix(err, "metric '%s'", metric->name);
	}

	struct chosen_metric *added = vec__push(&set->all, { metric, .value.formula = formula });

	added->scale = scale_unit__split(metric->scale_unit, &added->unit);
	return NULL;
}

/* It is an error only if none can be counted. */
static struct error *add_available(struct metric_set *set, const metric_vec *metrics)
{
	AUTO_VEC VEC(struct error *) errors = {};
	struct error *err;

	vec__for_each(metric, metrics)
		if ((err = add_metric(set, *metric)))
			vec__push(&errors, err);
	err = errors.len && errors.len == metrics->len ? errors.items[--errors.len] : NULL;
	vec__for_each(other, &errors)
		log__warn_error(error__prefix(*other, "left out"));
	return err;
}

static void find_named(const struct metric_set *set, const char *name, metric_vec *metrics)
{
	vec__for_each(metric, &selection__tables(selection_of(set))->metrics)
		if (is_on_chosen_core(set, metric->core_pmu) &&
		    (!strcasecmp(metric->name, name) || vendor_metric__is_in_group(metric, name)))
			vec__push(metrics, metric);
}

static struct error *no_such_metric(struct vendor_tables *tables, const char *name)
{
	struct suggestions near = { .typed = name };
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	vec__for_each(metric, &tables->metrics) {
		vec__push(&names, metric->name);
		vendor_metric__list_groups(metric, &arena, &names);
	}
	vec__for_each(known, &names)
		if (!strcasecmp(*known, name))
			return error__new("'%s' is for another kind of core than --cputype's",
					  name);
	vec__for_each(known, &names)
		suggestions__consider(&near, *known);

	struct error *err = error__new("no metric or group '%s'", name);

	if (tables->root)
		error__append(err, " in the tables of %s", tables->root);
	return vendor_tables__explain(tables, suggestions__offer(&near, "", err));
}

static struct error *add_list(struct metric_set *set, const char *list)
{
	struct vendor_tables *tables = selection__tables(selection_of(set));
	AUTO_VEC string_vec names = {};

	TRY(vendor_tables__load(tables));
	text__split_list(&set->arena, list, &names);
	vec__for_each(name, &names) {
		AUTO_VEC metric_vec metrics = {};

		find_named(set, *name, &metrics);
		TRY(metrics.len ? add_available(set, &metrics) : no_such_metric(tables, *name));
	}
	return names.len ? NULL : error__usage("-M names no metric");
}

/* Intel's groups of a level also have figures that are no shares, and those have no unit. */
static void find_level(const struct metric_set *set, const char *pmu, u64 level,
		       metric_vec *metrics)
{
	AUTO_FREE char *intel = xasprintf("TopdownL%" PRIu64, level);
	AUTO_FREE char *arm = xasprintf("Topdown_L%" PRIu64, level);
	AUTO_FREE char *amd = xasprintf("PipelineL%" PRIu64, level);

	vec__for_each(metric, &selection__tables(selection_of(set))->metrics)
		if (streq(metric->core_pmu ?: pmu, pmu) &&
		    (metric->scale_unit || !starts_with(metric->name, "tma_")) &&
		    (vendor_metric__is_in_group(metric, intel) ||
		     vendor_metric__is_in_group(metric, arm) ||
		     vendor_metric__is_in_group(metric, amd)))
			vec__push(metrics, metric);
}

/* The tables come first, since they correct for what the kernel's events miss. */
static struct error *add_levels(struct metric_set *set, const char *pmu, u64 last, u64 *deepest)
{
	bool uses_tables = false;

	for (u64 level = 1; level <= last; level++) {
		AUTO_VEC metric_vec metrics = {};

		if (level == 1 || uses_tables)
			find_level(set, pmu, level, &metrics);
		uses_tables |= metrics.len > 0;
		if (!uses_tables)
			TRY(built_in_metrics__topdown(pmu, level, &set->context.literals,
						      &set->arena, &metrics));
		if (!metrics.len && level == 1)
			log__debug("%s has no top-down metrics", pmu);
		if (!metrics.len)
			break;
		TRY(add_available(set, &metrics));
		*deepest = max(*deepest, level);
	}
	return NULL;
}

static struct error *add_topdown(struct metric_set *set, u64 level)
{
	struct vendor_tables *tables = selection__tables(selection_of(set));
	AUTO_VEC string_vec cores = {};
	u64 deepest = 0;

	level = level == TOPDOWN_DEFAULT ? 1 : level;
	TRY(vendor_tables__load(tables));
	pmu__list_cores(&set->arena, &cores);
	if (!cores.len)
		return error__new("--topdown needs hardware counters, and this machine has none");
	vec__for_each(pmu, &cores)
		if (is_on_chosen_core(set, *pmu))
			TRY(add_levels(set, *pmu, level ?: MAX_TOPDOWN_LEVEL, &deepest));
	if (!deepest)
		return vendor_tables__explain(
			tables,
			error__new("--topdown: this CPU has no top-down events or metrics"));
	if (deepest < level)
		return vendor_tables__explain(tables,
					      error__new("--td-level %" PRIu64
							 ": the deepest level here is %" PRIu64,
							 level, deepest));
	return NULL;
}

struct error *metric_set__choose(struct metric_set *set, struct selection *selection,
				 const struct target *target, const struct metric_options *options)
{
	AUTO_VEC metric_vec built_in = {};

	set->context = (struct formula_context){ .inputs.selection = selection,
						 .literals = { target, .span = options->span } };
	vec__for_each(list, &options->lists)
		TRY(add_list(set, *list));
	TRY(options->topdown ? add_topdown(set, options->topdown_level) : NULL);
	TRY(options->transactions ? built_in_metrics__transactions(&set->arena, &built_in) : NULL);
	TRY(options->smi ? built_in_metrics__smi(&set->arena, &built_in) : NULL);
	vec__for_each(metric, &built_in)
		TRY(add_metric(set, *metric));
	return NULL;
}

static void counted_formula__free(struct counted_formula *counted)
{
	formula__free(&counted->formula);
	vec__free(&counted->events);
}

void metric_set__free(struct metric_set *set)
{
	vec__for_each(metric, &set->all) {
		counted_formula__free(&metric->value);
		counted_formula__free(&metric->threshold);
	}
	vec__free(&set->all);
	metric_inputs__free(&set->context.inputs);
	arena__free(&set->arena);
}
