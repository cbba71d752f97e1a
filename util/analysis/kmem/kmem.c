// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kmem/kmem.h"

#include "analysis/kmem/page-report.h"
#include "analysis/kmem/slab-report.h"
#include "analysis/sort-keys.h"
#include "measure/preset.h"

/* Before Linux 6.1, allocations on a given node have events of their own. */
#define SLAB_EVENTS                                                                    \
	"kmem:kmalloc", "kmem:kfree", "kmem:kmem_cache_alloc", "kmem:kmem_cache_free", \
		"?kmem:kmalloc_node", "?kmem:kmem_cache_alloc_node"
#define KFREE_RCU "kvfree_call_rcu"
#define PAGE_EVENTS "kmem:mm_page_alloc", "kmem:mm_page_free"

struct kmem {
	const struct filter *filter;
	struct slab slab;
	struct pages pages;
	int_vec keys[KMEM_ALLOCATORS][KMEM_TABLES];
};

/* What kfree_rcu() is given is later freed in bulk, which has no tracepoint. */
static struct error *probe_kfree_rcu(struct measure_setup *setup)
{
	AUTO_ARENA struct arena arena = {};
	struct tracefs tracefs;

	TRY(tracefs__open(&tracefs));
	if (!tracefs__read(&tracefs, &arena, "kprobe_events") ||
	    !kallsyms__peek(KALLSYMS_PATH, KFREE_RCU))
		return NULL;
	TRY(setup->request.scopes.len ? probe_request__set_kernel(&setup->request, NULL) : NULL);
	return probe_request__add(&setup->request, KFREE_RCU " head=$arg1 ptr=$arg2");
}

struct error *kmem__select_events(struct measure_setup *setup, const struct kmem_options *options)
{
	const bool *allocators = options->allocators;
	const struct preset preset = {
		.tracepoints = !allocators[KMEM_PAGE] ? VALUES(SLAB_EVENTS) :
			       allocators[KMEM_SLAB]  ? VALUES(SLAB_EVENTS, PAGE_EVENTS) :
							VALUES(PAGE_EVENTS),
		.kernel_needs = "CONFIG_EVENT_TRACING",
		.all_cpus = true,
		.call_graph = "fp,24",
	};

	setup->sampling.stackless = "*:*free*";
	TRY(preset__apply(&preset, setup));
	return allocators[KMEM_SLAB] ? probe_kfree_rcu(setup) : NULL;
}

static struct error *on_slab_alloc(void *state, const struct hit *hit)
{
	struct kmem *kmem = state;

	if (filter__has_time(kmem->filter, hit->sample.time))
		slab__allocate(&kmem->slab, hit);
	return NULL;
}

static struct error *on_slab_free(void *state, const struct hit *hit)
{
	struct kmem *kmem = state;

	if (filter__has_time(kmem->filter, hit->sample.time))
		slab__release(&kmem->slab, hit);
	return NULL;
}

static struct error *on_kfree_rcu(void *state, const struct hit *hit)
{
	struct kmem *kmem = state;

	if (filter__has_time(kmem->filter, hit->sample.time))
		slab__release_later(&kmem->slab, hit);
	return NULL;
}

static struct error *on_page_alloc(void *state, const struct hit *hit)
{
	struct kmem *kmem = state;

	if (filter__has_time(kmem->filter, hit->sample.time))
		pages__allocate(&kmem->pages, hit);
	return NULL;
}

static struct error *on_page_free(void *state, const struct hit *hit)
{
	struct kmem *kmem = state;

	if (filter__has_time(kmem->filter, hit->sample.time))
		pages__release(&kmem->pages, hit);
	return NULL;
}

static const struct handler handlers[] = {
	{ "kmem:kmalloc*", on_slab_alloc, SLAB_ALLOC_FIELDS, .is_optional = true },
	{ "kmem:kmem_cache_alloc*", on_slab_alloc, SLAB_ALLOC_FIELDS, .is_optional = true },
	{ "kmem:kfree", on_slab_free, SLAB_FREE_FIELDS, .is_optional = true },
	{ "kmem:kmem_cache_free", on_slab_free, SLAB_FREE_FIELDS, .is_optional = true },
	{ "probe:" KFREE_RCU, on_kfree_rcu, SLAB_RCU_FIELDS, .is_optional = true },
	{ "kmem:mm_page_alloc", on_page_alloc, .fields = PAGE_ALLOC_FIELDS },
	{ "kmem:mm_page_free", on_page_free, .fields = PAGE_FREE_FIELDS },
};

