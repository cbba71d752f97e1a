// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "base/intern.h"
#include "builtin.h"
#include "cache/list.h"
#include "cache/open.h"
#include "cache/sdt-probes.h"
#include "data/attr.h"
#include "io/log.h"
#include "output/stdout.h"
#include "sys/pmu.h"
#include "sys/ring.h"
#include "sys/tracefs.h"

#define NAME_WIDTH 50

struct lister {
	const char *const *wanted; /* kinds, globs or parts of names; all if it is empty */
	const char *executable;
	bool names_only;
	struct intern_table printed;
	struct arena arena;
	struct buf out;
};

static void lister__free(struct lister *lister)
{
	intern__free(&lister->printed);
	arena__free(&lister->arena);
	buf__free(&lister->out);
}

enum kind {
	KIND_NONE,
	KIND_HARDWARE,
	KIND_SOFTWARE,
	KIND_CACHE,
	KIND_PMU,
	KIND_TRACEPOINT,
	KIND_SDT,
};

static const struct {
	const char *name, *alias, *label;
} kinds[] = {
	[KIND_HARDWARE] = { "hw", "hardware", "Hardware event" },
	[KIND_SOFTWARE] = { "sw", "software", "Software event" },
	[KIND_CACHE] = { "cache", "hwcache", "Hardware cache event" },
	[KIND_PMU] = { "pmu", "pmu", "Kernel PMU event" },
	[KIND_TRACEPOINT] = { "tracepoint", "tracepoint", "Tracepoint event" },
	[KIND_SDT] = { "sdt", "sdt", "SDT event" },
};

static enum kind find_kind(const char *word)
{
	for (size_t i = KIND_HARDWARE; i < ARRAY_SIZE(kinds); i++)
		if (streq(word, kinds[i].name) || streq(word, kinds[i].alias))
			return i;
	return KIND_NONE;
}

/* With a NULL @name: whether any event of the kind could be wanted. */
static bool is_wanted(const struct lister *lister, enum kind kind, const char *name)
{
	for (const char *const *word = lister->wanted; *word; word++)
		if (find_kind(*word) ? find_kind(*word) == kind :
				       !name || glob__matches(*word, name) || strstr(name, *word))
			return true;
	return !*lister->wanted;
}

static void print_event(struct lister *lister, enum kind kind, const char *name, const char *alias)
{
	size_t start = lister->out.len;
	u32 id;

	if ((!is_wanted(lister, kind, name) && !(alias && is_wanted(lister, kind, alias))) ||
	    !intern__insert(&lister->printed, name, strlen(name), &id))
		return;
	buf__puts(&lister->out, lister->names_only ? "" : "  ");
	buf__text(&lister->out, name);
	if (!lister->names_only) {
		buf__printf(&lister->out, "%s%s", alias ? " OR " : "", alias ?: "");
		buf__fill(&lister->out, ' ',
			  NAME_WIDTH + 2 - min(lister->out.len - start, NAME_WIDTH + 2));
		buf__printf(&lister->out, " [%s]", kinds[kind].label);
	}
	buf__putc(&lister->out, '\n');
}

static bool has_counter(u32 type, u64 config)
{
	struct perf_event_attr attr = {
		.type = type, .config = config, .disabled = 1, .exclude_kernel = 1, .exclude_hv = 1
	};
	AUTO_CLOSE int fd = perf_event__open(&attr, 0, -1, -1, 0);

	return fd >= 0;
}

static void list_generic(struct lister *lister)
{
	for (const struct generic_event *event = generic_events; event->name; event++)
		if (event->type == PERF_TYPE_SOFTWARE || has_counter(event->type, event->config))
			print_event(lister,
				    event->type == PERF_TYPE_SOFTWARE ? KIND_SOFTWARE :
									KIND_HARDWARE,
				    event->name, event->alias);
	for (u32 i = 0; i < CACHE_EVENT_COUNT; i++) {
		AUTO_FREE char *name = attr__cache_event_name(attr__cache_event_config(i));

		if (name && has_counter(PERF_TYPE_HW_CACHE, attr__cache_event_config(i)))
			print_event(lister, KIND_CACHE, name, NULL);
	}
}

static void list_pmus(struct lister *lister)
{
	AUTO_VEC string_vec pmus = {};

	pmu__list(&lister->arena, &pmus);
	vec__for_each(name, &pmus) {
		AUTO_VEC string_vec events = {};

		pmu__list_events(*name, &lister->arena, &events);
		vec__for_each(event, &events)
			print_event(lister, KIND_PMU,
				    arena__printf(&lister->arena, "%s/%s/", *name, *event), NULL);
	}
}

static void list_tracepoints(struct lister *lister)
{
	AUTO_VEC string_vec names = {};
	struct tracefs tracefs;
	struct error *err = tracefs__open(&tracefs);

	if (!err)
		tracefs__list_events(&tracefs, "*", "*", &lister->arena, &names);
	log__warn_error(error__prefix(err, "tracepoints are left out"));
	vec__for_each(name, &names)
		print_event(lister, KIND_TRACEPOINT, *name, NULL);
}

static struct error *list_sdt_events(struct lister *lister, struct global_options *globals)
{
	AUTO_PROBE_FILE struct probe_file probes = {};
	AUTO_CACHE_LIST struct cache_list list = {};
	AUTO_ELF struct elf_file *file = NULL;
	AUTO_CACHE struct cache cache = {};

	if (lister->executable) {
		TRY(elf_file__open(lister->executable, &file));
		sdt_probes__read(file, lister->executable, &probes);
	} else {
		TRY(cache__open(&cache, globals, NULL));
		TRY(cache_list__read(&list, &cache));
	}
	vec__for_each(item, &list.items)
		probe_file__read(&probes, &cache, item->name);
	vec__for_each(probe, &probes.all)
		if (probe->is_marker)
			print_event(
				lister, KIND_SDT,
				arena__copy(&lister->arena, probe->spec, strcspn(probe->spec, "=")),
				NULL);
	return NULL;
}

struct error *cmd_list(const struct invocation *invocation)
{
	GUARD(lister__free) struct lister lister = { .wanted = invocation->args };
	const struct option options[] = {
		OPT_STRING('x', "exec", &lister.executable, "path",
			   "list only the SDT markers of this binary"),
		OPT_FLAG(0, "raw-dump", &lister.names_only, "print just the names"),
		{},
	};

	TRY(command__parse(
		invocation,
		SYNTAX("kperf list [OPTIONS] [hw | sw | cache | pmu | tracepoint | sdt | GLOB]...",
		       options, OPERANDS_ANYWHERE)));
	if (!lister.executable) {
		list_generic(&lister);
		list_pmus(&lister);
	}
	if (!lister.executable && is_wanted(&lister, KIND_TRACEPOINT, NULL))
		list_tracepoints(&lister);
	if (is_wanted(&lister, KIND_SDT, NULL))
		TRY(list_sdt_events(&lister, invocation->globals));
	return buf__flush(&lister.out);
}
