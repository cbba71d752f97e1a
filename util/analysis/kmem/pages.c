// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kmem/pages.h"

enum {
	PFN,
	ORDER,
	GFP_FLAGS,
	MIGRATETYPE
};

struct page_block {
	struct page_key key;
	u64 time;
	u32 stack;
	bool is_rest; /* of a larger one, a part of which was freed */
};

#define MAX_BLOCK_ORDER 13 /* with pages of 64 KiB; it is less with smaller ones */

static const char *const allocator_functions[] = {
	"perf_trace_*",
	"__traceiter_*",
	"alloc_pages*",
	"__alloc_pages*",
	"alloc_frozen_pages*",
	"__alloc_frozen_pages*",
	"get_free_pages*",
	"__get_free_pages*",
	"get_zeroed_page*",
	"folio_alloc*",
	"__folio_alloc*",
	"vma_alloc_folio*",
	NULL,
};

void pages__init(struct pages *pages)
{
	const struct recording *recording = &pages->held.analysis->session.recording;
	const char *release = recording__string(recording, FEATURE_OS_RELEASE);

	pages->page_size = recording->tracing ? tracing__page_size(recording->tracing) : 0;
	pages->has_old_types = release && strverscmp(release, "4.4") < 0;
	pages->allocator_frames.globs = allocator_functions;
}

static enum migrate_type migrate_type_of(const struct pages *pages, u64 type)
{
	if (type == 1 || type == 2)
		return (type == 1) == pages->has_old_types ? RECLAIMABLE : MOVABLE;
	return min(type, CMA_OR_ISOLATED);
}

static u64 size_of(const struct pages *pages, u32 order)
{
	return pages->page_size << order;
}

static void add_count(struct page_count *count, u64 bytes)
{
	count->requests++;
	count->bytes += bytes;
}

static void add_to_table(struct pages *pages, enum kmem_table table, struct page_key key)
{
	u32 caller = key.caller, id;

	if (!pages->held.options->tables[table])
		return;
	if (table == KMEM_BY_CALLER)
		key.pfn = 0;
	else
		key.caller = 0;
	if (intern__insert(&pages->keys[table], &key, sizeof(key), &id))
		vec__push(&pages->tables[table], { .key = key });

	struct page_totals *totals = &pages->tables[table].items[id];

	totals->key.caller = caller;
	totals->call_site =
		locations__get(&pages->held.analysis->session.locations, caller)->address;
	totals->bytes += size_of(pages, key.order);
	totals->hits++;
}

static void add_to_tables(struct pages *pages, const struct page_block *block)
{
	add_to_table(pages, KMEM_BY_CALLER, block->key);
	add_to_table(pages, KMEM_BY_ADDRESS, block->key);
	pages->by_order[block->key.order][block->key.migrate_type]++;
}

static void find_caller(struct pages *pages, const struct hit *hit, struct page_block *block)
{
	const struct kmem_options *options = pages->held.options;
	struct locations *locations = &pages->held.analysis->session.locations;
	size_t at = 0;

	if (!options->live && !options->tables[KMEM_BY_CALLER] && !options->tables[KMEM_BY_ADDRESS])
		return;

	const u32_vec *frames = hit__physical_stack(hit__locate(hit));

	block->key.caller = hit->location;
	while (at + 1 < frames->len &&
	       frame_filter__has(&pages->allocator_frames, locations, frames->items[at]))
		at++;
	if (at < frames->len)
		block->key.caller = frames->items[at++];
	if (options->live)
		block->stack =
			held_memory__add_stack(&pages->held, block->key.caller,
					       at ? frames->items + at : NULL, frames->len - at);
}

static void name_flags(struct pages *pages, const struct hit *hit, u64 gfp)
{
	AUTO_BUF struct buf text = {};
	u32 id;

	if (!intern__insert(&pages->gfp_ids, &gfp, sizeof(gfp), &id))
		return;
	analysis__print_field(pages->held.analysis, hit, GFP_FLAGS, &text);
	vec__push(&pages->gfp_names, { gfp, buf__detach(&text) });
}

