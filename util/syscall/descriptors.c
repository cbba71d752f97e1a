// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/descriptors.h"

#include "base/vec.h"

struct file_name *file_name__new(char *text)
{
	struct file_name *name = xmalloc(sizeof(*name));

	*name = (struct file_name){ 1, text };
	return name;
}

struct file_name *file_name__get(struct file_name *name)
{
	if (name)
		name->references++;
	return name;
}

void file_name__put(struct file_name *name)
{
	if (!name || --name->references)
		return;
	free(name->text);
	free(name);
}

struct descriptor_table *descriptor_table__new(void)
{
	return descriptor_table__get(xcalloc(1, sizeof(struct descriptor_table)));
}

struct descriptor_table *descriptor_table__get(struct descriptor_table *table)
{
	table->references++;
	return table;
}

void descriptor_table__put(struct descriptor_table *table)
{
	if (--table->references)
		return;
	descriptor_table__forget(table, 0, UINT32_MAX);
	hashmap__free(&table->by_number);
	free(table);
}

struct descriptor_table *descriptor_table__copy(const struct descriptor_table *table, u64 time)
{
	struct descriptor_table *copy = descriptor_table__new();

	copy->is_unnamed = table->is_unnamed;
	hashmap__for_each(entry, &table->by_number) {
		const struct descriptor *descriptor = entry->pointer;

		if (descriptor->since > time)
			continue;
		file_name__get(descriptor->name);
		descriptor_table__set(copy, entry->key, *descriptor);
	}
	return copy;
}

struct descriptor *descriptor_table__find(const struct descriptor_table *table, u32 number,
					  u64 time)
{
	struct descriptor *descriptor = hashmap__get_pointer(&table->by_number, number);

	return descriptor && descriptor->since <= time ? descriptor : NULL;
}

static void forget_one(struct descriptor_table *table, u32 number)
{
	struct descriptor *descriptor = hashmap__get_pointer(&table->by_number, number);

	if (!descriptor)
		return;
	hashmap__remove(&table->by_number, number);
	file_name__put(descriptor->name);
	free(descriptor);
}

void descriptor_table__set(struct descriptor_table *table, u32 number, struct descriptor descriptor)
{
	forget_one(table, number);
	if (descriptor.name && !table->is_unnamed)
		hashmap__set_pointer(
			&table->by_number, number,
			memcpy(xmalloc(sizeof(descriptor)), &descriptor, sizeof(descriptor)));
	else
		file_name__put(descriptor.name);
}

/* Appends the numbers in a range that have a name. */
static void list_range(const struct descriptor_table *table, u32 first, u32 last, u32_vec *numbers)
{
	if (first == last) {
		if (hashmap__get(&table->by_number, first))
			vec__push(numbers, first);
		return;
	}
	hashmap__for_each(entry, &table->by_number)
		if (entry->key >= first && entry->key <= last)
			vec__push(numbers, entry->key);
}

void descriptor_table__forget(struct descriptor_table *table, u32 first, u32 last)
{
	AUTO_VEC u32_vec numbers = {};

	list_range(table, first, last, &numbers);
	vec__for_each(number, &numbers)
		forget_one(table, *number);
}

void descriptor_table__mark_close_on_exec(struct descriptor_table *table, u32 first, u32 last,
					  bool closes)
{
	AUTO_VEC u32_vec numbers = {};

	list_range(table, first, last, &numbers);
	vec__for_each(number, &numbers)
		descriptor_table__find(table, *number, UINT64_MAX)->closes_on_exec = closes;
}

void descriptor_table__exec(struct descriptor_table *table)
{
	AUTO_VEC u32_vec numbers = {};

	list_range(table, 0, UINT32_MAX, &numbers);
	vec__for_each(number, &numbers)
		if (descriptor_table__find(table, *number, UINT64_MAX)->closes_on_exec)
			forget_one(table, *number);
	table->is_unnamed = false;
}

void descriptor_table__stop_naming(struct descriptor_table *table)
{
	descriptor_table__forget(table, 0, UINT32_MAX);
	table->is_unnamed = true;
}
