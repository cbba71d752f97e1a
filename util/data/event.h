/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events of a recording, and which of them a record belongs to. The list owns its events. */
#pragma once

#include "base/cursor.h"
#include "base/hashmap.h"
#include "base/vec.h"
#include "data/format.h"

#define NOT_SAMPLED UINT8_MAX

/* The byte offsets of the fields that start each sample, or NOT_SAMPLED; and their size. */
struct sample_layout {
	u8 ip, task, address, cpu, period, size;
};

struct event {
	struct perf_event_attr attr;
	char *name;
	u64_vec ids;
	u32 index;
	u32 merged_index; /* among the events of all the recordings that are counted together */
	u32 leader;	  /* the index of its group's leader; its own if it is in no group */
	char *group_name;
	/*
	 * Byte offsets of PERF_SAMPLE_TIME: from a sample's start, and back from the end of another
	 * record's sample_id trailer.
	 */
	int time_offset, time_tail;
	struct sample_layout layout;
	u64 samples, lost_samples;
};

struct event_list {
	VEC(struct event *) all;
	struct hashmap by_id;
	/* Most of the same, by the low bits: the ids of a recording are nearly consecutive. */
	struct hashmap_entry by_low_bits[256];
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
/* With the attr and the ids of an event of another list. */
struct event *event_list__add_copy(struct event_list *events, const struct event *event);
/* Recomputes the offsets of the time and the id, after a sample_type has changed. */
void event_list__locate_fields(struct event_list *events);
void event_list__add_id(struct event_list *events, struct event *event, u64 id);
void event_list__free(struct event_list *events);
void event__set_name(struct event *event, const char *name);
/* Gives a new event the name of @event and that of its group. */
void event__copy_names(struct event *copy, const struct event *event);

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

static inline struct event *event_list__find(const struct event_list *events, u64 id)
{
	const struct hashmap_entry *entry =
		&events->by_low_bits[id % ARRAY_SIZE(events->by_low_bits)];

	return unlikely(entry->key != id) ? hashmap__get_pointer(&events->by_id, id) :
					    entry->pointer;
}

/* A negative @offset, or a @tail of 0, gives 0. */
static inline u64 record__word(u32 type, const struct cursor *body, int offset, int tail)
{
	return cursor__u64_at(body, unlikely(type != PERF_RECORD_SAMPLE) ? body->left - tail :
									   (u64)offset);
}

/* For a pass over the headers of large samples, which are most likely all as large as @record. */
static inline void record__prefetch_ahead(const struct record *record, const struct cursor *rest)
{
	size_t size = record->body.left + sizeof(struct perf_event_header);

	for (size_t ahead = size; unlikely(size > 1024) && ahead <= 4 * size && ahead < rest->left;
	     ahead += size)
		prefetch(rest->next + ahead);
}

/* Steps over the next record. Returns false, and leaves @stream alone, if it is truncated. */
static ALWAYS_INLINE bool record__read(struct cursor *stream, const struct event_list *events,
				       struct record *record)
{
	const size_t header_size = sizeof(struct perf_event_header);
	struct cursor header = { stream->next, header_size, .swap = stream->swap };

	if (unlikely(stream->left < header_size || stream->overrun))
		return false;

	u32 type = record->type = cursor__u32(&header);
	size_t size = (record->misc = cursor__u16(&header), cursor__u16(&header));

	if (unlikely(size < header_size || size > stream->left))
		return false;

	struct cursor *body = &record->body;

	/* Member by member: a copy of the whole would wait for the stores that made it. */
	body->next = header.next;
	body->left = size - header_size;
	body->overrun = false;
	body->swap = header.swap;
	cursor__bytes(stream, size);
	cursor__prefetch(stream);
	record->time = record->id = 0;
	record->event = NULL;
	if (unlikely(type >= RECORD_ATTR || !events->all.len))
		return true;

	u64 id = events->all.len > 1 ?
			 record__word(type, body, events->id_offset, events->id_tail) :
			 0;
	/* Synthesized records have no id. */
	struct event *event = id ? event_list__find(events, id) : events->all.items[0];

	record->id = id;
	record->event = event;
	if (event)
		record->time = record__word(type, body, event->time_offset, event->time_tail);
	return true;
}
