// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/terms.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>

#include "data/attr.h"
#include "event/cache-names.h"
#include "sys/pmu.h"
#include "vendor/tables.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

bool event_terms__find_generic(const char *name, struct perf_event_attr *attr)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (streq(name, event->name) || (event->alias && streq(name, event->alias))) {
			*attr = (struct perf_event_attr){ .type = event->type,
							  .config = event->config };
			return true;
		}
	}
	for (u32 i = 0; i < CACHE_EVENT_COUNT; i++) {
		u64 config = attr__cache_event_config(i);
		AUTO_FREE char *known = attr__cache_event_name(config);

		if (known && cache_event__is_spelled(config, name)) {
			*attr = (struct perf_event_attr){ .type = PERF_TYPE_HW_CACHE,
							  .config = config };
			return true;
		}
	}
	return false;
}

/* The type that a generic event of this core PMU carries in its config: 0 if there is no other. */
static u64 extended_type(const char *pmu)
{
	u32 type = 0;

	if (pmu__is_hybrid(pmu))
		pmu__type(pmu, &type);
	return (u64)type << 32;
}

/* As in perf, the only kind of core prefers its own event of that name. */
static bool apply_generic(struct perf_event_attr *attr, const char *pmu, const char *term)
{
	struct perf_event_attr generic;

	if (!event_terms__find_generic(term, &generic) || generic.type == PERF_TYPE_SOFTWARE ||
	    !pmu__is_core(pmu))
		return false;

	u64 type = extended_type(pmu);

	if (!type && pmu__has_event(pmu, term))
		return false;
	attr->type = generic.type;
	attr->config = generic.config | type;
	return true;
}

static struct error *list_terms(struct error *err, const char *pmu)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec terms = {};

	if (!err || err->code != ENOENT)
		return err;
	if (pmu)
		pmu__list_terms(pmu, &arena, &terms);
	error__append(err, "; the valid ones are");
	vec__for_each(term, &terms)
		error__append(err, " %s,", *term);
	return error__append(err, " config, config1, config2, config3, name, " SAMPLING_TERM_NAMES
				  ", period and freq");
}

static struct error *apply_term(struct event *event, struct event_options *options, const char *pmu,
				char *term)
{
	struct perf_event_attr *attr = &event->attr;
	const char *key = text__trim(strsep(&term, "="));
	u64 value = 1;

	if (term && streq(key, "name")) {
		char *name = term + (*term == '\'');

		*strchrnul(name, '\'') = '\0';
		event__set_name(event, name);
		return NULL;
	}
	if (sampling_terms__has_key(key))
		return sampling_terms__parse(&options->terms, key, term ? text__trim(term) : NULL);
	if (term && !text__to_u64(text__trim(term), &value))
		return error__new("the term '%s' needs a number, not '%s'", key, term);
	if (streq(key, "period") || streq(key, "freq")) {
		attr->freq = *key == 'f';
		attr->sample_period = value;
		return value ? NULL : error__new("the term '%s' must be above 0", key);
	}
	if (pmu && (streq(key, "legacy-hardware-config") || streq(key, "legacy-cache-config")) &&
	    pmu__is_core(pmu)) {
		attr->config = value | extended_type(pmu);
		attr->type = strstr(key, "cache") ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
		return NULL;
	}
	if (streq(key, "percore")) {
		options->per_core = value;
		return NULL;
	}
	return list_terms(pmu__set_term(pmu ?: "", key, value, attr), pmu);
}

/* Those that leave the config alone. */
static size_t count_common_terms(const string_vec *terms)
{
	size_t count = 0;

	vec__for_each(term, terms)
		count += starts_with(*term, "name=") || starts_with(*term, "period=") ||
			 starts_with(*term, "freq=") || starts_with(*term, "percore") ||
			 sampling_terms__has_key(*term);
	return count;
}

static struct error *apply_list(struct selection *selection, struct event *event, const char *pmu,
				const char *list, bool may_name_events);

/* A word that is no term may name an event of the maker's tables. */
static struct error *apply_word(struct selection *selection, struct event *event, const char *pmu,
				char *word)
{
	struct event_options *options = &selection->options.items[event->index];
	struct vendor_tables *tables = selection__tables(selection);
	AUTO_ERROR struct error *err = apply_term(event, options, pmu, word);

	if (!err || err->code != ENOENT)
		return take(err);

	const struct vendor_event *known = vendor_tables__find_event(tables, pmu, word);
	const char *unit;

	if (!known)
		return vendor_tables__explain(tables, take(err));
	if (known->problem)
		return error__new("%s", known->problem);
	options->default_period = known->period;
	if (known->scale_unit) {
		options->scale = scale_unit__split(known->scale_unit, &unit);
		options->unit = unit;
	}
	return error__prefix(apply_list(selection, event, pmu, known->terms, false),
			     "the PMU %s cannot take its terms %s", pmu, known->terms);
}

