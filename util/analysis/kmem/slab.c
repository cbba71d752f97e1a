// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kmem/slab.h"

/* What kmalloc(0) returns. */
#define ZERO_SIZE_PTR 16
#define LARGEST_CACHE 8192
/* In place of an event's site. */
#define IS_FREE UINT32_MAX
#define IS_RCU_FREE (UINT32_MAX - 1)
/* Before Linux 6.3, kvfree_call_rcu() takes the offset of the object's rcu_head, which is below
 * this. */
#define RCU_OFFSET_LIMIT 4096

enum {
	PTR,
	RCU_HEAD,
	CALL_SITE = RCU_HEAD,
	BYTES_REQ,
	BYTES_ALLOC,
	NODE
};

static inline u32 find_site(struct slab *slab, u64 address)
{
	slab_totals_vec *sites = &slab->tables[KMEM_BY_CALLER];
	u32 location = session__locate_in_kernel(&slab->held.analysis->session, address);

	if (unlikely(location >= slab->site_by_location.len))
		vec__resize(&slab->site_by_location, location + 1ULL);
	if (unlikely(!slab->site_by_location.items[location])) {
		vec__push(sites, { .call_site = address, .site = location });
		slab->site_by_location.items[location] = sites->len;
	}
	return slab->site_by_location.items[location] - 1;
}

static struct slab_totals *totals_at(struct slab *slab, u64 address)
{
	slab_totals_vec *table = &slab->tables[KMEM_BY_ADDRESS];
	u64 index = hashmap__get(&slab->by_address, address);

	if (index)
		return &table->items[index - 1];
	hashmap__set(&slab->by_address, address, table->len + 1);
	return vec__push(table, { .address = address });
}

static void add_to(struct slab_totals *totals, const struct slab_object *object)
{
	totals->allocated += object->allocated;
	totals->requested += object->requested;
	totals->hits++;
}

static inline void add_to_tables(struct slab *slab, const struct slab_object *object)
{
	struct slab_totals *site = &slab->tables[KMEM_BY_CALLER].items[object->site];

	add_to(site, object);
	if (!slab->held.options->tables[KMEM_BY_ADDRESS])
		return;

	struct slab_totals *totals = totals_at(slab, object->address);

	totals->call_site = site->call_site;
	add_to(totals, object);
}

/* The event names the allocator's caller, so the frames before that one are the allocator's. */
static u32 stack_of(struct slab *slab, const struct hit *hit, u32 caller)
{
	const u32_vec *frames = event__has_stack(hit->sample.event) ?
					hit__physical_stack(hit__locate(hit)) :
					&(u32_vec){};
	size_t at = 0;

	while (at < frames->len && frames->items[at] != caller)
		at++;
	if (at == frames->len)
		return held_memory__add_stack(&slab->held, caller, NULL, 0);
	return held_memory__add_stack(&slab->held, caller, frames->items + at + 1,
				      frames->len - at - 1);
}

static void note_node(struct slab *slab, const struct hit *hit)
{
	s32 node = hit__has(hit, NODE) ? (s32)hit__number(hit, NODE) : -1;

	if (node < 0)
		return;

	u64 own = hashmap__get(&slab->topology.nodes, hit->sample.cpu);

	slab->has_unknown_nodes |= !own;
	slab->remote_allocations += own && own - 1 != (u64)node;
}

/*
 * Some kernels, 6.12 among them, trace an allocation that is too large for the caches twice: first
 * with the allocator itself for its call site.
 */
static bool is_traced_again(const struct slab_object *first, const struct slab_object *second)
{
	return first->allocated > LARGEST_CACHE && first->requested == second->requested &&
	       first->site != second->site && !first->is_released;
}

static void take_from(struct slab_totals *totals, const struct slab_object *object)
{
	totals->allocated -= object->allocated;
	totals->requested -= object->requested;
	totals->hits--;
}

static void uncount(struct slab *slab, const struct slab_object *object)
{
	slab->allocations--;
	slab->allocated -= object->allocated;
	slab->requested -= object->requested;
	if (slab->held.options->live)
		return;
	take_from(&slab->tables[KMEM_BY_CALLER].items[object->site], object);
	if (slab->held.options->tables[KMEM_BY_ADDRESS])
		take_from(totals_at(slab, object->address), object);
}

/* Bulk frees have no event: the address just comes again. */
static void replace(struct slab *slab, const struct slab_object *last,
		    const struct slab_object *next)
{
	if (gaps__overlap(&slab->held.analysis->session.gaps, ANY_CPU, last->time, next->time))
		return;
	if (is_traced_again(last, next)) {
		uncount(slab, last);
		return;
	}
	slab->freed_untraced += last->allocated;
	if (slab->held.options->live && !last->is_released)
		slab->held.by_stack.items[last->stack].reused++;
}

static struct slab_object *claim_slot(struct slab *slab, const struct slab_object *object)
{
	u64 slot = hashmap__get(&slab->live, object->address);

