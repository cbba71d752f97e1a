// SPDX-License-Identifier: GPL-2.0-or-later
/* Parses the event syntax of -e into the attrs of a selection. */
#include "event/selection.h"

#include "base/suggest.h"
#include "data/attr.h"
#include "event/function-event.h"
#include "event/group.h"
#include "event/named.h"
#include "event/pmu-instances.h"
#include "event/terms.h"
#include "probe/target/ftrace-functions.h"
#include "sys/pmu.h"

const char *const tool_event_names[TOOL_EVENT_COUNT] = {
	[TOOL_DURATION] = "duration_time",
	[TOOL_USER_TIME] = "user_time",
	[TOOL_SYSTEM_TIME] = "system_time",
};

static void suggest_generic(struct suggestions *near)
{
	for (const struct generic_event *event = generic_events; event->name; event++)
		suggestions__consider(near, event->name);
	for (u32 i = 0; i < CACHE_EVENT_COUNT; i++) {
		AUTO_FREE char *known = attr__cache_event_name(attr__cache_event_config(i));

		if (known)
			suggestions__consider(near, known);
	}
	for (int tool = TOOL_NONE + 1; tool < TOOL_EVENT_COUNT; tool++)
		suggestions__consider(near, tool_event_names[tool]);
}

static struct error *apply_modifiers(struct selection *selection, struct event *event,
				     const char *modifiers)
{
	struct event_options *options = &selection->options.items[event->index];
	struct perf_event_attr *attr = &event->attr;
	size_t known = strspn(modifiers, MODIFIERS), precision = 0;

	if (!*modifiers)
		return error__new("no modifier follows the colon");
	if (modifiers[known])
		return error__new("'%s' are not modifiers; those are the letters " MODIFIERS,
				  modifiers);
	if (strpbrk(modifiers, "ukh")) {
		/* A group's modifiers add to those of its members. */
		attr->exclude_user =
			!strchr(modifiers, 'u') && (!options->levels_given || attr->exclude_user);
		attr->exclude_kernel =
			!strchr(modifiers, 'k') && (!options->levels_given || attr->exclude_kernel);
		attr->exclude_hv =
			!strchr(modifiers, 'h') && (!options->levels_given || attr->exclude_hv);
		options->levels_given = true;
	}
	if (strpbrk(modifiers, "GH")) {
		attr->exclude_guest = !strchr(modifiers, 'G');
		attr->exclude_host = !strchr(modifiers, 'H');
		options->sides_given = true;
	}
	for (const char *letter = modifiers; *letter; letter++)
		precision += *letter == 'p';
	if (precision > 3)
		return error__new("the highest precision is ppp");
	attr->sample_type |= strchr(modifiers, 'S') ? PERF_SAMPLE_READ : 0;
	attr->pinned |= strchr(modifiers, 'D') && event->leader == event->index;
	attr->exclusive |= strchr(modifiers, 'e') && event->leader == event->index;
	attr->exclude_idle |= !!strchr(modifiers, 'I');
	options->most_precise |= !!strchr(modifiers, 'P');
	options->in_weak_group |= !!strchr(modifiers, 'W');
	options->precision = options->most_precise ? 0 : max(precision, options->precision);
	attr->precise_ip = options->most_precise ? 3 : options->precision;
	return NULL;
}

static struct error *no_such_tracepoint(const struct selection *selection, const char *name)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec all = {};
	struct suggestions near = { .typed = name };

	tracefs__list_events(&selection->tracefs, "*", "*", &arena, &all);
	vec__for_each(known, &all)
		suggestions__consider(&near, *known);
	if (!near.count && starts_with(name, "probe"))
		return error__new(
			"no tracepoint matches; 'kperf probe -l' lists the probes there are");
	return suggestions__offer(
		&near, "", error__new("no such tracepoint in %s/events", selection->tracefs.root));
}

static struct error *read_id(const struct tracefs *tracefs, const char *name, u64 *id)
{
	AUTO_ARENA struct arena arena = {};
	char *text = tracefs__read_event(tracefs, &arena, name, "id");

