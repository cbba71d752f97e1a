// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/map.h"

#define MIN_ADDRESS_BITS 36 /* of any arm64 kernel */

static struct map *map_of(const struct rb_node *node)
{
	return node ? container_of(node, struct map, node) : NULL;
}

static int compare_start(const void *key, const struct rb_node *node)
{
	return compare(*(const u64 *)key, container_of(node, struct map, node)->start);
}

static void insert(struct address_space *space, const struct map *map)
{
	struct map *copy = xmalloc(sizeof(*copy));

	*copy = *map;
	rb__insert(&space->maps, &copy->node, &copy->start, compare_start);
}

static void add_to_history(struct address_space *space, struct map_history *history)
{
	if (!space->is_in_history)
		vec__push(&history->spaces, space);
	space->is_in_history = true;
	history->size++;
}

void map_history__clear(struct map_history *history)
{
	vec__for_each(space, &history->spaces) {
		vec__free(&(*space)->replaced);
		(*space)->is_in_history = false;
		if ((*space)->is_released) {
			address_space__clear(*space);
			free(*space);
		}
	}
	vec__free(&history->spaces);
	history->size = history->most_replaced = 0;
}

struct address_space *address_space__new(struct map_history *history)
{
	struct address_space *space = xcalloc(1, sizeof(*space));

	address_space__renew_version(space, history);
	return space;
}

void address_space__release(struct address_space *space, struct map_history *history)
{
	if (!space || --space->users)
		return;
	space->is_released = true;
	add_to_history(space, history);
}

void address_space__renew_version(struct address_space *space, struct map_history *history)
{
	space->version = (u32)++history->generation;
}

void address_space__unmap(struct address_space *space, struct map_history *history, u64 start,
			  u64 end)
{
	u64 last = end - 1;

	for (struct map *old; start < end &&
			      (old = map_of(rb__floor(&space->maps, &last, compare_start))) &&
			      old->end > start;) {
		struct map above = *old;

		address_space__renew_version(space, history);
		vec__push(&space->replaced, *old)->until = history->generation;
		history->most_replaced = max(history->most_replaced, space->replaced.len);
		add_to_history(space, history);
		above.start = end;
		above.offset += end - old->start;
		if (old->start < start) {
			old->end = start;
		} else {
			rb__erase(&space->maps, &old->node);
			free(old);
		}
		if (above.end > end)
			insert(space, &above);
	}
}

void address_space__map(struct address_space *space, struct map_history *history, struct map map)
{
	if (map.end <= map.start)
		return;
	address_space__unmap(space, history, map.start, map.end);
	map.since = ++history->generation;
	insert(space, &map);
}

size_t address_space__copy(struct address_space *to, struct map_history *history,
			   const struct address_space *from)
{
	size_t count = 0;

	to->program = from->program;
	history->generation++;
	rb__for_each(node, &from->maps) {
		struct map map = *map_of(node);

		map.since = history->generation;
		insert(to, &map);
		count++;
	}
	history->size += count;
	return count;
}

void address_space__clear(struct address_space *space)
{
	for (struct rb_node *node; (node = rb__first(&space->maps));) {
		rb__erase(&space->maps, node);
		free(map_of(node));
	}
	vec__free(&space->replaced);
	space->program = space->jit = NULL;
}

static bool covers(const struct map *map, u64 address, u64 generation)
{
	return address >= map->start && address < map->end && map->since <= generation;
}

const struct map *address_space__find_at(const struct address_space *space, u64 address,
					 u64 generation)
{
	const struct map *map = map_of(rb__floor(&space->maps, &address, compare_start));

	if (map && covers(map, address, generation))
		return map;
	for (size_t i = space->replaced.len; i-- && space->replaced.items[i].until > generation;)
		if (covers(&space->replaced.items[i], address, generation))
			return &space->replaced.items[i];
	return NULL;
}

u64 address_space__signature_mask(const struct address_space *space)
{
	const struct map *last =
		space ? map_of(rb__floor(&space->maps, &(u64){ UINT64_MAX }, compare_start)) : NULL;
	u64 used = (last ? last->end - 1 : 0) | ((1ULL << MIN_ADDRESS_BITS) - 1);

	return ~(UINT64_MAX >> __builtin_clzll(used));
}

void kernel_space__map(struct kernel_space *kernel, struct map_history *history, struct map map,
		       bool is_image)
{
	if (is_image)
		address_space__unmap(&kernel->image, history, 0, UINT64_MAX);
	address_space__map(is_image ? &kernel->image : &kernel->modules, history, map);
	address_space__renew_version(&kernel->modules, history);
}

const struct map *kernel_space__find_at(const struct kernel_space *kernel, u64 address,
					u64 generation)
{
	return address_space__find_at(&kernel->modules, address, generation) ?:
		       address_space__find_at(&kernel->image, address, generation);
}

void kernel_space__clear(struct kernel_space *kernel)
{
	address_space__clear(&kernel->image);
	address_space__clear(&kernel->modules);
}