	if (slot) {
		replace(slab, &slab->objects.items[slot - 1], object);
		return &slab->objects.items[slot - 1];
	}
	if (!slab->free_slot) {
		vec__push(&slab->objects, {});
		slab->free_slot = slab->objects.len;
	}
	slot = slab->free_slot;
	slab->free_slot = slab->objects.items[slot - 1].site;
	hashmap__set(&slab->live, object->address, slot);
	return &slab->objects.items[slot - 1];
}

static void count_free(struct slab *slab, const struct slab_object *object, s32 cpu)
{
	const struct kmem_options *options = slab->held.options;

	slab->frees++;
	slab->freed += object->allocated;
	if (cpu == object->cpu)
		return;
	slab->cross_cpu_frees++;
	if (options->live)
		return;
	slab->tables[KMEM_BY_CALLER].items[object->site].ping_pongs++;
	if (options->tables[KMEM_BY_ADDRESS])
		totals_at(slab, object->address)->ping_pongs++;
}

static void release(struct slab *slab, const struct slab_object *event)
{
	u64 slot = hashmap__get(&slab->live, event->address);

	if (!slot)
		return;

	struct slab_object *object = &slab->objects.items[slot - 1];

	if (event->site == IS_RCU_FREE) {
		object->is_released = true;
		return;
	}
	if (analysis__is_whole(slab->held.analysis, ANY_CPU, object->time, event->time))
		count_free(slab, object, event->cpu);
	hashmap__remove(&slab->live, object->address);
	object->time = 0;
	object->site = slab->free_slot;
	slab->free_slot = slot;
}

/* Each event would miss the cache twice. In a batch the misses overlap. */
static void pair_batch(struct slab *slab)
{
	const struct slab_object *end = slab->batch + slab->batched;

	for (const struct slab_object *event = slab->batch; event < end; event++) {
		u64 slot = event->site == IS_FREE ? hashmap__get(&slab->live, event->address) : 0;

		if (slot)
			prefetch(&slab->objects.items[slot - 1]);
	}
	for (const struct slab_object *event = slab->batch; event < end; event++) {
		if (event->site >= IS_RCU_FREE)
			release(slab, event);
		else
			*claim_slot(slab, event) = *event;
	}
	slab->batched = 0;
}

/* Its members are set in place, and add_to_batch() then keeps it. */
static inline struct slab_object *start_event(struct slab *slab, const struct hit *hit)
{
	struct slab_object *event = &slab->batch[slab->batched];

	event->time = hit->sample.time ?: 1;
	event->address = hit__number(hit, PTR);
	event->cpu = hit->sample.cpu;
	return event;
}

static inline void add_to_batch(struct slab *slab, const struct slab_object *event)
{
	if (event->address <= ZERO_SIZE_PTR)
		return;
	if (slab->live.len)
		hashmap__prefetch(&slab->live, event->address);
	if (++slab->batched == SLAB_BATCH)
		pair_batch(slab);
}

void slab__allocate(struct slab *slab, const struct hit *hit)
{
	struct slab_object *object = start_event(slab, hit);

	if (!object->address) {
		slab->failures++;
		return;
	}
	object->site = find_site(slab, hit__number(hit, CALL_SITE));
	slab->allocated += object->allocated = hit__number(hit, BYTES_ALLOC);
	slab->requested += object->requested = hit__number(hit, BYTES_REQ);
	slab->allocations++;
	note_node(slab, hit);
	if (slab->held.options->live)
		object->stack =
			stack_of(slab, hit, slab->tables[KMEM_BY_CALLER].items[object->site].site);
	else
		add_to_tables(slab, object);
	add_to_batch(slab, object);
}

void slab__release(struct slab *slab, const struct hit *hit)
{
	struct slab_object *event = start_event(slab, hit);

	event->site = IS_FREE;
	add_to_batch(slab, event);
}

void slab__release_later(struct slab *slab, const struct hit *hit)
{
	struct slab_object *event = start_event(slab, hit);

	if (event->address < RCU_OFFSET_LIMIT)
		event->address = hit__number(hit, RCU_HEAD) - event->address;
	event->site = IS_RCU_FREE;
	add_to_batch(slab, event);
}

void slab__finish(struct slab *slab)
{
	pair_batch(slab);
	if (!slab->held.options->live)
		return;
	vec__for_each(object, &slab->objects) {
		if (!object->time || object->is_released ||
		    !held_memory__is_certain(&slab->held, object->time))
			continue;
		add_to_tables(slab, object);
		held_memory__add(&slab->held, object->stack, object->allocated, object->time);
	}
}

void slab__free(struct slab *slab)
{
	for (size_t i = 0; i < KMEM_TABLES; i++)
		vec__free(&slab->tables[i]);
	vec__free(&slab->site_by_location);
	hashmap__free(&slab->by_address);
	vec__free(&slab->objects);
	hashmap__free(&slab->live);
	topology__free(&slab->topology);
	held_memory__free(&slab->held);
}
