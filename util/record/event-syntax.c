// SPDX-License-Identifier: GPL-2.0-or-later
/* The text of -e. */
#include "record/selection.h"

#include "base/suggest.h"
#include "data/attr.h"

#define MODIFIERS "ukhIGHpP"

static bool find_named(const char *name, struct perf_event_attr *attr, struct suggestions *near)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (streq(name, event->name) || (event->alias && streq(name, event->alias))) {
			*attr = (struct perf_event_attr){ .type = event->type,
							  .config = event->config };
			return true;
		}
		if (near)
			suggestions__consider(near, event->name);
	}
	for (u64 i = 0; i < PERF_COUNT_HW_CACHE_MAX * 6ULL; i++) {
		u64 config = i / 6 | i % 3 << 8 | i / 3 % 2 << 16;
		AUTO_FREE char *known = attr__cache_event_name(config);

		if (known && strcasecmp(name, known) == 0) {
			*attr = (struct perf_event_attr){ .type = PERF_TYPE_HW_CACHE,
							  .config = config };
			return true;
		}
		if (known && near)
			suggestions__consider(near, known);
	}
	return false;
}

static struct error *apply_modifiers(struct selection *selection, struct event *event,
				     const char *modifiers)
{
	struct event_wishes *wishes = &selection->wishes.items[event->index];
	struct perf_event_attr *attr = &event->attr;
	size_t known = strspn(modifiers, MODIFIERS), precision = 0;

	if (!*modifiers)
		return error__new("no modifier follows the colon");
	if (modifiers[known])
		return error__new("'%s' are not modifiers; those are the letters " MODIFIERS,
				  modifiers);
	if (strpbrk(modifiers, "ukh")) {
		wishes->levels_given = true;
		attr->exclude_user = !strchr(modifiers, 'u');
		attr->exclude_kernel = !strchr(modifiers, 'k');
		attr->exclude_hv = !strchr(modifiers, 'h');
	}
	if (strpbrk(modifiers, "GH")) {
		attr->exclude_guest = !strchr(modifiers, 'G');
		attr->exclude_host = !strchr(modifiers, 'H');
	}
	for (const char *letter = modifiers; *letter; letter++)
		precision += *letter == 'p';
	if (precision > 3)
		return error__new("the highest precision is ppp");
	attr->exclude_idle |= !!strchr(modifiers, 'I');
	wishes->most_precise |= !!strchr(modifiers, 'P');
	attr->precise_ip = wishes->most_precise ? 3 : max(precision, attr->precise_ip);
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
		char *id = tracefs__read_event(&selection->tracefs, &arena, *name, "id");
		u64 config;

		if (!id || !text__to_u64(text__trim(id), &config))
			return error__new("no permission to read its id in %s. Run as root.",
					  selection->tracefs.root);

		struct event *added =
			selection__add(selection, *name,
				       &(struct perf_event_attr){ .type = PERF_TYPE_TRACEPOINT,
								  .config = config });

		vec__last(&selection->wishes)->tracepoint = arena__strdup(&selection->arena, *name);
		if (modifiers)
			TRY(apply_modifiers(selection, added, modifiers));
	}
	return NULL;
}

static struct error *parse_event(struct selection *selection, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;
	const char *name = strsep(&rest, ":");
	struct perf_event_attr attr;

	if (find_named(name, &attr, NULL)) {
		struct event *event = selection__add(selection, text, &attr);

		return rest ? apply_modifiers(selection, event, rest) : NULL;
	}
	if (rest && rest[strspn(rest, MODIFIERS)]) {
		const char *event = strsep(&rest, ":");

		return add_tracepoints(selection, name, event, rest);
	}

	/* What follows the colon may be modifiers, or a tracepoint with a name such as "p". */
	if (rest && !failed(add_tracepoints(selection, name, rest, NULL)))
		return NULL;

	struct suggestions near = { .typed = name };

	find_named(name, &attr, &near);
	return suggestions__offer(&near, "", error__new("no such event"));
}

struct error *selection__split(struct arena *arena, const char *text, string_vec *items)
{
	text__split_list(arena, text, items);
	return items->len ? NULL : error__usage("-e names no event");
}

struct error *selection__parse(struct selection *selection, const char *text)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	TRY(selection__split(&arena, text, &items));
	vec__for_each(item, &items)
		TRY(error__prefix(parse_event(selection, *item), "event '%s'", *item));
	return NULL;
}
