// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/pmu-instances.h"

#include <ctype.h>

#include "event/named.h"
#include "event/terms.h"
#include "sys/cpus.h"
#include "sys/pmu.h"

/* One event's text, and the PMUs that it stands for: none if it is to be taken as it is. */
struct member {
	const char *text;
	const char *terms, *modifiers;
	string_vec pmus;
	const char *only_pmu; /* without those: the one that it is on; may be NULL */
	enum {
		MEMBER_OF_CORES,
		MEMBER_BY_PMU_NAME,
		MEMBER_BY_EVENT_NAME
	} kind;
};

struct item {
	struct arena arena;
	const char *before, *after; /* the members, for a group */
	VEC(struct member) members;
	size_t copies;
};

static void item__free(struct item *item)
{
	vec__for_each(member, &item->members)
		vec__free(&member->pmus);
	vec__free(&item->members);
	arena__free(&item->arena);
}

/* A name may leave out "uncore_" and the number. */
static bool names_pmu(const char *pattern, const char *pmu, struct arena *arena)
{
	const char *numbered = arena__printf(arena, "%s_[0-9]*", pattern), *plain = pmu;

	skip_prefix(pmu, "uncore_", &plain);
	return glob__matches(pattern, pmu) || glob__matches(numbered, pmu) ||
	       glob__matches(pattern, plain) || glob__matches(numbered, plain);
}

static bool has_any_cpu(const char *pmu, const int_vec *wanted)
{
	AUTO_FREE char *list = pmu__cpus(pmu);
	AUTO_VEC int_vec cpus = {};

	if (!list || failed(cpus__parse(list, &cpus)))
		return true;
	vec__for_each(cpu, &cpus)
		if (vec__contains(wanted, *cpu))
			return true;
	return false;
}

bool pmu_instances__is_chosen_core(const struct selection *selection, const char *pmu)
{
	return (!selection->core_pmu || streq(pmu, selection->core_pmu)) &&
	       (!selection->cpus || has_any_cpu(pmu, selection->cpus));
}

/* Software events, tracepoints, breakpoints and stat's times. */
static bool needs_no_pmu(const char *head, const char *modifiers)
{
	struct perf_event_attr attr;

	if (event_terms__find_generic(head, &attr))
		return attr.type == PERF_TYPE_SOFTWARE;
	return event_terms__find_tool(head) || strchr(head, ':') ||
	       modifiers[strspn(modifiers, MODIFIERS ":")];
}

static bool needs_pmu_name(const struct member *member)
{
	if (member->kind == MEMBER_OF_CORES)
		return pmu__is_hybrid(*member->pmus.items);
	return member->kind == MEMBER_BY_PMU_NAME || member->pmus.len > 1;
}

static void find_pmus(struct selection *selection, struct member *member, struct arena *arena)
{
	AUTO_VEC string_vec all = {};
	char *rest = arena__strdup(arena, member->text);
	bool has_terms = strchr(rest, '/');
	const char *head = strsep(&rest, has_terms ? "/" : ":");
	const char *terms = has_terms ? strsep(&rest, "/") : "";
	struct perf_event_attr attr = {};

	if ((has_terms && !rest) || needs_no_pmu(head, rest ?: ""))
		return;
	if (has_terms && pmu__type(head, &attr.type)) {
		member->only_pmu = head;
		return;
	}

	bool is_generic =
		event_terms__find_generic(head, &attr) || event_terms__parse_raw(head, &attr);

	if (!is_generic && has_terms)
		pmu__list(arena, &all);
	vec__for_each(pmu, &all)
		if (names_pmu(head, *pmu, arena))
			vec__push(&member->pmus, *pmu);
	member->kind = member->pmus.len ? MEMBER_BY_PMU_NAME : MEMBER_BY_EVENT_NAME;
	member->modifiers = rest ?: "";
	member->terms = member->pmus.len ?
				terms :
				arena__printf(arena, "%s%s%s", head, *terms ? "," : "", terms);
	if (is_generic)
		pmu__list_cores(arena, &member->pmus);
	else if (!member->pmus.len)
		named_event__list_pmus(selection, head, arena, &member->pmus);
	if (member->pmus.len && pmu__is_core(*member->pmus.items))
		member->kind = MEMBER_OF_CORES;
	if (member->pmus.len && !needs_pmu_name(member)) {
		member->only_pmu = *member->pmus.items;
		member->pmus.len = 0;
	}
}

static bool can_count_on(const struct member *member, const char *core)
{
	if (member->only_pmu && pmu__is_core(member->only_pmu))
		return streq(member->only_pmu, core);
	vec__for_each(pmu, &member->pmus)
		if (streq(*pmu, core))
			return true;
	return !member->pmus.len || member->kind != MEMBER_OF_CORES;
}

/* A group is repeated for the kinds of core that have all of its events. */
static struct error *keep_common_cores(const struct selection *selection, struct item *item,
				       struct member *member)
{
	size_t kept = 0;
	bool any_chosen = false;

	vec__for_each(pmu, &member->pmus) {
		bool is_common = pmu_instances__is_chosen_core(selection, *pmu);

		any_chosen |= is_common;
		vec__for_each(other, &item->members)
			is_common &= can_count_on(other, *pmu);
		if (is_common)
			member->pmus.items[kept++] = *pmu;
	}
	member->pmus.len = kept;
	if (!any_chosen)
		return error__new("it does not exist on the kinds of core that %s leaves",
				  selection->core_pmu ? "--cputype" : "-C");
	return kept ? NULL : error__new("no kind of core has all events of the group");
}

