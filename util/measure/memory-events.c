// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/memory-events.h"

#include "output/stdout.h"
#include "sys/pmu.h"

#define DEFAULT_LATENCY 30
#define IBS "ibs_op"
#define BOTH (MEMORY_LOADS | MEMORY_STORES)

/* perf's names, by the operations that each samples. */
static const char *const tags[] = {
	[MEMORY_LOADS] = "ldlat-loads", [MEMORY_STORES] = "ldlat-stores", [BOTH] = "mem-ldst"
};

/* What this machine has for each name, in the syntax of -e; NULL if nothing. */
struct available {
	const char *texts[ARRAY_SIZE(tags)];
	bool has_threshold[ARRAY_SIZE(tags)];
	bool has_spe;
};

struct error *memory_events__parse_operations(void *value, const char *text)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	unsigned int *operations = value;

	*operations = 0;
	text__split_list(&arena, text, &names);
	vec__for_each(name, &names) {
		if (strcasecmp(*name, "load") != 0 && strcasecmp(*name, "store") != 0)
			return error__usage("--type takes load, store or both, not '%s'", *name);
		*operations |= strcasecmp(*name, "load") ? MEMORY_STORES : MEMORY_LOADS;
	}
	return *operations ? NULL : error__usage("--type takes load, store or load,store");
}

static bool has_term(const char *pmu, const char *name)
{
	return !failed(pmu__set_term(pmu, name, 0, &(struct perf_event_attr){}));
}

/* A hybrid CPU has a PMU for each kind of core. */
static void append(const char **list, const char *event, struct arena *arena)
{
	*list = *list ? arena__printf(arena, "%s,%s", *list, event) : event;
}

/* Some Intel cores tell a load's source only if an auxiliary event leads its group. */
static const char *load_event(const char *pmu, u64 latency, struct arena *arena)
{
	const char *event =
		has_term(pmu, "ldlat") ?
			arena__printf(arena, "%s/mem-loads,ldlat=%" PRIu64 "/", pmu, latency) :
			arena__printf(arena, "%s/mem-loads/", pmu);

	return pmu__has_event(pmu, "mem-loads-aux") ?
		       arena__printf(arena, "{%s/mem-loads-aux/,%s}:P", pmu, event) :
		       arena__printf(arena, "%sP", event);
}

/* IBS cannot tell user space from the kernel. Newer kernels do that for it, if they are asked. */
static const char *ibs_event(const struct memory_events *events, struct arena *arena)
{
	const char *terms = NULL;

	if (events->has_least_latency && has_term(IBS, "ldlat"))
		append(&terms, arena__printf(arena, "ldlat=%" PRIu64, events->least_latency),
		       arena);
	if ((events->all_user || events->all_kernel) && has_term(IBS, "swfilt"))
		append(&terms, "swfilt=1", arena);
	return arena__printf(arena, IBS "/%s/", terms ?: "");
}

static struct available find_events(const struct memory_events *events, struct arena *arena)
{
	u64 latency = events->has_least_latency ? events->least_latency : DEFAULT_LATENCY;
	AUTO_VEC string_vec pmus = {};
	struct available found = {};

	pmu__list(arena, &pmus);
	vec__for_each(pmu, &pmus) {
		found.has_spe |= starts_with(*pmu, "arm_spe");
		if (pmu__has_event(*pmu, "mem-loads")) {
			append(&found.texts[MEMORY_LOADS], load_event(*pmu, latency, arena), arena);
			found.has_threshold[MEMORY_LOADS] |= has_term(*pmu, "ldlat");
		}
		if (pmu__has_event(*pmu, "mem-stores"))
			append(&found.texts[MEMORY_STORES],
			       arena__printf(arena, "%s/mem-stores/P", *pmu), arena);
		if (!streq(*pmu, IBS))
			continue;
		found.has_threshold[BOTH] = has_term(IBS, "ldlat");
		found.texts[BOTH] = ibs_event(events, arena);
	}
	return found;
}

static struct error *list_events(const struct available *found, bool verbose)
{
	AUTO_BUF struct buf out = {};

