// SPDX-License-Identifier: GPL-2.0-or-later
#include "off-cpu/ring-gaps.h"

#include "base/clock.h"
#include "data/sample.h"

static struct ring_account *account_of(struct ring_gaps *gaps, size_t cpu)
{
	if (gaps->by_cpu.len <= cpu)
		vec__resize(&gaps->by_cpu, cpu + 1);
	return &gaps->by_cpu.items[cpu];
}

static u32 cpu_of(const struct record *record)
{
	struct cursor body = record->body;
	struct sample trailer;

	if (record->type != PERF_RECORD_SAMPLE) {
		sample__decode_trailer(record, &trailer);
		return trailer.cpu;
	}
	cursor__bytes(&body, record->event->layout.cpu);
	return cursor__u32(&body);
}

static void add_record(struct ring_gaps *gaps, const struct record *record)
{
	struct ring_account *ring = account_of(gaps, cpu_of(record));
	struct losses losses = {};

	ring->bytes += sizeof(struct perf_event_header) + record->body.left;
	/* The dump has been trimmed since. */
	if (record->type == PERF_RECORD_SAMPLE && event__is_unwound(record->event))
		ring->bytes += record->event->attr.sample_stack_user;
	if (record->type == PERF_RECORD_LOST) {
		losses__add(&losses, record);
		ring->reported += losses.in_rings;
		if (ring->reported > ring->counted)
			vec__push(&gaps->found, { ring->last_time, record->time });
	}
	ring->last_time = record->time;
}

/* A loss is reported only with the next record of its CPU, which may be long in coming. */
static void ask_counters(struct ring_gaps *gaps, const struct source *source, int cpu,
			 u64 clock_offset)
{
	struct ring_account *ring = account_of(gaps, cpu);
	u64 lost = 0, id;

	vec__for_each(counter, &source->counters.all)
		if (counter->cpu == cpu)
			lost += counter__lost(counter, &id);
	if (lost > max(ring->reported, ring->counted))
		vec__push(&gaps->found, { ring->last_time, clock__now() - clock_offset });
	ring->counted = lost;
}

static int compare_gaps(const void *a, const void *b)
{
	return compare(((const struct ring_gap *)b)->start, ((const struct ring_gap *)a)->start);
}

void ring_gaps__scan(struct ring_gaps *gaps, const struct source *source, u64 clock_offset)
{
	struct cursor stream = cursor__of(source->batch.data, source->batch.len);
	struct record record;

	while (record__read(&stream, &source->selection->events, &record))
		if (record.time)
			add_record(gaps, &record);
	vec__for_each(ring, &source->rings.set.all) {
		struct ring_account *account = account_of(gaps, ring->cpu);

		if (account->earlier_bytes + account->bytes + UINT16_MAX >= ring->ring.size)
			ask_counters(gaps, source, ring->cpu, clock_offset);
		account->earlier_bytes = account->bytes;
		account->bytes = 0;
	}
	vec__sort(&gaps->found, compare_gaps);
}

void ring_gaps__free(struct ring_gaps *gaps)
{
	vec__free(&gaps->by_cpu);
	vec__free(&gaps->found);
}
