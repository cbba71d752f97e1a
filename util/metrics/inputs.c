// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/inputs.h"

#include "event/named.h"
#include "event/terms.h"
#include "sys/pmu.h"
#include "vendor/tables.h"
#include "vendor/units.h"

/* PMU/EVENT,TERMS/MODIFIERS, of which all but the event may be "". */
struct spelling {
	const char *pmu, *event, *terms, *modifiers;
};

static bool is_core_event(struct metric_inputs *inputs, const char *core_pmu, const char *name)
{
	struct perf_event_attr attr;

	return event_terms__find_generic(name, &attr) ?
		       attr.type != PERF_TYPE_SOFTWARE :
		       named_event__is_on_pmu(inputs->selection, core_pmu, name);
}

/* Finds the parts of an event of the cores. Any other is left as it is. */
static bool split(struct metric_inputs *inputs, const char *core_pmu, const char *text,
		  struct spelling *parts)
{
	char *rest = arena__strdup(&inputs->arena, text);
	bool has_terms = strchr(text, '/');
	const char *head = strsep(&rest, has_terms ? "/" : ":");
	char *terms = has_terms ? strsep(&rest, "/") : NULL;

	if (!core_pmu && inputs->cores.len == 1)
		core_pmu = inputs->cores.items[0];
	if (has_terms && (pmu__is_core(head) || streq(head, "cpu"))) {
		const char *event = strsep(&terms, ",");

		*parts = (struct spelling){ streq(head, "cpu") ? core_pmu ?: head : head, event,
					    terms ?: "", rest ?: "" };
		return rest;
	}
	*parts = (struct spelling){ core_pmu, head, terms ?: "", rest ?: "" };
	return core_pmu && !event_terms__find_tool(head) && is_core_event(inputs, core_pmu, head);
}

/* Whether the name alone stands for the event on that PMU and no other. */
static bool is_unambiguous(struct metric_inputs *inputs, const struct spelling *parts)
{
	AUTO_VEC string_vec pmus = {};
	struct perf_event_attr attr;

	if (inputs->cores.len != 1 || !streq(parts->pmu, inputs->cores.items[0]))
		return false;
	if (event_terms__find_generic(parts->event, &attr))
		return true;
	named_event__list_pmus(inputs->selection, parts->event, &inputs->arena, &pmus);
	return pmus.len == 1 && streq(pmus.items[0], parts->pmu);
}

static const char *join(struct metric_inputs *inputs, const struct spelling *parts)
{
	if (!*parts->terms && is_unambiguous(inputs, parts))
		return arena__printf(&inputs->arena, "%s%s%s", parts->event,
				     *parts->modifiers ? ":" : "", parts->modifiers);
	return arena__printf(&inputs->arena, "%s/%s%s%s/%s", parts->pmu, parts->event,
			     *parts->terms ? "," : "", parts->terms, parts->modifiers);
}

/* Intel writes cpu@...@ around any event that has terms, also one of the uncore. */
static bool is_uncore_event(struct metric_inputs *inputs, const struct spelling *parts)
{
	const struct vendor_event *known =
		vendor_tables__find_event(selection__tables(inputs->selection), NULL, parts->event);

	return known && !vendor_unit__is_core(known->unit) &&
	       !is_core_event(inputs, parts->pmu, parts->event);
}

/* A metric of one kind of core compares its cycles with the time of those CPUs alone. */
static const char *cpus_of_tsc(struct metric_inputs *inputs, const char *core_pmu, const char *name)
{
	bool is_tsc = !strcasecmp(name, "tsc") || !strcasecmp(name, "msr/tsc/");
	AUTO_FREE char *cpus =
		is_tsc && core_pmu && pmu__is_hybrid(core_pmu) ? pmu__cpus(core_pmu) : NULL;

	return cpus ? arena__strdup(&inputs->arena, cpus) : NULL;
}

static struct metric_input spell(struct metric_inputs *inputs, const char *core_pmu,
				 const char *name)
{
	struct spelling parts;

	if (!split(inputs, core_pmu, name, &parts))
		return (struct metric_input){ .text = arena__strdup(&inputs->arena, name),
					      .only_cpus = cpus_of_tsc(inputs, core_pmu, name) };
	if (is_uncore_event(inputs, &parts))
		return (struct metric_input){ .text = arena__printf(&inputs->arena, "%s/%s/%s",
								    parts.event, parts.terms,
								    parts.modifiers) };

	bool has_slots = !*parts.terms && !*parts.modifiers && pmu__has_event(parts.pmu, "slots");

	/* There is one such counter, so two names for it would take turns. */
	if (has_slots && !strcasecmp(parts.event, "topdown.slots"))
		parts.event = "slots";
	return (struct metric_input){
		join(inputs, &parts),
		strchr(parts.modifiers, 'R') ?
			arena__printf(
				&inputs->arena,
				"it needs the retire latency of %s, which kperf does not sample",
				parts.event) :
			NULL,
		parts.pmu,
		.needs_slots = has_slots && (streq(parts.event, "slots") ||
					     starts_with(parts.event, "topdown-")),
	};
}

/* Parses it into a selection of its own, which borrows the tables. */
static void try_parsing(struct metric_inputs *inputs, struct metric_input *input)
{
	GUARD(selection__free)
	struct selection trial = { .only_counts = true,
				   .core_pmu = inputs->selection->core_pmu,
				   .cpus = inputs->selection->cpus,
				   .tables = selection__tables(inputs->selection) };
	AUTO_ERROR struct error *err = selection__parse(&trial, input->text);

	trial.tables = NULL;
	if (err) {
		input->problem = arena__strdup(&inputs->arena, err->message);
		return;
	}
	input->copies = trial.options.len;
	input->tool = trial.options.items->tool;
	input->is_uncore = trial.options.items->is_uncore;
}

const struct metric_input *metric_inputs__find(struct metric_inputs *inputs, const char *core_pmu,
					       const char *name)
{
	if (!inputs->all.len)
		pmu__list_cores(&inputs->arena, &inputs->cores);

	struct metric_input spelled = spell(inputs, core_pmu, name);

	vec__for_each(known, &inputs->all)
		if (!strcasecmp((*known)->text, spelled.text) &&
		    streq((*known)->only_cpus ?: "", spelled.only_cpus ?: ""))
			return *known;

	struct metric_input *input = arena__alloc(&inputs->arena, sizeof(*input));

	*input = spelled;
	if (!input->problem)
		try_parsing(inputs, input);
	vec__push(&inputs->all, input);
	return input;
}

void metric_inputs__free(struct metric_inputs *inputs)
{
	vec__free(&inputs->all);
	vec__free(&inputs->cores);
	arena__free(&inputs->arena);
}