	if (!text || !text__to_u64(text__trim(text), id))
		return error__new("no permission to read its id in %s. Run as root.",
				  tracefs->root);
	return NULL;
}

struct error *selection__redirect(struct selection *selection, const char *from, const char *to)
{
	u64 id = 0;

	TRY(read_id(&selection->tracefs, to, &id));
	vec__for_each(event, &selection->events.all) {
		struct event_options *options = &selection->options.items[(*event)->index];

		if (streq(options->tracepoint ?: "", from)) {
			options->tracepoint = arena__strdup(&selection->arena, to);
			(*event)->attr.config = id;
		}
	}
	return NULL;
}

static struct error *add_tracepoints(struct selection *selection, const char *system,
				     const char *event, const char *modifiers)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	if (!selection->tracefs.root)
		TRY(tracefs__open(&selection->tracefs));
	tracefs__list_events(&selection->tracefs, system, event, &arena, &names);
	if (!names.len)
		return no_such_tracepoint(selection, arena__printf(&arena, "%s:%s", system, event));
	vec__for_each(name, &names) {
		u64 config = 0;

		TRY(read_id(&selection->tracefs, *name, &config));
		TRY(is_function_event(*name) ? ftrace_functions__check_enabled() : NULL);

		struct event *added =
			selection__add(selection, *name,
				       &(struct perf_event_attr){ .type = PERF_TYPE_TRACEPOINT,
								  .config = config });

		vec__last(&selection->options)->tracepoint =
			arena__strdup(&selection->arena, *name);
		if (modifiers)
			TRY(apply_modifiers(selection, added, modifiers));
	}
	return NULL;
}

static struct error *add_modified(struct selection *selection, const char *text,
				  const struct perf_event_attr *attr, const char *modifiers)
{
	struct event *event = selection__add(selection, text, attr);

	return modifiers ? apply_modifiers(selection, event, modifiers) : NULL;
}

/* As in perf, a dummy event holds its place among the counters. */
static struct error *add_tool_event(struct selection *selection, const char *text,
				    enum tool_event tool, const char *modifiers)
{
	struct perf_event_attr dummy = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_DUMMY,
					 .exclude_kernel = 1,
					 .exclude_hv = 1 };

	if (!selection->only_counts)
		return error__new("it is a time that only 'kperf stat' takes, and has no samples");
	TRY(add_modified(selection, text, &dummy, modifiers));
	vec__last(&selection->options)->tool = tool;
	vec__last(&selection->options)->unit = "ns";
	return NULL;
}

static struct error *parse_event(struct selection *selection, const char *text);
static struct error *parse_items(struct selection *selection, const char *text, bool on_all_pmus);

/* PMU/TERMS/MODIFIERS, or an event that is known without its PMU and then /TERMS/MODIFIERS. */
static struct error *parse_with_terms(struct selection *selection, const char *text, char *rest)
{
	const char *head = strsep(&rest, "/"), *terms = strsep(&rest, "/");
	size_t first = selection->events.all.len;
	struct perf_event_attr attr = {};
	bool is_pmu = pmu__type(head, &attr.type);

	if (!rest)
		return error__new("its terms do not end with a /");
	if (!is_pmu && streq(head, "cpu") && pmu__type("cpu_core", &attr.type))
		return error__new("on a hybrid CPU, name cpu_core or cpu_atom in place of cpu");
	if (is_pmu)
		selection__add(selection, text, &attr);
	else if (strchr(head, ':'))
		TRY(parse_event(selection, head));
	else
		TRY(error__prefix(parse_event(selection, head), "'%s' is no PMU of this machine",
				  head));
	rest += *rest == ':';
	for (size_t i = first; i < selection->events.all.len; i++) {
		struct event *event = selection->events.all.items[i];

		if (selection->events.all.len == first + 1 &&
		    !selection->options.items[i].tracepoint)
			event__set_name(event, text);
		TRY(event_terms__apply(selection, event,
				       is_pmu ? head : selection->options.items[i].pmu, terms));
		TRY(*rest ? apply_modifiers(selection, event, rest) : NULL);
	}
	return NULL;
}