static struct error *split_item(struct selection *selection, const char *text, struct item *item)
{
	const char *open = strchr(text, '{'), *close = strrchr(text, '}');
	AUTO_VEC string_vec texts = {};

	item->before = item->after = "";
	if (open && close > open + 1) {
		item->before = arena__copy(&item->arena, text, open + 1 - text);
		item->after = close;
		TRY(selection__split(&item->arena,
				     arena__copy(&item->arena, open + 1, close - open - 1),
				     &texts));
	} else if (!open) {
		vec__push(&texts, text);
	}
	vec__for_each(each, &texts)
		find_pmus(selection, vec__push(&item->members, { .text = *each }), &item->arena);
	vec__for_each(member, &item->members) {
		if (member->pmus.len && member->kind == MEMBER_OF_CORES)
			TRY(keep_common_cores(selection, item, member));
		if (member->pmus.len && item->copies && member->pmus.len != item->copies)
			return error__new("the events of a group must be on the same PMUs");
		item->copies = member->pmus.len ?: item->copies;
	}
	/* It would be counted with each copy. */
	vec__for_each(member, &item->members)
		if (item->copies > 1 && member->only_pmu && pmu__is_uncore(member->only_pmu))
			return error__new("the events of a group must be on the same PMUs");
	return NULL;
}

static const char *text_of_copy(struct item *item, size_t copy)
{
	AUTO_BUF struct buf text = {};

	vec__for_each(member, &item->members) {
		buf__puts(&text, text.len ? "," : "");
		if (member->pmus.len)
			buf__printf(&text, "%s/%s/%s", member->pmus.items[copy], member->terms,
				    member->modifiers);
		else
			buf__puts(&text, member->text);
	}
	return arena__printf(&item->arena, "%s%s%s", item->before, buf__string(&text), item->after);
}

/* A PMU's name without its numbers, of which the last may be an address in hex. */
static const char *pmu_family(const char *pmu, struct arena *arena)
{
	char *family = arena__strdup(arena, pmu), *last = strrchr(family, '_'), *out = family;

	if (last && strpbrk(last, "0123456789") && !last[strspn(last, "_0123456789abcdef")])
		*last = '\0';
	for (const char *at = family; *at; at++)
		if (!isdigit((u8)*at))
			*out++ = *at;
	*out = '\0';
	return family;
}

/* One name may mean different things, as c6-residency does to cstate_core and cstate_pkg. */
static bool can_be_summed(const struct member *member, struct arena *arena)
{
	vec__for_each(pmu, &member->pmus)
		if (member->kind == MEMBER_BY_EVENT_NAME &&
		    !streq(pmu_family(*pmu, arena), pmu_family(*member->pmus.items, arena)))
			return false;
	return true;
}

/* @first is the member's event in the first copy, and each copy has @step events. */
static void link_copies(struct selection *selection, struct item *item, size_t first, size_t step)
{
	struct event **events = selection->events.all.items + first;
	const struct member *named = NULL;
	bool on_cores = false;

	vec__for_each(member, &item->members) {
		on_cores |= member->pmus.len && member->kind == MEMBER_OF_CORES;
		if (member->pmus.len &&
		    streq(events[0]->name,
			  arena__printf(&item->arena, "%s/%s/%s", *member->pmus.items,
					member->terms, member->modifiers)))
			named = member;
	}

	const char *merged =
		arena__strdup(&selection->arena, named ? named->text : events[0]->name);

	if (selection->options.items[first].tool || (named && !can_be_summed(named, &item->arena)))
		merged = NULL;

	for (size_t copy = 0; copy < item->copies; copy++) {
		struct event *event = events[copy * step];

		selection->options.items[event->index].merged_name = merged;
		selection->options.items[event->index].is_hybrid = on_cores;
		if (named && named->kind == MEMBER_BY_EVENT_NAME)
			event__set_name(event, arena__printf(&item->arena, "%s [%s]", named->text,
							     named->pmus.items[copy]));
	}
}

struct error *pmu_instances__parse(struct selection *selection, const char *text,
				   struct error *(*parse)(struct selection *, const char *))
{
	GUARD(item__free) struct item item = {};
	size_t first = selection->events.all.len;

	TRY(split_item(selection, text, &item));
	if (!item.copies)
		return parse(selection, text);
	for (size_t copy = 0; copy < item.copies; copy++)
		TRY(parse(selection, text_of_copy(&item, copy)));

	size_t step = (selection->events.all.len - first) / item.copies;

	for (size_t i = 0; i < step; i++)
		link_copies(selection, &item, first + i, step);
	return NULL;
}

struct error *pmu_instances__choose_core(struct selection *selection, const char *kind)
{
	const char *end = arena__printf(&selection->arena, "_%s", kind);
	AUTO_VEC string_vec cores = {};

	pmu__list_cores(&selection->arena, &cores);
	vec__for_each(pmu, &cores)
		if (streq(*pmu, kind) || ends_with(*pmu, end))
			selection->core_pmu = *pmu;
	if (selection->core_pmu)
		return NULL;
	if (cores.len < 2)
		return error__usage("--cputype %s: this CPU is not hybrid", kind);

	struct error *err = error__usage("--cputype %s: this CPU has only", kind);

	vec__for_each(pmu, &cores) {
		const char *name = *pmu;

		skip_prefix(name, "cpu_", &name);
		error__append(err, "%s %s", pmu == cores.items ? "" : " and", name);
	}
	return err;
}
