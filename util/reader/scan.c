// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/scan.h"

#include "data/attr.h"
#include "data/thread-state.h"
#include "io/changed-files.h"
#include "io/log.h"

#define MAX_EVENTS 65536

void scan__build_id(struct recording *recording, const struct record *record)
{
	struct build_id_record build;

	if (!build_id_record__decode(record, &build))
		return;
	build.path = arena__strdup(&recording->arena, build.path);
	build.sections = build.sections ? arena__strdup(&recording->arena, build.sections) : NULL;
	vec__push(&recording->build_ids, build);
}

void scan__event_type(struct recording *recording, struct cursor entry)
{
	u64 config = cursor__u64(&entry);
	AUTO_FREE char *name = entry.left ? xstrndup((const char *)entry.next, entry.left) : NULL;

	vec__for_each(event, &recording->events.all)
		if (name && (*event)->attr.type == PERF_TYPE_TRACEPOINT &&
		    (*event)->attr.config == config && !(*event)->name)
			event__set_name(*event, name);
}

struct error *scan__check_event_count(u64 count)
{
	return count > MAX_EVENTS ?
		       error__new("it describes more than the limit of %d events", MAX_EVENTS) :
		       NULL;
}

static struct error *add_event(struct recording *recording, struct cursor body)
{
	struct cursor size_field = cursor__slice(body, offsetof(struct perf_event_attr, size), 4);
	struct cursor stored = cursor__take(&body, cursor__u32(&size_field) ?: PERF_ATTR_SIZE_VER0);
	struct perf_event_attr attr;

	if (stored.left < PERF_ATTR_SIZE_VER0)
		return error__new("the description of an event is too short");
	TRY(scan__check_event_count(recording->events.all.len + 1));
	attr__read(stored, &attr);

	struct event *event = event_list__add(&recording->events, &attr);

	while (body.left >= sizeof(u64))
		event_list__add_id(&recording->events, event, cursor__u64(&body));
	return NULL;
}

static void update_event(struct recording *recording, struct cursor body)
{
	u64 kind = cursor__u64(&body);
	struct event *event = hashmap__get_pointer(&recording->events.by_id, cursor__u64(&body));
	const char *name = cursor__string(&body);

	if (kind == UPDATE_NAME && event && name)
		event__set_name(event, name);
}

static void keep_feature(struct recording *recording, u64 feature, struct cursor bytes)
{
	if (bytes.next)
		bytes.next = (const u8 *)arena__copy(&recording->arena, bytes.next, bytes.left);
	if (feature < FEATURE_COUNT)
		recording->features[feature] = bytes;
}

static struct error *add_compressed(struct scan *scan, struct cursor bytes, u64 offset)
{
	if (scan->is_decompressed)
		return error__new("a compressed record lies inside another");
	if (!scan->is_compressed)
		scan->latest_time = scan->rounds = 0;
	scan->is_compressed = true;
	if (bytes.next)
		vec__push(&scan->compressed, { bytes, offset });
	return NULL;
}

/*
 * TRACING_DATA and AUXTRACE are followed in @stream by a payload that header.size does not cover.
 */
static struct error *take_tool_record(struct scan *scan, struct recording *recording,
				      const struct record *record, u64 offset,
				      struct cursor *stream)
{
	struct cursor body = record->body;
	u64 feature;

	switch (record->type) {
	case RECORD_ATTR:
		return recording->is_pipe ? add_event(recording, body) : NULL;
	case RECORD_EVENT_TYPE:
		scan__event_type(recording, body);
		break;
	case RECORD_EVENT_UPDATE:
		update_event(recording, body);
		break;
	case RECORD_TRACING_DATA:
		keep_feature(recording, FEATURE_TRACING_DATA,
			     cursor__take(stream, cursor__u32(&body)));
		break;
	case RECORD_BUILD_ID:
		scan__build_id(recording, record);
		break;
	case RECORD_AUXTRACE:
		cursor__bytes(stream, cursor__u64(&body));
		break;
	case RECORD_FEATURE:
		feature = cursor__u64(&body);
		keep_feature(recording, feature, body);
		break;
	case RECORD_FINISHED_ROUND:
		if (scan->is_compressed && !scan->is_decompressed)
			vec__push(&scan->compressed, { .offset = offset });
		else
			scan->rounds++;
		break;
	case RECORD_COMPRESSED:
		return add_compressed(scan, body, offset);
	case RECORD_COMPRESSED2:
		return add_compressed(scan, cursor__take(&body, cursor__u64(&body)), offset);
	}
	return NULL;
}

/* Synthesized records that kperf does not interpret, but that inject must copy. */
static bool is_passed_through(u32 type)
{
	return type == RECORD_ID_INDEX || (type > RECORD_AUXTRACE && type <= RECORD_TIME_CONV) ||
	       type == RECORD_FINISHED_INIT;
}