	for (size_t i = 1; i < ARRAY_SIZE(tags); i++) {
		buf__printf(&out, "%-13s", tags[i]);
		if (verbose)
			buf__printf(&out, "%-25s", found->texts[i] ?: "");
		buf__puts(&out, found->texts[i] ? ": available\n" : ": not supported\n");
	}
	return buf__flush(&out) ?: error__exit(0);
}

static struct error *explain_missing(const struct available *found, unsigned int operations)
{
	if (found->texts[BOTH])
		return error__new(
			"AMD's IBS samples loads and stores together. Leave out -t and -e, or use -e mem-ldst.");
	if (found->texts[MEMORY_LOADS] || found->texts[MEMORY_STORES])
		return error__new("this CPU has no event for %s; '-e list' shows what it has",
				  tags[operations]);
	if (found->has_spe)
		return error__new(
			"this CPU samples memory accesses with Arm SPE, and " NO_TRACE_DECODING);
	return error__new(
		"this machine cannot sample memory accesses: no PMU has mem-loads or mem-stores, "
		"and there is no " IBS ". Virtual machines mostly lack them. "
		"'-e page-faults' still gives the addresses of page faults.");
}

static void add_default_names(const struct available *found, unsigned int operations,
			      struct measure_setup *setup)
{
	if (!operations && !found->texts[MEMORY_LOADS] != !found->texts[MEMORY_STORES])
		operations = found->texts[MEMORY_LOADS] ? MEMORY_LOADS : MEMORY_STORES;
	operations = operations ?: BOTH;
	if (operations == BOTH && found->texts[BOTH]) {
		vec__push(&setup->events, { .text = tags[BOTH] });
		return;
	}
	for (unsigned int one = MEMORY_LOADS; one <= MEMORY_STORES; one++)
		if (operations & one)
			vec__push(&setup->events, { .text = tags[one] });
}

/* Returns the operations of a name of perf's, or 0. */
static unsigned int find_tag(const char *name)
{
	for (unsigned int i = 1; i < ARRAY_SIZE(tags); i++)
		if (streq(name, tags[i]) || streq(name, strchr(tags[i], '-') + 1))
			return i;
	return 0;
}

/* A list with any other name in it is left as it is. */
static struct error *replace_names(const struct available *found, struct event_request *request,
				   struct arena *arena, bool *has_threshold)
{
	AUTO_VEC string_vec names = {};
	const char *list = NULL;

	text__split_list(arena, request->text, &names);
	vec__for_each(name, &names)
		if (!find_tag(*name))
			return NULL;
	vec__for_each(name, &names) {
		unsigned int tag = find_tag(*name);

		if (!found->texts[tag])
			return explain_missing(found, tag);
		append(&list, found->texts[tag], arena);
		*has_threshold |= found->has_threshold[tag];
	}
	request->text = list ?: request->text;
	return NULL;
}

struct error *memory_events__select(const struct memory_events *chosen, struct measure_setup *setup)
{
	struct sampling *sampling = &setup->sampling;
	struct memory_events events = *chosen;
	bool has_threshold = false;

	events.all_user = sampling->all_user |= chosen->all_user;
	events.all_kernel = sampling->all_kernel |= chosen->all_kernel;
	sampling->addresses = sampling->weights = true;

	struct available found = find_events(&events, &setup->arena);

	vec__for_each(request, &setup->events)
		if (streq(request->text, "list"))
			return list_events(&found, setup->verbose);
	if (setup->events.len && events.operations)
		return error__usage("-t and -e both choose the events; give one of them");
	if (!setup->events.len)
		add_default_names(&found, events.operations, setup);
	vec__for_each(request, &setup->events) {
		TRY(replace_names(&found, request, &setup->arena, &has_threshold));
		if (request->text == found.texts[BOTH] && (events.all_user || events.all_kernel) &&
		    !has_term(IBS, "swfilt"))
			return error__new(
				"with this kernel, AMD's IBS cannot sample only user space or only the kernel");
	}
	if (events.has_least_latency && !has_threshold)
		return error__new("--ldlat applies to none of these events");
	return NULL;
}
