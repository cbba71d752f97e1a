// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/pmu-instances.h"

#include "event/terms.h"
#include "sys/pmu.h"

/* One event's text, and the PMUs that it stands for: none if it is to be taken as it is. */
struct member {
	const char *text;
	const char *terms, *modifiers;
	string_vec pmus;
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

void pmu_instances__list_cores(struct arena *arena, string_vec *pmus)
{
	AUTO_VEC string_vec all = {};

	pmu__list(arena, &all);
	vec__for_each(pmu, &all)
		if (starts_with(*pmu, "cpu_"))
			vec__push(pmus, *pmu);
}

/* A name may leave out "uncore_" and the number. */
static bool names_pmu(const char *pattern, const char *pmu, struct arena *arena)
{
	const char *numbered = arena__printf(arena, "%s_[0-9]*", pattern), *plain = pmu;

	skip_prefix(pmu, "uncore_", &plain);
	return glob__matches(pattern, pmu) || glob__matches(numbered, pmu) ||
	       glob__matches(pattern, plain) || glob__matches(numbered, plain);
}

static void find_pmus(const struct selection *selection, struct member *member, struct arena *arena)
{
	AUTO_VEC string_vec all = {}, cores = {};
	char *rest = arena__strdup(arena, member->text);
	bool has_terms = strchr(rest, '/');
	const char *head = strsep(&rest, has_terms ? "/" : ":");
	const char *terms = has_terms ? strsep(&rest, "/") : "";
	struct perf_event_attr attr = {};
	bool is_known =
		event_terms__find_generic(head, &attr) || event_terms__parse_raw(head, &attr);

	if ((has_terms && !rest) || (is_known && attr.type == PERF_TYPE_SOFTWARE) ||
	    (has_terms && pmu__type(head, &attr.type)))
		return;
	member->kind = is_known	 ? MEMBER_OF_CORES :
		       has_terms ? MEMBER_BY_PMU_NAME :
				   MEMBER_BY_EVENT_NAME;
	member->modifiers = rest ?: "";
	member->terms = member->kind == MEMBER_BY_PMU_NAME ?
				terms :
				arena__printf(arena, "%s%s%s", head, *terms ? "," : "", terms);
	pmu__list(arena, &all);
	pmu_instances__list_cores(arena, &cores);
	vec__for_each(pmu, is_known ? &cores : &all) {
		bool is_core = starts_with(*pmu, "cpu_");

		if (is_core && selection->core_pmu && !streq(*pmu, selection->core_pmu))
			continue;
		if (!is_known &&
		    !(has_terms ? names_pmu(head, *pmu, arena) : pmu__has_event(*pmu, head)))
			continue;
		vec__push(&member->pmus, *pmu);
		member->kind = is_core ? MEMBER_OF_CORES : member->kind;
	}
	if (member->kind == MEMBER_BY_EVENT_NAME && member->pmus.len == 1)
		member->pmus.len = 0;
}

static struct error *split_item(const struct selection *selection, const char *text,
				struct item *item)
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
	vec__for_each(each, &texts) {
		struct member *member = vec__push(&item->members, { .text = *each });

		find_pmus(selection, member, &item->arena);
		if (member->pmus.len && item->copies && member->pmus.len != item->copies)
			return error__new("the events of a group must be on the same PMUs");
		item->copies = member->pmus.len ?: item->copies;
	}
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
