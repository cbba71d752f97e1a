// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/groups.h"

#include "sys/kernel.h"

enum group_kind {
	GROUP_SINGLE,
	GROUP_WEAK,
	GROUP_SLOTS
};

struct group {
	enum group_kind kind;
	VEC(const struct metric_input *) members;
	u32 first_event;
};

struct planner {
	struct metric_set *set;
	const struct metric_options *options;
	VEC(struct group) groups;
};

static void planner__free(struct planner *planner)
{
	vec__for_each(group, &planner->groups)
		vec__free(&group->members);
	vec__free(&planner->groups);
}

/* The kernel accepts a group that needs every counter, even if the NMI watchdog holds one. */
static bool may_group(const struct planner *planner, const struct vendor_metric *metric)
{
	const char *constraint = metric->constraint ?: "";

	if (planner->options->no_group || streq(constraint, "NO_GROUP_EVENTS"))
		return false;
	if (streq(constraint, "NO_GROUP_EVENTS_SMT"))
		return !literals__has_smt(&planner->set->context.literals);
	return !strstr(constraint, "NMI") || !kernel__setting("nmi_watchdog", 0);
}

static bool is_counted(const struct metric_input *input)
{
	return input->tool != TOOL_DURATION;
}

static bool same_core(const struct metric_input *a, const struct metric_input *b)
{
	return a->core_pmu && b->core_pmu && streq(a->core_pmu, b->core_pmu);
}

/* The group that @input would be in, if no other metric were counted. */
static struct group wanted_group(const struct planner *planner, const struct chosen_metric *metric,
				 const struct metric_input *input)
{
	struct group group = {};

	if (may_group(planner, metric->definition))
		vec__for_each(other, &metric->value.formula.inputs)
			if (same_core(*other, input) && !(*other)->needs_slots)
				vec__push(&group.members, *other);
	if (!group.members.len)
		vec__push(&group.members, input);
	group.kind = group.members.len > 1 ? GROUP_WEAK : GROUP_SINGLE;
	return group;
}

static bool includes(const struct group *group, const struct group *wanted)
{
	vec__for_each(member, &wanted->members)
		if (!vec__contains(&group->members, *member))
			return false;
	return true;
}

/* The hardware has one such group, so all metrics share it. */
static size_t join_slots(struct planner *planner, const struct metric_input *input)
{
	const struct metric_input *slots =
		metric_inputs__find(&planner->set->context.inputs, input->core_pmu, "slots");
	struct group *found = NULL;

	vec__for_each(group, &planner->groups)
		if (group->kind == GROUP_SLOTS && group->members.items[0] == slots)
			found = group;
	if (!found) {
		found = vec__push(&planner->groups, { .kind = GROUP_SLOTS });
		vec__push(&found->members, slots);
	}
	if (!vec__contains(&found->members, input))
		vec__push(&found->members, input);
	return found - planner->groups.items;
}

/*
 * Returns the index of the group, which is one from @first on unless it is that of slots. An event
 * that must not be grouped takes no count from a group.
 */
static size_t place(struct planner *planner, const struct chosen_metric *metric,
		    const struct metric_input *input, size_t first)
{
	if (input->needs_slots)
		return join_slots(planner, input);

	struct group wanted = wanted_group(planner, metric, input);
	bool takes_any = may_group(planner, metric->definition);

	for (size_t i = first; i < planner->groups.len; i++) {
		const struct group *group = &planner->groups.items[i];

		if ((takes_any || group->kind == GROUP_SINGLE) && includes(group, &wanted)) {
			vec__free(&wanted.members);
			return i;
		}
	}
	vec__push(&planner->groups, wanted);
	return planner->groups.len - 1;
}

static int compare_by_size(const void *left, const void *right)
{
	const struct chosen_metric *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(b->value.formula.inputs.len, a->value.formula.inputs.len) ?: compare(a, b);
}

