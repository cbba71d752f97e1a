// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/map.h"

static struct map *map_of(const struct rb_node *node)
{
	return node ? container_of(node, struct map, node) : NULL;
}

static int compare_start(const void *key, const struct rb_node *node)
{
	return compare(*(const u64 *)key, container_of(node, struct map, node)->start);
}

void address_space__map(struct address_space *space, const struct map *map)
{
	struct map *copy = xmalloc(sizeof(*copy));

	*copy = *map;
	rb__insert(&space->maps, &copy->node, &copy->start, compare_start);
}

bool address_space__unmap(struct address_space *space, u64 start, u64 end)
{
	u64 last = end - 1;
	bool changed = false;

	space->last_found = NULL;
	for (struct map *old;
	     start < end && (old = map_of(rb__floor(&space->maps, &last, compare_start))) &&
	     old->end > start;
	     changed = true) {
		struct map above = *old;

		above.start = end;
		above.offset += end - old->start;
		if (old->start < start) {
			old->end = start;
		} else {
			rb__erase(&space->maps, &old->node);
			free(old);
		}
		if (above.end > end)
			address_space__map(space, &above);
	}
	return changed;
}

size_t address_space__copy(struct address_space *to, const struct address_space *from)
{
	size_t count = 0;

	to->program = from->program;
	rb__for_each(node, &from->maps) {
		address_space__map(to, map_of(node));
		count++;
	}
	return count;
}

const struct map *address_space__find(struct address_space *space, u64 address)
{
	const struct map *map = space->last_found;

	if (map && address - map->start < map->end - map->start)
		return map;
	map = map_of(rb__floor(&space->maps, &address, compare_start));
	if (!map || address >= map->end)
		return NULL;
	return space->last_found = map;
}

void address_space__clear(struct address_space *space)
{
	address_space__unmap(space, 0, UINT64_MAX);
	space->program = space->jit = NULL;
}
