// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sort-keys.h"

#include "base/buf.h"
#include "base/radix.h"
#include "base/text.h"

static struct error *refuse(const char *option, const char *typed, const char *const *names)
{
	AUTO_BUF struct buf choices = {};

	for (const char *const *name = names; *name; name++)
		buf__printf(&choices, "%s%s", name == names ? "" : name[1] ? ", " : " or ", *name);
	return error__usage("%s takes %s, not '%s'", option, buf__string(&choices), typed);
}

struct error *sort_keys__parse(const char *option, const char *list, const char *const *names,
			       int_vec *keys)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	text__split_list(&arena, list, &items);
	vec__for_each(item, &items) {
		int key = 0;

		while (names[key] && !streq(names[key], *item))
			key++;
		if (!names[key])
			return refuse(option, *item, names);
		vec__push(keys, key);
	}
	return items.len ? NULL : refuse(option, list, names);
}

void sort_keys__sort(const int_vec *keys, void *rows, size_t count, size_t size,
		     u64 (*value)(const void *row, int key))
{
	AUTO_VEC radix_item_vec order = {};

	if (!count)
		return;

	AUTO_FREE char *unsorted = memcpy(xreallocarray(NULL, count, size), rows, count * size);

	for (size_t i = 0; i < count; i++)
		vec__push(&order, { .index = i });
	for (size_t key = keys->len; key--;) {
		vec__for_each(item, &order)
			item->key = ~value(unsorted + item->index * size, keys->items[key]);
		radix__sort(&order);
	}
	vec__for_each(item, &order)
		memcpy((char *)rows + (item - order.items) * size, unsorted + item->index * size,
		       size);
}