/* One between compressed records comes again when they are unpacked. */
static bool is_kept_round(const struct scan *scan, const struct recording *recording, u32 type)
{
	return type == RECORD_FINISHED_ROUND && recording->order.keeps_rounds &&
	       (!scan->is_compressed || scan->is_decompressed);
}

static inline void count(struct recording *recording, const struct record *record)
{
	struct cursor body = record->body;

	recording->total_count++;
	recording->counts[record->type < RECORD_TYPE_COUNT ? record->type : 0]++;
	if (record->type == PERF_RECORD_SAMPLE && record->event) {
		record->event->samples++;
		if (!recording->first_time || record->time < recording->first_time)
			recording->first_time = record->time;
		if (record->time < OFF_CPU_SUMS_TIME)
			recording->last_time = max(recording->last_time, record->time);
	} else if (record->type == PERF_RECORD_SAMPLE) {
		recording->orphan_samples++;
	} else if (record->type == PERF_RECORD_LOST) {
		cursor__u64(&body);
		recording->lost_records += cursor__u64(&body);
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		u64 lost = cursor__u64(&body);

		recording->lost_samples += lost;
		if (record->event)
			record->event->lost_samples += lost;
	}
}

/*
 * After a sample: takes those that continue its run, which is most of a file. It does what count()
 * and order__add() would, with its totals in registers.
 */
static void extend_run(struct recording *recording, struct cursor *stream)
{
	struct cursor rest = { stream->next, min(stream->left, RECORDING_CHECKPOINT_BYTES),
			       .swap = stream->swap };
	u64 last_time = recording->order.last_time, samples = 0;
	const u8 *end = rest.next;
	struct record record;

	while (record__read(&rest, &recording->events, &record) &&
	       record.type == PERF_RECORD_SAMPLE && record__sort_time(&record) >= last_time &&
	       record.time < OFF_CPU_SUMS_TIME) {
		record__prefetch_ahead(&record, &rest);
		record.event->samples++;
		last_time = record.time;
		end = rest.next;
		samples++;
	}

	size_t size = end - stream->next;

	cursor__bytes(stream, size);
	vec__last(&recording->order.runs)->rest.left += size;
	recording->order.last_time = last_time;
	if (samples)
		recording->last_time = max(recording->last_time, last_time);
	recording->total_count += samples;
	recording->counts[PERF_RECORD_SAMPLE] += samples;
	recording__advance_over(recording, end - size, size);
}

void scan__warn_of_junk(const struct recording *recording, u64 offset, size_t size)
{
	log__warn("%s: the last %zu bytes, from offset %" PRIu64
		  ", are not records and were skipped",
		  recording->path, size, offset);
}

struct error *scan__check_remainder(struct recording *recording, struct cursor rest, u64 offset,
				    bool open_ended)
{
	struct cursor header = rest;
	u32 type = cursor__u32(&header);
	u16 size = (cursor__u16(&header), cursor__u16(&header));

	if (!rest.left)
		return NULL;
	if (open_ended && recording->is_pipe &&
	    (type >> 16 || size < sizeof(struct perf_event_header)))
		scan__warn_of_junk(recording, offset, rest.left);
	else if (open_ended)
		recording->unfinished = true;
	else if (header.overrun || size > rest.left)
		return error__new("at offset %" PRIu64 ": a record runs past the end of the data",
				  offset);
	else
		return error__new("at offset %" PRIu64
				  ": a record's size is %u, less than its header",
				  offset, size);
	return NULL;
}

struct error *scan__records(struct scan *scan, struct recording *recording, struct cursor *records,
			    u64 offset, bool open_ended)
{
	struct cursor stream = *records, at = stream;
	struct record record;
	u64 latest = 0;

	for (; record__read(&stream, &recording->events, &record); at = stream) {
		size_t size = at.left - stream.left;

		if (unlikely(record.type >= RECORD_ATTR)) {
			u64 own_offset = offset + (at.next - records->next);

			/* No record type is this high, so these bytes are not a record. */
			if (open_ended && record.type >> 16)
				break;
			TRY(error__prefix(
				take_tool_record(scan, recording, &record, own_offset, &stream),
				"at offset %" PRIu64, own_offset));
			if (stream.overrun)
				break;
			if (is_passed_through(record.type) ||
			    is_kept_round(scan, recording, record.type))
				order__add(&recording->order, at, size, 0);
		} else {
			order__add(&recording->order, at, size,
				   order__time_of(&recording->order, &record));
			if (record.type == PERF_RECORD_SAMPLE && record__sort_time(&record))
				extend_run(recording, &stream);
			latest = max(latest, recording->order.last_time);
		}
		count(recording, &record);
		recording__advance(recording, &record);
	}
	if (scan->is_decompressed || !scan->is_compressed)
		scan->latest_time = max(scan->latest_time, latest);
	*records = at;
	return NULL;
}
