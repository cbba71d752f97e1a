// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/gaps.h"

#include "data/losses.h"
#include "data/sample.h"

struct cpu_losses {
	gap_vec gaps;
	struct losses losses;
	u64 last_time; /* of its records so far */
};

static struct cpu_losses *losses_of(struct gaps *gaps, s32 cpu)
{
	if (!hashmap__get(&gaps->by_cpu, (u32)cpu))
		hashmap__set_pointer(&gaps->by_cpu, (u32)cpu,
				     xcalloc(1, sizeof(struct cpu_losses)));
	return hashmap__get_pointer(&gaps->by_cpu, (u32)cpu);
}

/* A gap ends no earlier than those that were added before it. */
static void append(gap_vec *list, struct gap_span gap)
{
	for (; list->len && vec__last(list)->end > gap.start; list->len--)
		gap = (struct gap_span){ min(gap.start, vec__last(list)->start),
					 max(gap.end, vec__last(list)->end) };
	vec__push(list, gap);
}

static void add_gap(struct gaps *gaps, struct cpu_losses *cpu, u64 start, u64 end)
{
	append(&cpu->gaps, (struct gap_span){ start, end });
	append(&gaps->all, (struct gap_span){ start, end });
}

void gaps__add_unreported(struct gaps *gaps, s32 cpu, u64 end)
{
	struct cpu_losses *losses = losses_of(gaps, cpu);

	add_gap(gaps, losses, losses->last_time, end);
}

/* The earliest time at which a CPU fell silent. */
static u64 first_silence(const struct gaps *gaps)
{
	u64 first = UINT64_MAX;

	hashmap__for_each(entry, &gaps->by_cpu) {
		const struct cpu_losses *cpu = entry->pointer;

		first = min(first, cpu->last_time ?: UINT64_MAX);
	}
	return first == UINT64_MAX ? 0 : first;
}

static void note_record(struct gaps *gaps, const struct record *record)
{
	struct sample sample = { .cpu = ANY_CPU };

	if (record->type == PERF_RECORD_SAMPLE)
		sample__decode(record, &sample);
	else
		sample__decode_trailer(record, &sample);

	struct cpu_losses *cpu = losses_of(gaps, sample.cpu);

	if (record->type == PERF_RECORD_LOST) {
		losses__add(&cpu->losses, record);
		add_gap(gaps, cpu, cpu->last_time, record->time);
	}
	if (record->type == PERF_RECORD_SAMPLE) {
		cpu->last_time = record->time;
		hashmap__set(&gaps->cpu_by_id, record->id, (u32)sample.cpu + 1ULL);
	}
}

/*
 * A ring buffer that is still full at the end writes no LOST record. The recorder's LOST_SAMPLES
 * then count more, and the id of each tells the CPU.
 */
static void find_final_gaps(struct gaps *gaps, const struct record *counts, size_t count)
{
	for (const struct record *record = counts; record < counts + count; record++) {
		s32 cpu = (s32)(hashmap__get(&gaps->cpu_by_id, record->id) - 1);

		losses__add(&losses_of(gaps, record->id ? cpu : ANY_CPU)->losses, record);
	}
	hashmap__for_each(entry, &gaps->by_cpu) {
		struct cpu_losses *cpu = entry->pointer;

		if (cpu->losses.by_counters > cpu->losses.in_rings)
			add_gap(gaps, cpu, cpu->last_time ?: first_silence(gaps), UINT64_MAX);
	}
}

void gaps__find(struct gaps *gaps, struct recording *recording)
{
	AUTO_MERGE struct merge merge = {};
	AUTO_VEC VEC(struct record) counts = {};
	struct losses losses = {};
	struct record record;

	for (merge__start(&merge, &recording->order, &recording->events);
	     merge__next(&merge, &record);) {
		recording__advance(recording, &record);
		losses__add(&losses, &record);
		if (record.type == PERF_RECORD_LOST_SAMPLES)
			vec__push(&counts, record);
		else if (record.event && record.time)
			note_record(gaps, &record);
	}
	gaps->lost += losses.in_rings;
	if (losses.by_counters > gaps->lost) {
		gaps->lost = losses.by_counters;
		find_final_gaps(gaps, counts.items, counts.len);
	}
}

static bool has_gap(const gap_vec *list, u64 start, u64 end)
{
	size_t low = 0, high = list->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list->items[middle].end > start)
			high = middle;
		else
			low = middle + 1;
	}
	return low < list->len && list->items[low].start < end;
}

bool gaps__search(const struct gaps *gaps, s32 cpu, u64 start, u64 end)
{
	const struct cpu_losses *own = hashmap__get_pointer(&gaps->by_cpu, (u32)cpu);
	const struct cpu_losses *unknown = hashmap__get_pointer(&gaps->by_cpu, (u32)ANY_CPU);

	if (cpu == ANY_CPU)
		return has_gap(&gaps->all, start, end);
	return (own && has_gap(&own->gaps, start, end)) ||
	       (unknown && has_gap(&unknown->gaps, start, end));
}

void gaps__free(struct gaps *gaps)
{
	hashmap__for_each(entry, &gaps->by_cpu) {
		vec__free(&((struct cpu_losses *)entry->pointer)->gaps);
		free(entry->pointer);
	}
	hashmap__free(&gaps->by_cpu);
	hashmap__free(&gaps->cpu_by_id);
	vec__free(&gaps->all);
}
