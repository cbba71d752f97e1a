// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/location.h"

#include "base/pool.h"
#include "base/radix.h"
#include "elf/demangle.h"

#define MOST_THREADS 8

void locations__init(struct locations *locations, struct machine *machine)
{
	locations->machine = machine;
	locations->recent = xcalloc(RECENT_LOCATIONS, sizeof(*locations->recent));
}

void locations__free(struct locations *locations)
{
	preloader__stop(&locations->loader);
	vec__free(&locations->all);
	vec__free(&locations->sources);
	free(locations->recent);
	hashmap__free(&locations->names);
	arena__free(&locations->arena);
}

u32 locations__in(struct locations *locations, struct dso *dso, u64 address)
{
	u64 number = hashmap__get(&dso->locations, address);

	if (!number) {
		if (!dso->locations.len)
			preloader__add(&locations->loader, dso);
		vec__push(&locations->all, { .dso = dso, .address = address });
		number = locations->all.len;
		hashmap__set(&dso->locations, address, number);
	}
	return number - 1;
}

/* With another clock, the dump is taken to have begun at the moment when it was mapped. */
static bool find_in_dump(struct machine *machine, struct dso *dump, u64 *address)
{
	u64 time = machine->now;

	dso__load(dump, &machine->context);
	if (dump->jitdump.has_own_clock)
		time = UINT64_MAX;
	else if (!machine->context.has_monotonic_times && dump->mapped_time)
		time += dump->jitdump.first_time - dump->mapped_time;
	return jitdump__locate(&dump->jitdump, time, address);
}

u32 locations__look_up(struct locations *locations, struct thread *thread, unsigned int cpumode,
		       u64 address, struct recent_location *recent)
{
	struct machine *machine = locations->machine;
	const struct map *map = machine__find_map(machine, thread, cpumode, address);

	/* A miss is not remembered: something may be mapped there later. */
	if (!map)
		return locations__in(locations, machine__unknown_dso(machine, cpumode), address);

	if (unlikely(map->jit)) {
		dso__load(map->jit, &machine->context);
		if (symbol_table__find(&map->jit->symbols, address))
			return locations__in(locations, map->jit, address);
	}

	/* Nor is generated code, whose place other code may take. */
	if (map->dso->dump) {
		bool found = find_in_dump(machine, map->dso->dump, &address);

		return locations__in(locations, found ? map->dso->dump : map->dso, address);
	}

	const struct address_space *space =
		dso__in_kernel(map->dso) ? &machine->kernel_space : thread->space;
	u32 id = locations__in(locations, map->dso, address - map->start + map->offset);

	*recent = (struct recent_location){ address, space->version, id };
	return id;
}

static char *spell(const struct locations *locations, struct arena *arena, const char *stored)
{
	AUTO_FREE char *plain = locations->keep_mangled ? NULL : demangle(stored, DEMANGLE_NAME);
	AUTO_BUF struct buf text = {};

	buf__text(&text, plain ?: stored);
	return arena__copy(arena, text.data, text.len);
}

const char *locations__spell(struct locations *locations, const char *stored)
{
	char *name = hashmap__get_pointer(&locations->names, (uintptr_t)stored);

	if (!name)
		hashmap__set_pointer(&locations->names, (uintptr_t)stored,
				     name = spell(locations, &locations->arena, stored));
	return name;
}

const struct location *locations__resolve(struct locations *locations, u32 id)
{
	struct location *location = &locations->all.items[id];

	if (location->resolved)
		return location;
	location->resolved = true;
	dso__load(location->dso, &locations->machine->context);

	u64 address = dso__link_address(location->dso, location->address);

	location->symbol = symbol_table__find(&location->dso->symbols, address);
	if (location->symbol) {
		location->name = locations__spell(locations, location->symbol->name);
		location->offset = address - location->symbol->start;
	}
	return location;
}

struct batch {
	struct locations *locations;
	VEC(struct dso *) dsos;
	struct arena *arenas; /* for each of them */
};

static void resolve_dso(void *context, size_t index)
{
	const struct batch *batch = context;
	struct dso *dso = batch->dsos.items[index];
	struct location *all = batch->locations->all.items, *last = NULL;
	AUTO_VEC radix_item_vec order = {};
	struct symbol_walk walk = {};

	dso__load(dso, &batch->locations->machine->context);
	vec__reserve(&order, dso->locations.len);
	hashmap__for_each(entry, &dso->locations)
		vec__push(&order, { dso__link_address(dso, entry->key), entry->value - 1 });
	radix__sort(&order);
	vec__for_each(item, &order) {
		struct location *location = &all[item->index];
		const struct symbol *symbol = symbol_table__walk(&dso->symbols, &walk, item->key);

		location->resolved = true;
		if (!symbol || location->name)
			continue;
		location->name =
			last && last->symbol == symbol ?
				last->name :
				spell(batch->locations, &batch->arenas[index], symbol->name);
		location->symbol = symbol;
		location->offset = item->key - symbol->start;
		last = location;
	}
}

static int compare_sizes(const void *a, const void *b)
{
	return compare((*(struct dso *const *)b)->locations.len,
		       (*(struct dso *const *)a)->locations.len);
}

void locations__resolve_all(struct locations *locations)
{
	struct dso_context *context = &locations->machine->context;

	struct batch batch = { .locations = locations };

	rb__for_each(node, &locations->machine->dsos) {
		struct dso *dso = container_of(node, struct dso, node);

		if (dso->locations.len)
			vec__push(&batch.dsos, dso);
	}
	vec__sort(&batch.dsos, compare_sizes);
	batch.arenas = xcalloc(batch.dsos.len, sizeof(*batch.arenas));
	pool__for_each(batch.dsos.len, dso_context__allows_threads(context) ? MOST_THREADS : 1,
		       resolve_dso, &batch);
	for (size_t i = 0; i < batch.dsos.len; i++)
		arena__adopt(&locations->arena, &batch.arenas[i]);
	free(batch.arenas);
	vec__free(&batch.dsos);
}
