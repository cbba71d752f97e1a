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

struct found_gap {
	struct gap_span span;
	struct cpu_losses *cpu;
};

/* The state of one pass. */
struct gap_search {
	struct gaps *gaps;
	VEC(struct found_gap) found;
	VEC(struct record) counts; /* LOST_SAMPLES */
	struct losses losses;
	/* A run is mostly of one CPU. */
	s32 last_cpu;
	struct cpu_losses *last;
};

static void note_sample(struct gap_search *search, const struct record *record)
{
	u8 offset = record->event->layout.cpu;
	struct cursor field = cursor__slice(record->body, offset, sizeof(u32));
	s32 cpu = offset == NOT_SAMPLED ? ANY_CPU : (s32)cursor__u32(&field);

	if (!search->last || cpu != search->last_cpu) {
		search->last = losses_of(search->gaps, cpu);
		search->last_cpu = cpu;
	}
	search->last->last_time = max(search->last->last_time, record->time);
	if (!hashmap__get(&search->gaps->cpu_by_id, record->id))
		hashmap__set(&search->gaps->cpu_by_id, record->id, (u32)cpu + 1ULL);
}

static void note_other(struct gap_search *search, const struct record *record)
{
	struct sample trailer;

	losses__add(&search->losses, record);
	if (record->type == PERF_RECORD_LOST_SAMPLES)
		vec__push(&search->counts, *record);
	if (record->type != PERF_RECORD_LOST)
		return;
	sample__decode_trailer(record, &trailer);

	struct cpu_losses *cpu = losses_of(search->gaps, trailer.cpu);

	losses__add(&cpu->losses, record);
	vec__push(&search->found,
		  { { min(cpu->last_time, record->time), record->time ?: UINT64_MAX }, cpu });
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

static int compare_ends(const void *a, const void *b)
{
	return compare(((const struct found_gap *)a)->span.end,
		       ((const struct found_gap *)b)->span.end);
}

static void note_record(struct gap_search *search, const struct record *record)
{
	if (record->type != PERF_RECORD_SAMPLE)
		note_other(search, record);
	else if (record->event)
		note_sample(search, record);
}

static void finish_search(struct gap_search *search)
{
	struct gaps *gaps = search->gaps;

	vec__sort(&search->found, compare_ends);
	vec__for_each(gap, &search->found)
		add_gap(gaps, gap->cpu, gap->span.start, gap->span.end);
	gaps->lost += search->losses.in_rings;
	if (search->losses.by_counters > gaps->lost) {
		gaps->lost = search->losses.by_counters;
		find_final_gaps(gaps, search->counts.items, search->counts.len);
	}
	vec__free(&search->found);
	vec__free(&search->counts);
}

/* The file has each CPU's records in order, so they need no merging. */
void gaps__find(struct gaps *gaps, struct recording *recording)
{
	struct gap_search search = { .gaps = gaps };
	struct record record;

	vec__for_each(run, &recording->order.runs) {
		for (struct cursor rest = run->rest;
		     record__read(&rest, &recording->events, &record);) {
			recording__advance(recording, &record);
			note_record(&search, &record);
		}
	}
	finish_search(&search);
}

void gaps__find_in_batch(struct gaps *gaps, const struct event_list *events, struct cursor batch)
{
	struct gap_search search = { .gaps = gaps };
	struct record record;

	while (record__read(&batch, events, &record))
		note_record(&search, &record);
	finish_search(&search);
}

static bool has_gap(const gap_vec *list, u64 start, u64 end)
{
	size_t low = partition_point(i, list->len, list->items[i].end <= start);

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
