// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/event.h"

#define BEFORE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define BEFORE_ID (BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define BEFORE_CPU (BEFORE_ID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)
#define TAIL_FROM_ID \
	(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define TAIL_FROM_TIME (PERF_SAMPLE_TIME | TAIL_FROM_ID)

static int size_of(const struct event *event, u64 fields)
{
	return 8 * __builtin_popcountll(event->attr.sample_type & fields);
}

static u8 offset_of(const struct event *event, u64 field, u64 before)
{
	return event__has(event, field) ? size_of(event, before) : NOT_SAMPLED;
}

static void locate_id(struct event_list *events, const struct event *first)
{
	events->id_offset = -1;
	if (event__has(first, PERF_SAMPLE_IDENTIFIER)) {
		events->id_offset = 0;
		events->id_tail = 8;
	} else if (event__has(first, PERF_SAMPLE_ID)) {
		events->id_offset = size_of(first, BEFORE_ID);
		events->id_tail = size_of(first, TAIL_FROM_ID);
	}
	if (!first->attr.sample_id_all)
		events->id_tail = 0;
}

static void locate_fields(struct event_list *events, struct event *event)
{
	event->layout = (struct sample_layout){
		.ip = offset_of(event, PERF_SAMPLE_IP, PERF_SAMPLE_IDENTIFIER),
		.task = offset_of(event, PERF_SAMPLE_TID, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP),
		.address = offset_of(event, PERF_SAMPLE_ADDR, BEFORE_TIME | PERF_SAMPLE_TIME),
		.cpu = offset_of(event, PERF_SAMPLE_CPU, BEFORE_CPU),
		.period = offset_of(event, PERF_SAMPLE_PERIOD, BEFORE_CPU | PERF_SAMPLE_CPU),
		.size = size_of(event, BEFORE_CPU | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD),
	};
	event->time_offset = -1;
	if (event__has(event, PERF_SAMPLE_TIME)) {
		event->time_offset = size_of(event, BEFORE_TIME);
		event->time_tail = event->attr.sample_id_all ? size_of(event, TAIL_FROM_TIME) : 0;
	}
	if (!event->index)
		locate_id(events, event);
}

void event_list__locate_fields(struct event_list *events)
{
	vec__for_each(event, &events->all)
		locate_fields(events, *event);
}

struct event *event_list__add(struct event_list *events, const struct perf_event_attr *attr)
{
	struct event *event = xcalloc(1, sizeof(*event));

	event->attr = *attr;
	event->index = event->merged_index = event->leader = events->all.len;
	locate_fields(events, event);
	vec__push(&events->all, event);
	return event;
}

void event_list__add_id(struct event_list *events, struct event *event, u64 id)
{
	vec__push(&event->ids, id);
	hashmap__set_pointer(&events->by_id, id, event);
	events->by_low_bits[id % ARRAY_SIZE(events->by_low_bits)] =
		(struct hashmap_entry){ id, .pointer = event };
}

struct event *event_list__add_copy(struct event_list *events, const struct event *event)
{
	struct event *copy = event_list__add(events, &event->attr);

	vec__for_each(id, &event->ids)
		event_list__add_id(events, copy, *id);
	return copy;
}

void event__set_name(struct event *event, const char *name)
{
	AUTO_FREE char *old = event->name;

	event->name = xstrdup(name);
}

void event__copy_names(struct event *copy, const struct event *event)
{
	event__set_name(copy, event->name);
	copy->group_name = event->group_name ? xstrdup(event->group_name) : NULL;
}

void event_list__free(struct event_list *events)
{
	vec__for_each(event, &events->all) {
		free((*event)->name);
		free((*event)->group_name);
		vec__free(&(*event)->ids);
		free(*event);
	}
	vec__free(&events->all);
	hashmap__free(&events->by_id);
	memset(events->by_low_bits, 0, sizeof(events->by_low_bits));
}