static struct error *apply_list(struct selection *selection, struct event *event, const char *pmu,
				const char *list, bool may_name_events)
{
	struct event_options *options = &selection->options.items[event->index];
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec terms = {};
	struct perf_event_attr raw;

	text__split_list(&arena, list, &terms);
	vec__for_each(term, &terms) {
		if (pmu && terms.len == 1 + count_common_terms(&terms) &&
		    apply_generic(&event->attr, pmu, *term))
			continue;

		AUTO_FREE char *named = pmu && may_name_events ? pmu__event(pmu, *term) : NULL;

		if (named)
			TRY(apply_list(selection, event, pmu, named, false));
		else if (pmu && event_terms__parse_raw(*term, &raw))
			event->attr.config = raw.config;
		else if (pmu && may_name_events && !strchr(*term, '='))
			TRY(apply_word(selection, event, pmu, (char *)*term));
		else if (may_name_events ||
			 !ends_with(*term, "=?")) /* left for the user to fill in */
			TRY(apply_term(event, options, pmu, (char *)*term));
	}
	return NULL;
}

static void find_unit(struct event_options *options, struct arena *arena, const char *pmu,
		      const char *list)
{
	AUTO_VEC string_vec terms = {};

	text__split_list(arena, list, &terms);
	vec__for_each(term, &terms) {
		AUTO_FREE char *unit = pmu__event_property(pmu, *term, "unit");
		AUTO_FREE char *scale = pmu__event_property(pmu, *term, "scale");

		if (unit)
			options->unit = arena__strdup(arena, unit);
		if (scale)
			options->scale = strtod(scale, NULL);
	}
}

struct error *event_terms__apply(struct selection *selection, struct event *event, const char *pmu,
				 const char *terms)
{
	struct event_options *options = &selection->options.items[event->index];
	AUTO_FREE char *cpus = pmu ? pmu__cpus(pmu) : NULL;

	if (cpus && *cpus)
		options->cpus = arena__strdup(&selection->arena, cpus);
	if (pmu) {
		options->pmu = arena__strdup(&selection->arena, pmu);
		options->is_uncore = pmu__is_uncore(pmu);
		find_unit(options, &selection->arena, pmu, terms);
	}
	return apply_list(selection, event, pmu, terms, true);
}

enum tool_event event_terms__find_tool(const char *name)
{
	for (enum tool_event tool = TOOL_NONE + 1; tool < TOOL_EVENT_COUNT; tool++)
		if (streq(name, tool_event_names[tool]))
			return tool;
	return TOOL_NONE;
}

bool event_terms__parse_raw(const char *name, struct perf_event_attr *attr)
{
	const char *digits;

	if (!skip_prefix(name, "r0x", &digits) && !skip_prefix(name, "r", &digits))
		return false;
	*attr = (struct perf_event_attr){ .type = PERF_TYPE_RAW,
					  .config = strtoull(digits, NULL, 16) };
	return *digits && !digits[strspn(digits, HEX_DIGITS)] && strlen(digits) <= 16;
}

struct error *event_terms__parse_breakpoint(char **rest, struct perf_event_attr *attr)
{
	char *length = strsep(rest, ":");
	const char *address = strsep(&length, "/");
	bool has_access = *rest && **rest && strchr("rwx", **rest);
	const char *access = has_access ? strsep(rest, ":") : "rw";
	bool executes = strchr(access, 'x');
	u64 place, size = executes ? sizeof(long) : HW_BREAKPOINT_LEN_4;

	if (!text__to_u64(address, &place) || access[strspn(access, "rwx")])
		return error__new(
			"a breakpoint is mem:ADDRESS[/LENGTH][:ACCESS], where the access is r, w, rw or x");
	if (length && (!text__to_u64(length, &size) || size > 8 || __builtin_popcountll(size) != 1))
		return error__new("a breakpoint's length is 1, 2, 4 or 8, not '%s'", length);
	if (executes && access[1])
		return error__new("a breakpoint is on execution or on data, not both");
	*attr = (struct perf_event_attr){
		.type = PERF_TYPE_BREAKPOINT,
		.bp_addr = place,
		.bp_len = size,
		.bp_type = executes ? HW_BREAKPOINT_X :
				      (strchr(access, 'r') ? HW_BREAKPOINT_R : 0) |
					      (strchr(access, 'w') ? HW_BREAKPOINT_W : 0),
	};
	return NULL;
}
