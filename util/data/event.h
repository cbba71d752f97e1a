/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events of a recording, and which of them a record belongs to. The list owns its events. */
#pragma once

#include "base/cursor.h"
#include "base/hashmap.h"
#include "base/vec.h"
#include "data/format.h"

struct event {
	struct perf_event_attr attr;
	char *name;
	u64_vec ids;
	u32 index;
	u32 leader; /* the index of its group's leader; its own if it is in no group */
	char *group_name;
	/*
	 * Byte offsets of PERF_SAMPLE_TIME: from a sample's start, and back from the end of another
	 * record's sample_id trailer.
	 */
	int time_offset, time_tail;
	u64 samples, lost_samples;
};

struct event_list {
	VEC(struct event *) all;
	struct hashmap by_id;
	/* The same for the sample id, whose offsets must be equal for all events. */
	int id_offset, id_tail;
};

/* A parsed perf_event_header and the body after it. The bytes are borrowed. */
struct record {
	u32 type;
	u16 misc;
	struct cursor body;
	u64 time;	     /* 0 if it has none */
	u64 id;		     /* of the counter; 0 if it has none, or there is only one event */
	struct event *event; /* NULL for a tool_record_type, or an unknown id */
};

static inline bool cpumode__is_guest(unsigned int cpumode)
{
	return cpumode == PERF_RECORD_MISC_GUEST_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_USER;
}

struct event *event_list__add(struct event_list *events, const struct perf_event_attr *attr);
/* Recomputes the offsets of the time and the id, after a sample_type has changed. */
void event_list__locate_fields(struct event_list *events);
void event_list__add_id(struct event_list *events, struct event *event, u64 id);
void event_list__free(struct event_list *events);
void event__set_name(struct event *event, const char *name);

static inline bool event__is_dummy(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}

/* Whether the event's counts are nanoseconds. */
static inline bool event__is_clock(const struct event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
		event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
}

/* False for an event that is only counted. */
static inline bool event__is_sampled(const struct event *event)
{
	return event->attr.sample_type;
}

static inline bool event__has(const struct event *event, u64 sample_field)
{
	return event->attr.sample_type & sample_field;
}

static inline bool event__is_unwound(const struct event *event)
{
	return event__has(event, PERF_SAMPLE_REGS_USER) &&
	       event__has(event, PERF_SAMPLE_STACK_USER);
}

static inline u64 record__word(const struct record *record, int offset, int tail)
{
	struct cursor body = record->body;

	if (record->type == PERF_RECORD_SAMPLE ? offset < 0 : !tail)
		return 0;
	cursor__bytes(&body, record->type == PERF_RECORD_SAMPLE ? (u64)offset : body.left - tail);
	return cursor__u64(&body);
}

/* Steps over the next record. Returns false, and leaves @stream alone, if it is truncated. */
static inline bool record__read(struct cursor *stream, const struct event_list *events,
				struct record *record)
{
	struct cursor rest = *stream;

	record->type = cursor__u32(&rest);
	record->misc = cursor__u16(&rest);
	record->body = cursor__take(&rest, cursor__u16(&rest) - sizeof(struct perf_event_header));
	if (unlikely(rest.overrun))
		return false;
	*stream = rest;
	record->time = record->id = 0;
	record->event = NULL;
	if (unlikely(record->type >= RECORD_ATTR || !events->all.len))
		return true;

	if (events->all.len > 1)
		record->id = record__word(record, events->id_offset, events->id_tail);
	/* Synthesized records have no id. */
	record->event = record->id ? hashmap__get_pointer(&events->by_id, record->id) :
				     events->all.items[0];
	if (record->event)
		record->time =
			record__word(record, record->event->time_offset, record->event->time_tail);
	return true;
}