/* Larger metrics go first, so that the others find their events. ->events gets the groups. */
static void plan(struct planner *planner)
{
	AUTO_VEC VEC(struct chosen_metric *) by_size = {};

	vec__for_each(metric, &planner->set->all)
		vec__push(&by_size, metric);
	vec__sort(&by_size, compare_by_size);
	vec__for_each(each, &by_size) {
		struct chosen_metric *metric = *each;
		size_t first = planner->options->no_merge ? planner->groups.len : 0;

		vec__for_each(input, &metric->value.formula.inputs)
			vec__push(&metric->value.events,
				  is_counted(*input) ? place(planner, metric, *input, first) : 0);
	}
}

static struct error *add_group(struct selection *selection, struct group *group)
{
	AUTO_BUF struct buf text = {};

	group->first_event = selection->events.all.len;
	vec__for_each(member, &group->members)
		buf__printf(&text, "%s%s",
			    member > group->members.items ? "," :
			    group->kind == GROUP_SINGLE	  ? "" :
							    "{",
			    (*member)->text);
	buf__puts(&text, group->kind == GROUP_WEAK ? "}:W" : group->kind == GROUP_SLOTS ? "}" : "");
	TRY(selection__parse(selection, buf__string(&text)));
	for (size_t i = group->first_event; i < selection->options.len; i++)
		selection->options.items[i].stays_merged = true;
	if (group->members.items[0]->only_cpus)
		vec__last(&selection->options)->cpus =
			arena__strdup(&selection->arena, group->members.items[0]->only_cpus);
	return NULL;
}

/* The members of a group are on one PMU, so each is one event. */
static bool find_event(const struct group *group, const struct metric_input *input, u32 *event)
{
	vec__for_each(member, &group->members) {
		if (*member == input) {
			*event = group->first_event + (member - group->members.items);
			return true;
		}
	}
	return false;
}

/* A metric that needs no count is shown beside the time. */
static struct error *link_metric(const struct planner *planner, struct chosen_metric *metric)
{
	struct selection *selection = planner->set->context.inputs.selection;
	struct counted_formula *value = &metric->value;
	bool is_placed = false;

	for (size_t i = 0; i < value->events.len; i++) {
		const struct metric_input *input = value->formula.inputs.items[i];
		u32 *event = &value->events.items[i];

		if (is_counted(input) && find_event(&planner->groups.items[*event], input, event) &&
		    !is_placed) {
			metric->event = *event;
			is_placed = true;
		}
	}
	if (is_placed)
		return NULL;
	if (!selection->options.len || vec__last(&selection->options)->tool != TOOL_DURATION)
		TRY(selection__parse(selection, tool_event_names[TOOL_DURATION]));
	metric->event = selection->options.len - 1;
	return NULL;
}

static bool find_counted(const struct planner *planner, const struct chosen_metric *metric,
			 const struct metric_input *input, u32 *event)
{
	const struct counted_formula *value = &metric->value;

	for (size_t i = 0; i < value->events.len; i++) {
		if (value->formula.inputs.items[i] == input) {
			*event = value->events.items[i];
			return true;
		}
	}
	vec__for_each(group, &planner->groups)
		if (find_event(group, input, event))
			return true;
	return !is_counted(input);
}

/* No event is added for a threshold, since that would take time on the counters from the rest. */
static void link_threshold(const struct planner *planner, struct chosen_metric *metric)
{
	struct counted_formula *threshold = &metric->threshold;
	bool is_known =
		!failed(formula__compile(&threshold->formula, &planner->set->context,
					 metric->definition, metric->definition->threshold));

	vec__for_each(input, &threshold->formula.inputs)
		is_known &= find_counted(planner, metric, *input, vec__push(&threshold->events, 0));
	if (!is_known)
		formula__free(&threshold->formula);
}

struct error *metric_groups__add(struct metric_set *set, const struct metric_options *options)
{
	GUARD(planner__free) struct planner planner = { set, .options = options };
	struct selection *selection = set->context.inputs.selection;

	set->first_event = selection->events.all.len;
	plan(&planner);
	vec__for_each(group, &planner.groups)
		TRY(add_group(selection, group));
	vec__for_each(metric, &set->all) {
		TRY(link_metric(&planner, metric));
		if (metric->definition->threshold && !options->no_threshold)
			link_threshold(&planner, metric);
	}
	set->event_count = selection->events.all.len;
	return NULL;
}
