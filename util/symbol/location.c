// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbol/location.h"

#include "elf/demangle.h"

void locations__init(struct locations *locations, struct machine *machine)
{
	locations->machine = machine;
	locations->recent = xcalloc(RECENT_LOCATIONS, sizeof(*locations->recent));
}

void locations__free(struct locations *locations)
{
	vec__free(&locations->all);
	free(locations->recent);
	hashmap__free(&locations->names);
	arena__free(&locations->arena);
}

static u32 intern(struct locations *locations, struct dso *dso, u64 address)
{
	u64 number = hashmap__get(&dso->locations, address);

	if (!number) {
		vec__push(&locations->all, { .dso = dso, .address = address });
		number = locations->all.len;
		hashmap__set(&dso->locations, address, number);
	}
	return number - 1;
}

u32 locations__look_up(struct locations *locations, struct thread *thread, unsigned int cpumode,
		       u64 address, struct recent_location *recent)
{
	struct machine *machine = locations->machine;
	const struct map *map = machine__find_map(machine, thread, cpumode, address);

	/* A miss is not remembered: something may be mapped there later. */
	if (!map)
		return intern(locations, machine__unknown_dso(machine, cpumode), address);

	const struct address_space *space =
		dso__in_kernel(map->dso) ? &machine->kernel_space : thread->space;
	u32 id = intern(locations, map->dso, address - map->start + map->offset);

	*recent = (struct recent_location){ address, space->version, id };
	return id;
}

static const char *name_of(struct locations *locations, const struct symbol *symbol)
{
	char *name = hashmap__get_pointer(&locations->names, (uintptr_t)symbol);

	if (name)
		return name;

	AUTO_FREE char *plain =
		locations->keep_mangled ? NULL : demangle(symbol->name, DEMANGLE_NAME);
	AUTO_BUF struct buf text = {};

	buf__text(&text, plain ?: symbol->name);
	name = arena__copy(&locations->arena, text.data, text.len);
	hashmap__set_pointer(&locations->names, (uintptr_t)symbol, name);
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
		location->name = name_of(locations, location->symbol);
		location->offset = address - location->symbol->start;
	}
	return location;
}
