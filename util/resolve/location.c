// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/location.h"

#include "base/radix.h"
#include "elf/demangle.h"

#define MAX_THREADS 8
#define LOOK_AHEAD 8
#define MAX_PAGES ((1ULL << 32) / LOCATIONS_PER_PAGE)

void locations__init(struct locations *locations)
{
	locations->pages = xcalloc(MAX_PAGES, sizeof(struct location_page *));
}

void locations__free(struct locations *locations)
{
	preloader__stop(&locations->preloader);
	for (u64 id = 0; id < locations->count; id += LOCATIONS_PER_PAGE)
		free(locations->pages[id / LOCATIONS_PER_PAGE]);
	free(locations->pages);
	vec__for_each(ids, &locations->by_dso)
		hashmap__free(ids);
	vec__free(&locations->by_dso);
	hashmap__free(&locations->names);
	intern__free(&locations->functions);
	vec__free(&locations->function_ids);
	arena__free(&locations->arena);
}

static struct locations *lock(struct locations *locations)
{
	if (locations->is_shared)
		mutex__lock(&locations->lock);
	return locations;
}

static void unlock(struct locations *const *locations)
{
	if ((*locations)->is_shared)
		pthread_mutex_unlock(&(*locations)->lock);
}

#define LOCK_TABLE(table) GUARD(unlock) struct locations *locked_table = lock(table)

static struct location *get(struct locations *locations, u32 id)
{
	return (struct location *)locations__get(locations, id);
}

static u32 append(struct locations *locations, const struct location *location)
{
	u32 id = locations->count++;

	if (id % LOCATIONS_PER_PAGE == 0)
		locations->pages[id / LOCATIONS_PER_PAGE] =
			xcalloc(1, sizeof(struct location_page));
	*get(locations, id) = *location;
	return id;
}

static inline u32 intern(struct locations *locations, struct dso *dso, u64 address)
{
	if (unlikely(dso->index >= locations->by_dso.len))
		vec__resize(&locations->by_dso, dso->index + 1ULL);

	struct hashmap *ids = &locations->by_dso.items[dso->index];
	u64 number = hashmap__get(ids, address);

	if (!number) {
		if (!ids->len)
			preloader__add(&locations->preloader, dso);
		number = append(locations, &(struct location){ dso, .address = address }) + 1ULL;
		hashmap__set(ids, address, number);
	}
	return number - 1;
}

u32 locations__in(struct locations *locations, struct dso *dso, u64 address)
{
	LOCK_TABLE(locations);

	return intern(locations, dso, address);
}

void locations__in_all(struct locations *locations, struct dso *dso, sought_address_vec *all,
		       bool knows_symbols)
{
	LOCK_TABLE(locations);

	for (size_t i = 0; i < all->len; i++) {
		struct sought_address *sought = &all->items[i];
		u32 count = locations->count;

		locations__prefetch(locations, dso,
				    all->items[min(i + LOOK_AHEAD, all->len - 1)].address);
		sought->id = intern(locations, dso, sought->address);
		if (sought->id == count)
			get(locations, count)->resolved = knows_symbols && !sought->has_symbol;
		if (!i)
			hashmap__reserve(&locations->by_dso.items[dso->index], all->len);
	}
}

void locations__preload(struct locations *locations, struct dso *dso)
{
	LOCK_TABLE(locations);

	preloader__add(&locations->preloader, dso);
}

u32 locations__unmapped(struct locations *locations, unsigned int cpumode, u64 address)
{
	LOCK_TABLE(locations);

	return intern(locations, dsos__unknown(locations->dsos, cpumode), address);
}

u32 locations__add_frames(struct locations *locations, const struct location *frames, size_t count)
{
	LOCK_TABLE(locations);
	u32 first = locations->count;

	for (size_t i = 0; i < count; i++) {
		struct location *frame = get(locations, append(locations, &frames[i]));

		frame->first_frame = first + i;
		frame->frame_count = 1;
	}
	return first;
}

static char *make_display_name(const struct locations *locations, struct arena *arena,
			       const struct dso *dso, const char *stored)
{
	bool stays =
		locations->keep_mangled || (locations->keep_kernel_mangled && dso__in_kernel(dso));
	AUTO_FREE char *plain = stays ? NULL : demangle(stored, DEMANGLE_NAME);
	AUTO_BUF struct buf text = {};

	buf__text(&text, plain ?: stored);
	return arena__copy(arena, text.data, text.len);
}

