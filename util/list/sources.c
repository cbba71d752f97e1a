// SPDX-License-Identifier: GPL-2.0-or-later
#include "list/sources.h"

#include <errno.h>

#include "cache/list.h"
#include "cache/open.h"
#include "cache/sdt-probes.h"
#include "data/attr.h"
#include "event/cache-names.h"
#include "event/selection.h"
#include "io/log.h"
#include "sys/pmu.h"
#include "sys/ring.h"
#include "sys/tracefs.h"
#include "tracepoint/format.h"

#define HYBRID_PREFIX "cpu_"

struct error *lister__choose_pmus(struct lister *lister, const char *cpu_type)
{
	u32 type;

	if (lister->unit && !streq(lister->unit, "tool") && !pmu__type(lister->unit, &type))
		return error__new("this machine has no PMU '%s'", lister->unit);
	if (!cpu_type)
		return NULL;
	skip_prefix(cpu_type, HYBRID_PREFIX, &cpu_type);
	lister->core_pmu = arena__printf(&lister->arena, HYBRID_PREFIX "%s", cpu_type);
	return pmu__type(lister->core_pmu, &type) ?
		       NULL :
		       error__new(
			       "this machine has no PMU '%s'; --cputype is for hybrid CPUs, with core or atom",
			       lister->core_pmu);
}

/* The PMU that counts the generic hardware events. */
static const char *hardware_pmu(const struct lister *lister)
{
	if (lister->unit && starts_with(lister->unit, HYBRID_PREFIX))
		return lister->unit;
	return lister->core_pmu ?: "cpu";
}

static bool has_counter(const struct lister *lister, const char *name, u32 type, u64 config)
{
	const char *pmu = hardware_pmu(lister);
	u32 pmu_number = 0;

	if (starts_with(pmu, HYBRID_PREFIX))
		pmu__type(pmu, &pmu_number);

	struct perf_event_attr attr = { .type = type,
					.config = config | (u64)pmu_number << PERF_PMU_TYPE_SHIFT,
					.disabled = 1,
					.exclude_kernel = 1,
					.exclude_hv = 1 };
	AUTO_CLOSE int fd = perf_event__open(&attr, 0, -1, -1, 0);

	if (fd < 0)
		log__debug("Leaving out %s: perf_event_open: %s", name, strerror(errno));
	return fd >= 0;
}

static void add_generic_events(struct lister *lister, u32 type)
{
	bool is_software = type == PERF_TYPE_SOFTWARE;
	enum event_kind kind = is_software ? KIND_SOFTWARE : KIND_HARDWARE;
	const char *unit = is_software ? "software" : hardware_pmu(lister);

	for (const struct generic_event *event = generic_events; event->name; event++)
		if (event->type == type && lister__wants(lister, kind, NULL) &&
		    (is_software || has_counter(lister, event->name, type, event->config)))
			lister__add(
				lister,
				&(struct listed_event){
					kind, event->name, event->alias, unit,
					arena__printf(&lister->arena, "%s/%sconfig=%#" PRIx64 "/",
						      unit, is_software ? "" : "legacy-hardware-",
						      event->config),
					.description = description__of_name(event->name) });
}

static void add_tool_events(struct lister *lister)
{
	for (enum tool_event tool = TOOL_DURATION; tool < TOOL_EVENT_COUNT; tool++)
		lister__add(lister,
			    &(struct listed_event){
				    KIND_TOOL, tool_event_names[tool], .unit = "tool",
				    .description = description__of_name(tool_event_names[tool]) });
}

static void add_older_spellings(struct lister *lister, struct listed_event event, u64 config)
{
	AUTO_VEC string_vec names = {};

	cache_event__spellings(config, &lister->arena, &names);
	event.is_deprecated = true;
	event.description.brief = arena__printf(&lister->arena, "An older name of %s", event.name);
	vec__for_each(name, &names) {
		event.name = *name;
		/* That name means the generic hardware event. */
		if (!description__of_name(*name).brief)
			lister__add(lister, &event);
	}
}

static void add_cache_events(struct lister *lister)
{
	for (u32 i = 0; i < CACHE_EVENT_COUNT && lister__wants(lister, KIND_CACHE, NULL); i++) {
		u64 config = attr__cache_event_config(i);
		AUTO_FREE char *name = attr__cache_event_name(config);

		if (!name || !has_counter(lister, name, PERF_TYPE_HW_CACHE, config))
			continue;

		struct listed_event event = {
			KIND_CACHE,
			name,
			NULL,
			hardware_pmu(lister),
			arena__printf(&lister->arena, "%s/legacy-cache-config=%#" PRIx64 "/",
				      hardware_pmu(lister), config),
			.description = description__of_cache_event(config, &lister->arena)
		};

		lister__add(lister, &event);
		if (lister->deprecated)
			add_older_spellings(lister, event, config);
	}
}

