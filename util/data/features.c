// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/features.h"

#include "data/attr.h"

#define ANONYMOUS_GROUP "{anon_group}"

const char *feature__read_string(struct cursor *contents)
{
	struct cursor field = cursor__take(contents, cursor__u32(contents));

	return cursor__string(&field);
}

void feature__add_padded_string(struct buf *contents, const char *text, size_t alignment)
{
	size_t length = strlen(text), size = ALIGN_UP(length + 1, alignment);

	buf__u32(contents, size);
	buf__add(contents, text, length);
	buf__fill(contents, 0, size - length);
}

void feature__add_string(struct buf *contents, const char *text)
{
	feature__add_padded_string(contents, text, sizeof(u64));
}

void feature__read_event_descriptions(struct cursor contents, struct event_list *events)
{
	u32 count = cursor__u32(&contents), attr_size = cursor__u32(&contents);

	for (u32 i = 0; i < count; i++) {
		cursor__bytes(&contents, attr_size);

		u32 id_count = cursor__u32(&contents);
		const char *name = feature__read_string(&contents);
		struct cursor ids = cursor__take_array(&contents, id_count, 8);

		if (contents.overrun)
			return;

		struct event *event = hashmap__get_pointer(&events->by_id, cursor__u64(&ids));

		if (!event && i < events->all.len)
			event = events->all.items[i];
		if (event && name && *name)
			event__set_name(event, name);
	}
}

void feature__read_groups(struct cursor contents, struct event_list *events)
{
	u64 end = 0;

	for (u32 count = cursor__u32(&contents); count; count--) {
		const char *name = feature__read_string(&contents);
		u64 leader = cursor__u32(&contents), members = cursor__u32(&contents);

		if (contents.overrun || !members || leader < end ||
		    leader + members > events->all.len)
			return;
		end = leader + members;
		for (u64 i = leader; i < end; i++)
			events->all.items[i]->leader = leader;
		if (name && strcmp(name, ANONYMOUS_GROUP) != 0 &&
		    !events->all.items[leader]->group_name)
			events->all.items[leader]->group_name = xstrdup(name);
	}
}

u32 event_list__attr_size(const struct event_list *events)
{
	u32 size = 0;

	vec__for_each(event, &events->all) {
		u32 needed = attr__smallest_size(&(*event)->attr);

		size = max(size, needed);
	}
	return size;
}

void event__add_attr(const struct event *event, u32 size, struct buf *out)
{
	struct perf_event_attr attr = event->attr;

	attr.size = size;
	buf__add(out, &attr, size);
}

void feature__add_event_descriptions(struct buf *contents, const struct event_list *events)
{
	u32 attr_size = event_list__attr_size(events);

	buf__u32(contents, events->all.len);
	buf__u32(contents, attr_size);
	vec__for_each(event, &events->all) {
		event__add_attr(*event, attr_size, contents);
		buf__u32(contents, (*event)->ids.len);
		feature__add_string(contents, (*event)->name);
		buf__add(contents, (*event)->ids.items, (*event)->ids.len * sizeof(u64));
	}
}

void feature__add_groups(struct buf *contents, const struct event_list *events)
{
	AUTO_BUF struct buf groups = {};
	u32 count = 0;

	for (size_t first = 0, end; first < events->all.len; first = end) {
		for (end = first + 1;
		     end < events->all.len && events->all.items[end]->leader == first;)
			end++;
		if (end - first == 1)
			continue;
		feature__add_string(&groups,
				    events->all.items[first]->group_name ?: ANONYMOUS_GROUP);
		buf__u32(&groups, first);
		buf__u32(&groups, end - first);
		count++;
	}
	if (count)
		buf__u32(contents, count);
	buf__add(contents, groups.data, groups.len);
}

bool feature__read_clock_data(struct cursor contents, struct clock_data *clock)
{
	cursor__bytes(&contents, 2 * sizeof(u32)); /* a version, and which clock it is */
	clock->wall_time = cursor__u64(&contents);
	clock->time = cursor__u64(&contents);
	return !contents.overrun;
}