static const char *find_display_name(struct locations *locations, const struct dso *dso,
				     const char *stored)
{
	char *name = hashmap__get_pointer(&locations->names, (uintptr_t)stored);

	if (!name)
		hashmap__set_pointer(
			&locations->names, (uintptr_t)stored,
			name = make_display_name(locations, &locations->arena, dso, stored));
	return name;
}

const char *locations__display_name(struct locations *locations, const struct dso *dso,
				    const char *stored)
{
	LOCK_TABLE(locations);

	return find_display_name(locations, dso, stored);
}

static void look_up_symbol(struct locations *locations, struct location *location)
{
	struct dso *dso = location->dso;

	dso__load(dso, &locations->dsos->context);

	u64 address = dso__link_address(dso, location->address);
	const struct symbol *symbol = symbol_table__find(&dso->symbols, address);
	LOCK_TABLE(locations);

	if (location->resolved)
		return;
	if (symbol) {
		location->symbol = symbol;
		location->name = find_display_name(locations, dso, symbol->name);
		location->offset = address - symbol->start;
	}
	__atomic_store_n(&location->resolved, true, __ATOMIC_RELEASE);
}

const struct location *locations__resolve(struct locations *locations, u32 id)
{
	struct location *location = get(locations, id);

	if (unlikely(!__atomic_load_n(&location->resolved, __ATOMIC_ACQUIRE)))
		look_up_symbol(locations, location);
	return location;
}

u32 locations__of_function(struct locations *locations, u32 id)
{
	const struct location *location = locations__resolve(locations, id);
	const void *key[] = { location->dso, location->symbol,
			      location->is_inlined ? location->name : NULL };
	u32 function;

	if (!location->symbol)
		return id;

	LOCK_TABLE(locations);

	if (intern__insert(&locations->functions, key, sizeof(key), &function))
		vec__push(&locations->function_ids, id);
	return locations->function_ids.items[function];
}

struct batch {
	struct locations *locations;
	dso_vec dsos;
	struct arena *arenas;	    /* for each of them */
	radix_item_vec *unresolved; /* by the index of a dso: addresses and their locations */
};

static void resolve_dso(void *context, size_t index)
{
	const struct batch *batch = context;
	struct dso *dso = batch->dsos.items[index];
	AUTO_VEC radix_item_vec order = batch->unresolved[dso->index];
	struct location *last = NULL;
	struct symbol_walk walk = {};

	dso__load(dso, &batch->locations->dsos->context);
	vec__for_each(item, &order)
		item->key = dso__link_address(dso, item->key);
	radix__sort(&order);
	vec__for_each(item, &order) {
		struct location *location = get(batch->locations, item->index);
		const struct symbol *symbol = symbol_table__walk(&dso->symbols, &walk, item->key);

		location->resolved = true;
		if (!symbol || location->name)
			continue;
		location->name = last && last->symbol == symbol ?
					 last->name :
					 make_display_name(batch->locations, &batch->arenas[index],
							   dso, symbol->name);
		location->symbol = symbol;
		location->offset = item->key - symbol->start;
		last = location;
	}
}

static int compare_sizes(const void *a, const void *b, void *unresolved)
{
	const radix_item_vec *by_dso = unresolved;

	return compare(by_dso[(*(struct dso *const *)b)->index].len,
		       by_dso[(*(struct dso *const *)a)->index].len);
}

void locations__resolve_all(struct locations *locations)
{
	AUTO_FREE radix_item_vec *unresolved = xcalloc(locations->dsos->count, sizeof(*unresolved));
	struct batch batch = { locations, .unresolved = unresolved };

	for (u32 id = 0; id < locations->count; id++) {
		const struct location *location = get(locations, id);

		if (!location->resolved)
			vec__push(&unresolved[location->dso->index], { location->address, id });
	}
	dsos__for_each(dso, locations->dsos)
		if (unresolved[dso->index].len)
			vec__push(&batch.dsos, dso);
	if (!batch.dsos.len)
		return;
	qsort_r(batch.dsos.items, batch.dsos.len, sizeof(struct dso *), compare_sizes, unresolved);
	batch.arenas = xcalloc(batch.dsos.len, sizeof(*batch.arenas));
	pool__for_each(batch.dsos.len,
		       dso_context__limit_threads(&locations->dsos->context, MAX_THREADS),
		       resolve_dso, &batch);
	for (size_t i = 0; i < batch.dsos.len; i++)
		arena__adopt(&locations->arena, &batch.arenas[i]);
	free(batch.arenas);
	vec__free(&batch.dsos);
}
