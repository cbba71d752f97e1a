// SPDX-License-Identifier: GPL-2.0-or-later
#include "series/events.h"

#include "base/text.h"
#include "data/thread-state.h"

/* A recording may have two events of one name. The second goes with the second of the others. */
static void make_key(struct intern_table *earlier, const struct event *event, struct buf *key)
{
	u32 id;

	key->len = 0;
	buf__putc(key, (char)(event__counts_time(event) | event__has_states(event) << 1 |
			      event__is_dummy(event) << 2));
	buf__add(key, event->name, strlen(event->name) + 1);

	size_t length = key->len;

	for (u32 repeats = 1; !intern__insert(earlier, key->data, key->len, &id); repeats++) {
		key->len = length;
		buf__u32(key, repeats);
	}
}

static void add_event(struct merged_events *merged, struct event_list *list,
		      const struct event *event, const struct event *leader)
{
	struct event *copy = event_list__add(list, &event->attr);

	event__copy_names(copy, event);
	copy->leader = leader->merged_index;
	vec__push(&merged->all, {});
}

static void widen(struct perf_event_attr *attr, const struct perf_event_attr *other)
{
	attr->sample_type |= other->sample_type;
	attr->branch_sample_type |= other->branch_sample_type;
	attr->exclude_kernel &= other->exclude_kernel;
	attr->namespaces |= other->namespaces;
}

static bool has_field(const struct merged_event *event, const char *name)
{
	vec__for_each(field, &event->fields)
		if (streq(*field, name))
			return true;
	return false;
}

static void add_fields(struct merged_event *event, const struct tracepoint *tracepoint,
		       struct arena *arena)
{
	AUTO_VEC string_vec names = {};

	if (!tracepoint)
		return;
	event->has_format = true;
	tracepoint__field_names(tracepoint, &names);
	vec__for_each(name, &names)
		if (!has_field(event, *name))
			vec__push(&event->fields, arena__strdup(arena, *name));
}

static void add_recording(struct merged_events *merged, struct merged_event *event)
{
	u32 set[] = { event->recordings, merged->recording_count };

	event->recordings = intern__add(&merged->recording_sets, set, sizeof(set)) + 1;
}

void merged_events__add(struct merged_events *merged, struct event_list *list,
			struct recording *recording)
{
	AUTO_INTERN struct intern_table earlier = {};
	AUTO_BUF struct buf key = {};

	vec__for_each(it, &recording->events.all) {
		struct event *event = *it;

		make_key(&earlier, event, &key);
		if (intern__insert(&merged->keys, key.data, key.len, &event->merged_index))
			add_event(merged, list, event,
				  recording->events.all.items[min(event->leader, event->index)]);
		widen(&list->all.items[event->merged_index]->attr, &event->attr);
		add_fields(&merged->all.items[event->merged_index],
			   recording__tracepoint(recording, event), &merged->arena);
		add_recording(merged, &merged->all.items[event->merged_index]);
	}
	merged->recording_count++;
}

struct error *merged_events__find(const struct merged_events *merged, struct recording *recording)
{
	AUTO_INTERN struct intern_table earlier = {};
	AUTO_BUF struct buf key = {};

	vec__for_each(event, &recording->events.all) {
		make_key(&earlier, *event, &key);
		if (!intern__find(&merged->keys, key.data, key.len, &(*event)->merged_index))
			return error__new("%s did not have the event %s when it was first opened",
					  recording->path, (*event)->name);
	}
	return NULL;
}

void merged_events__free(struct merged_events *merged)
{
	vec__for_each(event, &merged->all)
		vec__free(&event->fields);
	vec__free(&merged->all);
	intern__free(&merged->keys);
	intern__free(&merged->recording_sets);
	arena__free(&merged->arena);
}