/* sysfs has no description, but says what a count is worth and where it is taken. */
static void add_pmu_event(struct lister *lister, const char *pmu, const char *name)
{
	AUTO_FREE char *terms = pmu__event(pmu, name), *cpus = pmu__cpus(pmu);
	AUTO_FREE char *scale = pmu__event_property(pmu, name, "scale");
	AUTO_FREE char *unit = pmu__event_property(pmu, name, "unit");
	struct arena *arena = &lister->arena;

	lister__add(
		lister,
		&(struct listed_event){
			KIND_PMU, arena__printf(arena, "%s/%s/", pmu, name), NULL, pmu,
			terms ? arena__printf(arena, "%s/%s/", pmu, terms) : NULL,
			scale || unit ? arena__printf(arena, "%s%s", scale ?: "1", unit ?: "") :
					NULL,
			.description = { unit ? arena__printf(arena, "In %s", unit) : NULL,
					 cpus ? arena__printf(arena, "Counted on CPU %s", cpus) :
						NULL } });
}

static void add_pmu_events(struct lister *lister)
{
	AUTO_VEC string_vec pmus = {};

	pmu__list(&lister->arena, &pmus);
	vec__for_each(pmu, &pmus) {
		AUTO_VEC string_vec events = {};

		if (lister->core_pmu && starts_with(*pmu, HYBRID_PREFIX) &&
		    !streq(*pmu, lister->core_pmu))
			continue;
		pmu__list_events(*pmu, &lister->arena, &events);
		log__debug("The PMU %s names %zu event%s", *pmu, events.len, plural(events.len));
		vec__for_each(event, &events)
			add_pmu_event(lister, *pmu, *event);
	}
}

static void describe_tracepoint(struct listed_event *event, const struct tracefs *tracefs,
				struct arena *arena)
{
	const char *format = tracefs__read_event(tracefs, arena, event->name, "format");
	const struct tracepoint *tracepoint =
		format ? tracepoint__parse("", format, sizeof(long), arena) : NULL;
	AUTO_BUF struct buf fields = {};

	if (!tracepoint)
		return;
	event->encoding =
		arena__printf(arena, "tracepoint/config=%#" PRIx64 "/", (u64)tracepoint->id);
	tracepoint__for_each_own_field(field, tracepoint)
		buf__printf(&fields, "%s%s", fields.len ? ", " : "Fields: ", field->name);
	event->description.more = fields.len ? arena__strdup(arena, buf__string(&fields)) : NULL;
}

static void add_tracepoints(struct lister *lister)
{
	bool reads_formats = lister->long_descriptions || lister->details || lister->is_json;
	AUTO_VEC string_vec names = {};
	struct tracefs tracefs;
	struct error *err = tracefs__open(&tracefs);

	if (!err)
		tracefs__list_events(&tracefs, "*", "*", &lister->arena, &names);
	log__warn_error(error__prefix(err, "tracepoints are left out"));
	vec__for_each(name, &names) {
		struct listed_event event = { KIND_TRACEPOINT, *name, .unit = "tracepoint" };
		AUTO_ARENA struct arena arena = {};

		if (reads_formats && lister__wants(lister, KIND_TRACEPOINT, *name))
			describe_tracepoint(&event, &tracefs, &arena);
		lister__add(lister, &event);
	}
}

void lister__add_kernel_events(struct lister *lister)
{
	add_generic_events(lister, PERF_TYPE_HARDWARE);
	add_generic_events(lister, PERF_TYPE_SOFTWARE);
	add_tool_events(lister);
	add_cache_events(lister);
	add_pmu_events(lister);
	if (lister__wants(lister, KIND_TRACEPOINT, NULL) &&
	    streq(lister->unit ?: "tracepoint", "tracepoint"))
		add_tracepoints(lister);
}

struct error *lister__add_markers(struct lister *lister, const char *executable,
				  struct global_options *globals)
{
	AUTO_PROBE_FILE struct probe_file probes = {};
	AUTO_CACHE_LIST struct cache_list list = {};
	AUTO_ELF struct elf_file *file = NULL;
	AUTO_CACHE struct cache cache = {};

	if (executable) {
		TRY(elf_file__open(executable, &file));
		sdt_probes__read(file, executable, &probes);
	} else {
		TRY(cache__open(&cache, globals, NULL));
		TRY(cache_list__read(&list, &cache));
	}
	vec__for_each(item, &list.items)
		probe_file__read(&probes, &cache, item->name);
	vec__for_each(probe, &probes.all)
		if (probe->is_marker)
			lister__add(lister,
				    &(struct listed_event){
					    KIND_SDT,
					    arena__copy(&lister->arena, probe->spec,
							strcspn(probe->spec, "=")),
					    .encoding = probe->definitions.len ?
								probe->definitions.items[0] :
								NULL });
	return NULL;
}