static struct error *replay(struct kmem *kmem, struct analysis *analysis, const bool *allocators)
{
	struct handler chosen[ARRAY_SIZE(handlers) + 1] = {};
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
		if (allocators[strstr(handlers[i].event, "mm_page") ? KMEM_PAGE : KMEM_SLAB])
			chosen[count++] = handlers[i];
	return analysis__replay(
		analysis, (struct consumer){ kmem, chosen, NEEDS_SYMBOLS, .locates_lazily = true });
}

static bool has_key(enum kmem_allocator allocator, enum kmem_key key)
{
	return key == KEY_CALLSITE || key == KEY_BYTES || key == KEY_HIT ||
	       (key >= KEY_PAGE) == (allocator == KMEM_PAGE);
}

static struct error *parse_keys(const char *list, enum kmem_allocator allocator, int_vec *keys)
{
	const char *const *names = KMEM_KEY_NAMES;

	TRY(sort_keys__parse("--sort",
			     list			    ?:
				     allocator == KMEM_SLAB ? "frag,hit,bytes" :
							      "bytes,hit",
			     names, keys));
	vec__for_each(key, keys)
		if (!has_key(allocator, *key))
			return error__usage("the sort key '%s' is not one of --%s", names[*key],
					    allocator == KMEM_SLAB ? "slab" : "page");
	return NULL;
}

static struct error *check_slab_events(struct analysis *analysis)
{
	bool has_caches = analysis__has_event(analysis, "kmem:kmem_cache_alloc");

	if (!has_caches && !analysis__has_event(analysis, "kmem:kmalloc") &&
	    analysis__has_event(analysis, "kmem:mm_page_alloc"))
		return error__new(
			"%s has only the page allocator's events. Read it with --page, or "
			"record with 'kperf kmem record --slab'.",
			analysis->session.recording.path);
	TRY(has_caches ? NULL : analysis__require(analysis, "kmem:kmalloc"));
	/* kfree() may free an object of a cache too. */
	TRY(analysis__require(analysis, "kmem:kfree"));
	return has_caches ? analysis__require(analysis, "kmem:kmem_cache_free") : NULL;
}

static struct error *check_events(struct analysis *analysis, const struct kmem_options *options)
{
	TRY(options->allocators[KMEM_SLAB] ? check_slab_events(analysis) : NULL);
	if (!options->allocators[KMEM_PAGE])
		return NULL;
	analysis->recorder = "kperf kmem record --page";
	TRY(analysis__require(analysis, "kmem:mm_page_alloc"));
	if (options->live || options->tables[KMEM_BY_CALLER] || options->tables[KMEM_BY_ADDRESS])
		return analysis__require_stacks(analysis, "kmem:mm_page_alloc");
	return NULL;
}

static struct error *print_reports(struct kmem *kmem, struct rows *rows, const bool *allocators)
{
	for (int allocator = 0; allocator < KMEM_ALLOCATORS; allocator++) {
		if (!allocators[allocator])
			continue;
		rows__begin_row(rows, allocator == KMEM_SLAB ? "slab" : "page");
		TRY(allocator == KMEM_SLAB ?
			    slab_report__print(&kmem->slab, kmem->keys[allocator]) :
			    page_report__print(&kmem->pages, kmem->keys[allocator]));
		TRY(rows->is_json ? rows__end_row(rows) : NULL);
	}
	return NULL;
}

static void kmem__free(struct kmem *kmem)
{
	slab__free(&kmem->slab);
	pages__free(&kmem->pages);
	for (int allocator = 0; allocator < KMEM_ALLOCATORS; allocator++)
		for (int table = 0; table < KMEM_TABLES; table++)
			vec__free(&kmem->keys[allocator][table]);
}

struct error *kmem__stat(struct analysis *analysis, const struct kmem_options *options)
{
	GUARD(kmem__free)
	struct kmem kmem = { &analysis->session.filter,
			     .slab.held = { analysis, .options = options },
			     .pages.held = { analysis, .options = options } };

	for (int allocator = 0; allocator < KMEM_ALLOCATORS; allocator++)
		for (int table = 0; options->allocators[allocator] && table < KMEM_TABLES; table++)
			TRY(parse_keys(options->sort[allocator][table], allocator,
				       &kmem.keys[allocator][table]));
	TRY(analysis__open(analysis));
	TRY(check_events(analysis, options));
	topology__read(&kmem.slab.topology, &analysis->session.recording);
	pages__init(&kmem.pages);
	TRY(replay(&kmem, analysis, options->allocators));
	slab__finish(&kmem.slab);
	pages__finish(&kmem.pages);
	TRY(print_reports(&kmem, &analysis->rows, options->allocators));
	if (options->live &&
	    !(analysis__has_all_cpus(analysis) && analysis__has_all_tasks(analysis)))
		analysis->caveat = "what the others freed is listed as held";
	return analysis__finish(analysis);
}
