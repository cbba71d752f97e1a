// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nothing marks the start of a record, so the second half begins at a guess. Its results count only
 * if the first half ends exactly there; otherwise the scan goes on as one.
 */
#include "data/parallel-scan.h"

#include "base/pool.h"

#define MIN_SIZE (4 << 20)
/* The longest record, and so the farthest that one can start. */
#define SEARCH_SIZE 65536
#define PLAUSIBLE_CHAIN 8

struct second_half {
	struct recording recording; /* with copies of the events, and borrowed segments */
	struct scan scan;
	struct cursor records;
	u64 offset;
	bool has_failed;
};

static bool starts_with_samples(struct cursor bytes, const struct event_list *events)
{
	struct record record;

	for (int i = 0; i < PLAUSIBLE_CHAIN; i++)
		if (!record__read(&bytes, events, &record) || record.type != PERF_RECORD_SAMPLE ||
		    !record.event)
			return false;
	return true;
}

/* Returns 0 if there is no good guess. */
static size_t guess_middle(struct cursor records, const struct event_list *events)
{
	size_t first = records.left / 16 * 8;

	for (size_t at = first; at < first + SEARCH_SIZE; at += 8)
		if (starts_with_samples(cursor__slice(records, at, records.left - at), events))
			return at;
	return 0;
}

static void scan_second_half(void *context)
{
	struct second_half *half = context;

	half->has_failed = failed(
		scan__records(&half->scan, &half->recording, &half->records, half->offset, false));
}

/* Whether it has only records that add to the first half's, and that cannot change them. */
static bool can_be_added(const struct second_half *half)
{
	const u64 *counts = half->recording.counts;

	return !half->has_failed && !half->records.left && !half->scan.is_compressed &&
	       !counts[0] && !counts[RECORD_EVENT_TYPE] && !counts[RECORD_EVENT_UPDATE] &&
	       !counts[RECORD_TRACING_DATA] && !counts[RECORD_FEATURE];
}

static void add_counts(struct recording *to, const struct recording *from)
{
	for (size_t type = 0; type < RECORD_TYPE_COUNT; type++)
		to->counts[type] += from->counts[type];
	vec__for_each(event, &from->events.all) {
		to->events.all.items[(*event)->index]->samples += (*event)->samples;
		to->events.all.items[(*event)->index]->lost_samples += (*event)->lost_samples;
	}
	to->total_count += from->total_count;
	to->lost_records += from->lost_records;
	to->lost_samples += from->lost_samples;
	to->orphan_samples += from->orphan_samples;
	if (!to->first_time || (from->first_time && from->first_time < to->first_time))
		to->first_time = from->first_time;
	to->last_time = max(to->last_time, from->last_time);
}

static void add_half(struct scan *scan, struct recording *recording, struct second_half *half)
{
	add_counts(recording, &half->recording);
	vec__for_each(run, &half->recording.order.runs) {
		run->serial = recording->order.serials++;
		vec__push(&recording->order.runs, *run);
	}
	order__end_run(&recording->order);
	vec__for_each(build, &half->recording.build_ids)
		vec__push(&recording->build_ids, *build);
	arena__adopt(&recording->arena, &half->recording.arena);
	scan->rounds += half->scan.rounds;
	scan->latest_time = max(scan->latest_time, half->scan.latest_time);
}

static void second_half__free(struct second_half *half)
{
	event_list__free(&half->recording.events);
	vec__free(&half->recording.order.runs);
	vec__free(&half->recording.build_ids);
	arena__free(&half->recording.arena);
	vec__free(&half->scan.compressed);
}

struct error *parallel_scan__records(struct scan *scan, struct recording *recording,
				     struct cursor *records, u64 offset, bool open_ended)
{
	/* A pipe's records describe its events as they go. */
	bool may_split = records->left >= MIN_SIZE && !recording->is_pipe && pool__cpu_count() > 1;
	size_t middle = may_split ? guess_middle(*records, &recording->events) : 0;
	GUARD(second_half__free) struct second_half half = { .offset = offset + middle };
	struct cursor first = cursor__slice(*records, 0, middle);
	AUTO_POOL struct pool pool = { .avoids_caller = true };

	if (!middle)
		return scan__records(scan, recording, records, offset, open_ended);
	half.records = cursor__slice(*records, middle, records->left - middle);
	half.recording.segments = recording->segments;
	half.recording.order.keeps_rounds = recording->order.keeps_rounds;
	vec__for_each(event, &recording->events.all)
		event_list__add_copy(&half.recording.events, *event);
	pool__add(&pool, scan_second_half, &half);
	TRY(scan__records(scan, recording, &first, offset, open_ended));
	pool__close(&pool);
	cursor__bytes(records, middle - first.left);
	if (first.left || scan->is_compressed || !can_be_added(&half))
		return scan__records(scan, recording, records, offset + middle - first.left,
				     open_ended);
	add_half(scan, recording, &half);
	recording__advance_by(recording, records->left);
	cursor__bytes(records, records->left);
	return NULL;
}