static void store_block(struct pages *pages, struct page_block block)
{
	struct page_block *stored = hashmap__get_pointer(&pages->live, block.key.pfn);

	if (stored && pages->held.options->live &&
	    !gaps__overlap(&pages->held.analysis->session.gaps, ANY_CPU, stored->time, block.time))
		pages->held.by_stack.items[stored->stack].reused++;
	stored = stored ?: xmalloc(sizeof(*stored));
	*stored = block;
	hashmap__set_pointer(&pages->live, block.key.pfn, stored);
}

void pages__allocate(struct pages *pages, const struct hit *hit)
{
	u64 pfn = hit__number(hit, PFN), order = hit__number(hit, ORDER);
	bool is_failure = pfn == UINT64_MAX >> (64 - 8 * hit->fields[PFN]->size);
	struct page_block block = {
		.key = { pfn, hit__number(hit, GFP_FLAGS), .order = order,
			 .migrate_type = migrate_type_of(pages, hit__number(hit, MIGRATETYPE)) },
		.time = hit->sample.time,
	};

	if (is_failure || order >= PAGE_ORDERS) {
		add_count(&pages->failed, size_of(pages, min(order, PAGE_ORDERS)));
		return;
	}
	add_count(&pages->allocated, size_of(pages, order));
	pages->unfreed++;
	find_caller(pages, hit, &block);
	name_flags(pages, hit, block.key.gfp);
	if (!pages->held.options->live)
		add_to_tables(pages, &block);
	store_block(pages, block);
}

/* A block may be split, as alloc_pages_exact() does, and is then freed in parts. */
static struct page_block *take_block(struct pages *pages, u64 pfn, u32 order)
{
	for (u32 outer = order; outer < PAGE_ORDERS && outer <= order + MAX_BLOCK_ORDER; outer++) {
		u64 first = pfn >> outer << outer;
		struct page_block *block = hashmap__get_pointer(&pages->live, first);

		if (block && (block->key.order >= outer || first == pfn)) {
			hashmap__remove(&pages->live, first);
			return block;
		}
	}
	return NULL;
}

void pages__release(struct pages *pages, const struct hit *hit)
{
	u64 pfn = hit__number(hit, PFN);
	u32 order = min(hit__number(hit, ORDER), PAGE_ORDERS);
	AUTO_FREE struct page_block *block = take_block(pages, pfn, order);

	add_count(&pages->freed, size_of(pages, order));
	if (!block ||
	    !analysis__is_whole(pages->held.analysis, ANY_CPU, block->time, hit->sample.time))
		return;
	add_count(&pages->paired, size_of(pages, min(order, block->key.order)));
	pages->unfreed -= !block->is_rest;
	for (u32 part = order; part < block->key.order; part++) {
		struct page_block rest = *block;

		rest.key.pfn = ((pfn >> part) ^ 1) << part;
		rest.key.order = part;
		rest.is_rest = true;
		store_block(pages, rest);
	}
}

void pages__finish(struct pages *pages)
{
	if (!pages->held.options->live)
		return;
	hashmap__for_each(entry, &pages->live) {
		const struct page_block *block = entry->pointer;

		if (!held_memory__is_certain(&pages->held, block->time))
			continue;
		add_to_tables(pages, block);
		held_memory__add(&pages->held, block->stack, size_of(pages, block->key.order),
				 block->time);
	}
}

void pages__free(struct pages *pages)
{
	for (size_t i = 0; i < KMEM_TABLES; i++) {
		vec__free(&pages->tables[i]);
		intern__free(&pages->keys[i]);
	}
	hashmap__for_each(entry, &pages->live)
		free(entry->pointer);
	hashmap__free(&pages->live);
	vec__for_each(name, &pages->gfp_names)
		free(name->text);
	vec__free(&pages->gfp_names);
	intern__free(&pages->gfp_ids);
	frame_filter__free(&pages->allocator_frames);
	held_memory__free(&pages->held);
}
