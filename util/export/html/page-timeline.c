// SPDX-License-Identifier: GPL-2.0-or-later
/* A timeline as columns, which pack better than rows. page/profile/times.js reads them. */
#include "export/html/profile-page.h"

#include "export/encode.h"

static void add_samples(const struct timeline *timeline, const struct flame *flame, u64 origin,
			struct buf *columns)
{
	const typeof(timeline->samples.all) *all = &timeline->samples.all;
	u64 last = origin;

	vec__for_each(sample, all) {
		encode__varint(columns, sample->time - last);
		last = sample->time;
	}
	vec__for_each(sample, all)
		encode__varint(columns, flame->merged_into.items[sample->stack]);
	vec__for_each(sample, all)
		encode__varint(columns, sample->period);
	/* A span is always one sample, so 0 stands for it. */
	vec__for_each(sample, all)
		encode__varint(columns, sample->is_span ? 0 : sample->samples);
}

static void add_spans(const struct timeline *timeline, u64 origin, struct buf *columns)
{
	vec__for_each(span, &timeline->spans.all)
		encode__varint(columns, span->start - origin);
	vec__for_each(span, &timeline->spans.all)
		encode__varint(columns, span->end - span->start);
	vec__for_each(span, &timeline->spans.all)
		encode__varint(columns, span->track);
	vec__for_each(span, &timeline->spans.all)
		encode__varint(columns, span->state);
}

static void add_markers(const struct timeline *timeline, u64 origin, struct buf *columns)
{
	vec__for_each(marker, &timeline->markers)
		encode__varint(columns, marker->time - origin);
	vec__for_each(marker, &timeline->markers)
		encode__varint(columns, marker->track);
	vec__for_each(marker, &timeline->markers)
		encode__varint(columns, marker->event);
	vec__for_each(marker, &timeline->markers)
		encode__varint(columns, marker->fields);
}

static void add_tracks(const struct timeline *timeline, struct json *json)
{
	json__begin_array(json, "tracks");
	for (u32 i = 0; i < timeline->tracks.len; i++) {
		json__begin_object(json, NULL);
		json__s64(json, "tid", timeline->tracks.items[i].tid);
		json__string(json, "name", timeline__track_name(timeline, i));
		json__end_object(json);
	}
	json__end_array(json);
}

void page_timeline__add(const struct timeline *timeline, const struct flame *flame,
			struct json *json, struct buf *columns)
{
	u64 origin = timeline->start - timeline->start % (timeline->samples.step ?: 1000);

	json__begin_object(json, "timeline");
	json__u64(json, "originSeconds", origin / 1000000000);
	json__u64(json, "originNanoseconds", origin % 1000000000);
	json__u64(json, "length", timeline->end - origin + 1);
	json__bool(json, "isJoined", timeline->session->series);
	json__bool(json, "hasSums", timeline->has_sums);
	json__u64(json, "samples", timeline->samples.all.len);
	json__u64(json, "sampleLimit", timeline->samples.limit);
	json__u64(json, "step", timeline->samples.step);
	json__u64(json, "spans", timeline->spans.all.len);
	json__u64(json, "shortestSpan", timeline->spans.shortest);
	json__u64(json, "markers", timeline->markers.len);
	json__u64(json, "markerStep", timeline->marker_step);
	add_tracks(timeline, json);
	json__begin_array(json, "fields");
	for (u32 id = 0; id < intern__count(&timeline->fields); id++)
		json__string(json, NULL, intern__get(&timeline->fields, id));
	json__end_array(json);
	json__end_object(json);
	add_samples(timeline, flame, origin, columns);
	add_spans(timeline, origin, columns);
	add_markers(timeline, origin, columns);
}
