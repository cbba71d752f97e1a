// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nothing marks the start of a record, so each part but the first begins at a guess. Its results
 * count only if the part before ends exactly there; otherwise the scan goes on as one.
 */
#include "reader/parallel-scan.h"

#include "base/pool.h"

#define MIN_PART_SIZE (2 << 20)
#define MAX_PARTS 16
/* The longest record, and so the farthest that one can start. */
#define SEARCH_SIZE 65536
#define PLAUSIBLE_CHAIN 8

struct part {
	struct recording recording; /* with copies of the events, and borrowed segments */
	struct scan scan;
	struct cursor records;
	size_t start, size; /* among all the records */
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
static size_t guess_start(struct cursor records, size_t first, const struct event_list *events)
{
	for (size_t at = first; at < first + SEARCH_SIZE; at += 8)
		if (starts_with_samples(cursor__slice(records, at, records.left - at), events))
			return at;
	return 0;
}

static void scan_part(void *context)
{
	struct part *part = context;

	part->has_failed = failed(
		scan__records(&part->scan, &part->recording, &part->records, part->offset, false));
	recording__drop_pages(&part->recording);
}

/* Whether it has only records that add to the earlier parts', and that cannot change them. */
static bool can_be_added(const struct part *part)
{
	const u64 *counts = part->recording.counts;

	return !part->has_failed && !part->records.left && !part->scan.is_compressed &&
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

static void add_part(struct scan *scan, struct recording *recording, struct part *part)
{
	add_counts(recording, &part->recording);
	vec__for_each(run, &part->recording.order.runs) {
		run->serial = recording->order.serials++;
		vec__push(&recording->order.runs, *run);
	}
	order__end_run(&recording->order);
	vec__for_each(build, &part->recording.build_ids)
		vec__push(&recording->build_ids, *build);
	arena__adopt(&recording->arena, &part->recording.arena);
	scan->rounds += part->scan.rounds;
	scan->latest_time = max(scan->latest_time, part->scan.latest_time);
}

static void part__free(struct part *part)
{
	event_list__free(&part->recording.events);
	vec__free(&part->recording.order.runs);
	vec__free(&part->recording.build_ids);
	arena__free(&part->recording.arena);
	vec__free(&part->scan.compressed);
}

/* Those after the first. Returns how many there are. */
static size_t find_parts(struct part *parts, size_t count, const struct recording *recording,
			 struct cursor records, u64 offset)
{
	size_t found = 0;

	for (size_t i = 1; i < count; i++)
		if ((parts[found].start = guess_start(records, records.left / count / 8 * 8 * i,
						      &recording->events)))
			found++;
	for (struct part *part = parts; part < parts + found; part++) {
		part->size =
			(part + 1 < parts + found ? part[1].start : records.left) - part->start;
		part->records = cursor__slice(records, part->start, part->size);
		part->offset = offset + part->start;
		part->recording.segments = recording->segments;
		part->recording.order.keeps_rounds = recording->order.keeps_rounds;
		vec__for_each(event, &recording->events.all)
			event_list__add_copy(&part->recording.events, *event);
	}
	return found;
}

struct error *parallel_scan__records(struct scan *scan, struct recording *recording,
				     struct cursor *records, u64 offset, bool open_ended)
{
	size_t cpus = pool__cpu_count(),
	       count = min(records->left / MIN_PART_SIZE, min(cpus, MAX_PARTS));

	/* A pipe's records describe its events as they go. */
	if (count < 2 || recording->is_pipe)
		return scan__records(scan, recording, records, offset, open_ended);

	AUTO_FREE struct part *parts = xcalloc(count - 1, sizeof(*parts));
	struct part *end = parts + find_parts(parts, count, recording, *records, offset);
	size_t done = end > parts ? parts->start : 0;
	struct cursor first = cursor__slice(*records, 0, done);
	struct pool pool = { count - 1, .avoids_caller = true };

	for (struct part *part = parts; part < end; part++)
		pool__add(&pool, scan_part, part);
	/* The first part's progress stands for all. */
	recording->progress.total /= end - parts + 1;

	struct error *err = scan__records(scan, recording, &first, offset, open_ended);

	recording__drop_pages(recording);
	pool__close(&pool);
	done -= first.left;
	for (struct part *part = parts; part < end; part++) {
		if (!err && done == part->start && !scan->is_compressed && can_be_added(part)) {
			add_part(scan, recording, part);
			done += part->size;
		}
		part__free(part);
	}
	cursor__bytes(records, done);
	return err ?: scan__records(scan, recording, records, offset + done, open_ended);
}
