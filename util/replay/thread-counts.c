// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/thread-counts.h"

#include "data/sample.h"

struct error *thread_counts__add(struct thread_counts *counts, const struct recording *recording,
				 const struct record *record)
{
	struct sample read = { record->event, .counts = record->body };
	size_t events = recording->events.all.len;
	struct thread_id thread = { .pid = (s32)cursor__u32(&read.counts) };
	struct cursor rest;
	u64 members = 1, id, value;
	u32 index;

	thread.tid = (s32)cursor__u32(&read.counts);
	if (!read.event || !(read.event->attr.read_format & PERF_FORMAT_ID))
		return NULL;
	if (read.event->attr.read_format & PERF_FORMAT_GROUP)
		members = cursor__u64(&(struct cursor[]){ read.counts }[0]);
	if (intern__insert(&counts->threads, &thread, sizeof(thread), &index))
		vec__resize(&counts->values, counts->values.len + events);
	for (sample__start_counts(&read, &rest); members--;) {
		if (!sample__next_count(&read, &rest, &id, &value))
			return recording__short_record_error(recording, record);

		const struct event *event = event_list__find(&recording->events, id);

		if (event)
			counts->values.items[index * events + event->index] += value;
	}
	return NULL;
}

void thread_counts__free(struct thread_counts *counts)
{
	intern__free(&counts->threads);
	vec__free(&counts->values);
}
