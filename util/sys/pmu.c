// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/pmu.h"

#include <errno.h>

#include "io/file.h"

#define DEVICES "%s/bus/event_source/devices"

const char *sysfs__root(void)
{
	return getenv("SYSFS_PATH") ?: "/sys";
}

/* A hybrid model has a PMU for each kind of core, even for one that the chip lacks. */
void pmu__list(struct arena *arena, string_vec *pmus)
{
	AUTO_VEC string_vec all = {};

	error__free(
		file__list_directory(arena__printf(arena, DEVICES, sysfs__root()), arena, &all));
	vec__for_each(pmu, &all) {
		AUTO_FREE char *cpus = file__read_text(DEVICES "/%s/cpus", sysfs__root(), *pmu);

		if (!cpus || *cpus)
			vec__push(pmus, *pmu);
	}
}

void pmu__list_events(const char *pmu, struct arena *arena, string_vec *events)
{
	AUTO_VEC string_vec files = {};

	error__free(file__list_directory(
		arena__printf(arena, DEVICES "/%s/events", sysfs__root(), pmu), arena, &files));
	/* The others give an event's unit and scale. */
	vec__for_each(file, &files)
		if (!strchr(*file, '.'))
			vec__push(events, *file);
}

void pmu__list_terms(const char *pmu, struct arena *arena, string_vec *terms)
{
	error__free(file__list_directory(
		arena__printf(arena, DEVICES "/%s/format", sysfs__root(), pmu), arena, terms));
}

void pmu__list_capabilities(const char *pmu, struct arena *arena, string_vec *names)
{
	error__free(file__list_directory(
		arena__printf(arena, DEVICES "/%s/caps", sysfs__root(), pmu), arena, names));
}

char *pmu__capability(const char *pmu, const char *name)
{
	return file__read_text(DEVICES "/%s/caps/%s", sysfs__root(), pmu, name);
}

bool pmu__type(const char *pmu, u32 *type)
{
	AUTO_FREE char *text = file__read_text(DEVICES "/%s/type", sysfs__root(), pmu);
	u64 value;

	if (!text || !text__to_u64(text, &value))
		return false;
	*type = value;
	return true;
}

/* A name that sysfs has in lower case may be typed in any. */
static char *read_event_file(const char *pmu, const char *event, const char *suffix)
{
	AUTO_FREE char *lower = text__lower(xstrdup(event));
	char *text = file__read_text(DEVICES "/%s/events/%s%s", sysfs__root(), pmu, event, suffix);

	return text || streq(lower, event) ? text : read_event_file(pmu, lower, suffix);
}

char *pmu__event(const char *pmu, const char *event)
{
	return strchr(event, '.') ? NULL : read_event_file(pmu, event, "");
}

bool pmu__has_event(const char *pmu, const char *event)
{
	AUTO_FREE char *terms = pmu__event(pmu, event);

	return terms;
}

char *pmu__event_property(const char *pmu, const char *event, const char *property)
{
	AUTO_FREE char *suffix = xasprintf(".%s", property);

	return read_event_file(pmu, event, suffix);
}

/* A format is "FIELD:BITS", where the bits are ranges that take the value from its low end up. */
struct error *pmu__set_term(const char *pmu, const char *term, u64 value,
			    struct perf_event_attr *attr)
{
	AUTO_FREE char *format = file__read_text(DEVICES "/%s/format/%s", sysfs__root(), pmu, term);
	char *ranges = format;
	const char *name = format ? strsep(&ranges, ":") : term;
	__u64 *field = streq(name, "config")  ? &attr->config :
		       streq(name, "config1") ? &attr->config1 :
		       streq(name, "config2") ? &attr->config2 :
		       streq(name, "config3") ? &attr->config3 :
						NULL;
	u64 rest = value;
	int width = 0;

	if (!field)
		return format ? error__new("the term '%s' sets %s, which kperf does not know", term,
					   name) :
				error__coded(ENOENT, "unknown term '%s'", term);
	if (!format) {
		*field = value;
		return NULL;
	}
	for (char *range; (range = strsep(&ranges, ","));) {
		u64 first = strtoul(range, &range, 10),
		    last = *range == '-' ? strtoul(range + 1, NULL, 10) : first;

		for (u64 bit = first; bit <= last && bit < 64; bit++, width++, rest >>= 1)
			*field = (*field & ~(1ULL << bit)) | (rest & 1) << bit;
	}
	return rest ? error__new("%#" PRIx64 " does not fit the %d bits of the term '%s'", value,
				 width, term) :
		      NULL;
}

char *pmu__cpus(const char *pmu)
{
	return file__read_text(DEVICES "/%s/cpus", sysfs__root(), pmu) ?:
		       file__read_text(DEVICES "/%s/cpumask", sysfs__root(), pmu);
}

bool pmu__is_core(const char *pmu)
{
	AUTO_FREE char *cpus = file__read_text(DEVICES "/%s/cpus", sysfs__root(), pmu);

	return cpus || streq(pmu, "cpu") || starts_with(pmu, "cpu_");
}

bool pmu__is_uncore(const char *pmu)
{
	AUTO_FREE char *mask = file__read_text(DEVICES "/%s/cpumask", sysfs__root(), pmu);

	return mask && !pmu__is_core(pmu);
}

void pmu__list_cores(struct arena *arena, string_vec *pmus)
{
	AUTO_VEC string_vec all = {};

	pmu__list(arena, &all);
	vec__for_each(pmu, &all)
		if (pmu__is_core(*pmu))
			vec__push(pmus, *pmu);
}

bool pmu__is_hybrid(const char *pmu)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec cores = {};

	if (starts_with(pmu, "cpu"))
		return starts_with(pmu, "cpu_");
	pmu__list_cores(&arena, &cores);
	return cores.len > 1 && pmu__is_core(pmu);
}