static struct error *parse_event(struct selection *selection, const char *text)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec pmus = {};
	char *rest = arena__strdup(&arena, text);
	struct perf_event_attr attr = {};

	if (strchr(text, '/') && !starts_with(text, "mem:"))
		return parse_with_terms(selection, text, rest);

	const char *name = strsep(&rest, ":");
	bool is_bare = !rest || !rest[strspn(rest, MODIFIERS)];

	if (rest && streq(name, "mem"))
		return event_terms__parse_breakpoint(&rest, &attr) ?:
			       add_modified(selection, text, &attr, rest);
	if (event_terms__find_generic(name, &attr) ||
	    (is_bare && event_terms__parse_raw(name, &attr)))
		return add_modified(selection, text, &attr, rest);
	if (event_terms__find_tool(name))
		return add_tool_event(selection, text, event_terms__find_tool(name), rest);
	if (is_bare)
		named_event__list_pmus(selection, name, &arena, &pmus);
	if (pmus.len) {
		attr = (struct perf_event_attr){};
		pmu__type(*pmus.items, &attr.type);
		return add_modified(selection, text, &attr, rest) ?:
			       event_terms__apply(selection, *vec__last(&selection->events.all),
						  *pmus.items, name);
	}
	if (!is_bare) {
		const char *event = strsep(&rest, ":");

		return add_tracepoints(selection, name, event, rest);
	}

	/* What follows the colon may be modifiers, or a tracepoint with a name such as "p". */
	if (rest && !failed(add_tracepoints(selection, name, rest, NULL)))
		return NULL;

	struct suggestions near = { .typed = name };

	suggest_generic(&near);
	return named_event__not_found(selection, &near);
}

/* [NAME]{EVENT,...}[:MODIFIERS] */
static struct error *parse_group(struct selection *selection, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *members = copy, *close = strrchr(copy, '}');
	const char *name = strsep(&members, "{");
	size_t first = selection->events.all.len;

	if (!close || close < members || (close[1] && close[1] != ':') || strchr(members, '{'))
		return error__new("a group is {EVENT,EVENT...}, and then perhaps :MODIFIERS");
	*close = '\0';
	TRY(parse_items(selection, members, false));
	selection->events.all.items[first]->group_name = *name ? xstrdup(name) : NULL;
	for (size_t i = first; i < selection->events.all.len; i++) {
		selection->events.all.items[i]->leader = first;
		TRY(close[1] ?
			    apply_modifiers(selection, selection->events.all.items[i], close + 2) :
			    NULL);
	}
	return event_group__fit_to_pmus(selection, first);
}

/* The length of the first item. Commas inside a group or between a PMU's slashes do not end it. */
static size_t item_length(const char *text)
{
	bool in_group = false, in_terms = false;
	size_t plain = strcspn(text, ","), length = 0;
	AUTO_FREE char *first = xstrndup(text, plain);

	if (starts_with(first, "mem:") || ends_with(first, ".c") || ends_with(first, ".o"))
		return plain;
	for (; text[length] && (text[length] != ',' || in_group || in_terms); length++) {
		in_terms ^= text[length] == '/' && !in_group;
		in_group = text[length] == '{' || (in_group && text[length] != '}');
	}
	return length;
}

struct error *selection__split(struct arena *arena, const char *text, string_vec *items)
{
	for (size_t length; *(text += strspn(text, ", \t\r\n")); text += length)
		vec__push(items, text__trim(arena__copy(arena, text, length = item_length(text))));
	return items->len ? NULL : error__usage("-e names no event");
}

static struct error *parse_item(struct selection *selection, const char *text)
{
	return (strchr(text, '{') ? parse_group : parse_event)(selection, text);
}

static struct error *parse_items(struct selection *selection, const char *text, bool on_all_pmus)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	TRY(selection__split(&arena, text, &items));
	vec__for_each(item, &items)
		TRY(error__prefix(on_all_pmus ? pmu_instances__parse(selection, *item, parse_item) :
						parse_item(selection, *item),
				  "event '%s'", *item));
	return NULL;
}

struct error *selection__parse(struct selection *selection, const char *text)
{
	return parse_items(selection, text, true);
}
