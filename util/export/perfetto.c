// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Perfetto's trace: a protocol buffer of packets, gzipped. The reader sorts them by
 * time, and keeps the order of those with the same time.
 */
#include "export/viewers.h"

#include "base/build-id.h"
#include "export/chunks.h"
#include "export/protobuf.h"
#include "tracks/processes.h"

/* Field numbers, by message, and the values of enums. */
/* clang-format off */
enum {
	TRACE_PACKET = 1,
	PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT, PACKET_INTERNED, PACKET_FLAGS,
	PACKET_DEFAULTS = 59, PACKET_TRACK, PACKET_SAMPLE = 66,
	STARTS_SEQUENCE = 1, USES_INTERNED,
	DEFAULTS_OF_SAMPLES = 12, DEFAULTS_TIMEBASE = 1, TIMEBASE_NAME = 10,

	TRACK_ID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD, TRACK_PARENT, TRACK_ORDER = 11,
	TRACK_RANK, ORDER_BY_RANK = 3,
	PROCESS_PID = 1, PROCESS_NAME = 6,
	THREAD_PID = 1, THREAD_TID, THREAD_NAME = 5,

	EVENT_CATEGORY = 3, EVENT_ARGUMENT, EVENT_TYPE = 9, EVENT_NAME, EVENT_TRACK, EVENT_FLOW = 47,
	EVENT_FLOW_END, EVENT_STACK = 56,
	TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT,
	ARGUMENT_KEY = 1, ARGUMENT_NUMBER = 4, ARGUMENT_TEXT = 17,
	SAMPLE_PID = 2, SAMPLE_TID, SAMPLE_STACK, SAMPLE_MODE, SAMPLE_COUNT,
	MODE_KERNEL = 1, MODE_USER,

	INTERNED_CATEGORY = 1, INTERNED_NAME, INTERNED_KEY, INTERNED_FUNCTION = 5, INTERNED_FRAME,
	INTERNED_STACK, INTERNED_BUILD_ID = 16, INTERNED_PATH, INTERNED_SOURCE, INTERNED_MAPPING,
	INTERNED_VALUE = 29,
	ENTRY_ID = 1, ENTRY_TEXT,
	MAPPING_BUILD_ID = 2, MAPPING_PATH = 7,
	FRAME_FUNCTION = 2, FRAME_MAPPING, FRAME_ADDRESS, FRAME_SOURCE, FRAME_LINE,
	STACK_FRAME = 2,
};
/* clang-format on */

/* The reader takes a packet whole, so each gets only so much of the interned data. */
#define INTERNED_PER_PACKET (64 << 10)

/* The ids of tracks: this one, then one for each of ours, each process, and each extra lane. */
#define CPU_GROUP_ID 1

struct perfetto {
	const struct tracks *tracks;
	struct track_processes processes;
	struct gzip_stream stream;
	struct buf interned;		      /* entries that the next packet may refer to */
	u32 *tables_of;			      /* by text: a bit for each table that has it */
	VEC(const struct slice_type *) types; /* those that have been interned */
	bool *has_stack;		      /* by id: it has been interned */
	u32 *frame_ids;			      /* by index; 0 until it is interned */
	u64 last_track_id, last_frame_id;
};

struct packet {
	size_t start, body;
};

static struct packet open_packet(struct buf *out, u32 flags, u32 field)
{
	size_t start = protobuf__begin(out, TRACE_PACKET);

	/* The reader takes a thread that a sequence describes for the author of all its events. */
	protobuf__varint(out, PACKET_SEQUENCE, field == PACKET_TRACK ? 2 : 1);
	protobuf__number(out, PACKET_FLAGS, flags);
	return (struct packet){ start, protobuf__begin(out, field) };
}

/* A packet without a time has NULL for @time. */
static void close_packet(struct perfetto *perfetto, struct packet packet, const u64 *time)
{
	struct buf *out = &perfetto->stream.out;

	protobuf__end(out, packet.body);
	if (time)
		protobuf__varint(out, PACKET_TIME, min(*time, (u64)INT64_MAX));
	protobuf__end(out, packet.start);
	gzip_stream__flush_if_full(&perfetto->stream);
}

static void flush_interned(struct perfetto *perfetto)
{
	if (!perfetto->interned.len)
		return;

	struct packet packet = open_packet(&perfetto->stream.out, USES_INTERNED, PACKET_INTERNED);

	buf__add(&perfetto->stream.out, perfetto->interned.data, perfetto->interned.len);
	perfetto->interned.len = 0;
	close_packet(perfetto, packet, NULL);
}

static size_t begin_entry(struct perfetto *perfetto, u32 table, u64 id)
{
	if (perfetto->interned.len >= INTERNED_PER_PACKET)
		flush_interned(perfetto);

	size_t start = protobuf__begin(&perfetto->interned, table);

	protobuf__varint(&perfetto->interned, ENTRY_ID, id);
	return start;
}

static void intern_bytes(struct perfetto *perfetto, u32 table, u64 id, const void *bytes,
			 size_t size)
{
	size_t start = begin_entry(perfetto, table, id);

	protobuf__bytes(&perfetto->interned, ENTRY_TEXT, bytes, size);
	protobuf__end(&perfetto->interned, start);
}

static void intern_string(struct perfetto *perfetto, u32 table, u64 id, const char *text)
{
	intern_bytes(perfetto, table, id, text, strlen(text));
}

static void intern_text(struct perfetto *perfetto, u32 table, u32 text)
{
	if (!text || perfetto->tables_of[text] & 1U << table)
		return;
	perfetto->tables_of[text] |= 1U << table;
	intern_string(perfetto, table, text, tracks__text(perfetto->tracks, text));
}

/* The reader puts a slash before the path. */
static void intern_mapping(struct perfetto *perfetto, u32 index)
{
	const struct track_binary *binary = tracks__binary(perfetto->tracks, index);
	const char *path = tracks__text(perfetto->tracks, binary->path);
	struct build_id id = {};

	if (binary->build_id)
		build_id__parse(tracks__text(perfetto->tracks, binary->build_id), &id);
	intern_bytes(perfetto, INTERNED_BUILD_ID, index + 1, id.bytes, id.size);
	intern_string(perfetto, INTERNED_PATH, index + 1, path + (*path == '/'));

	size_t start = begin_entry(perfetto, INTERNED_MAPPING, index + 1);

	protobuf__varint(&perfetto->interned, MAPPING_BUILD_ID, index + 1);
	protobuf__varint(&perfetto->interned, MAPPING_PATH, index + 1);
	protobuf__end(&perfetto->interned, start);
}

static void intern_frame(struct perfetto *perfetto, u32 index)
{
	const struct track_frame *frame = &perfetto->tracks->frames.items[index];
	struct buf *out = &perfetto->interned;

	if (perfetto->frame_ids[index])
		return;
	perfetto->frame_ids[index] = ++perfetto->last_frame_id;
	intern_text(perfetto, INTERNED_FUNCTION, frame->name);
	intern_text(perfetto, INTERNED_SOURCE, frame->file);

	size_t start = begin_entry(perfetto, INTERNED_FRAME, perfetto->last_frame_id);

	protobuf__varint(out, FRAME_FUNCTION, frame->name);
	protobuf__varint(out, FRAME_MAPPING, frame->binary + 1ULL);
	protobuf__varint(out, FRAME_ADDRESS, frame->address);
	protobuf__number(out, FRAME_SOURCE, frame->file);
	protobuf__number(out, FRAME_LINE, frame->line);
	protobuf__end(out, start);
}

static void intern_stack(struct perfetto *perfetto, u32 id)
{
	if (!id || perfetto->has_stack[id])
		return;
	perfetto->has_stack[id] = true;

	const struct track_stack *stack = tracks__stack(perfetto->tracks, id);

	for (u32 i = stack->depth; i--;)
		intern_frame(perfetto, stack->frames[i]);

	size_t start = begin_entry(perfetto, INTERNED_STACK, id);

	for (u32 i = stack->depth; i--;)
		protobuf__varint(&perfetto->interned, STACK_FRAME,
				 perfetto->frame_ids[stack->frames[i]]);
	protobuf__end(&perfetto->interned, start);
}

static u64 key_id(u64 type, size_t field)
{
	return type * SLICE_FIELDS + field;
}

/* A type of slice is a category, and the keys of its arguments. */
static u64 intern_type(struct perfetto *perfetto, const struct slice_type *type)
{
	vec__for_each(known, &perfetto->types)
		if (*known == type)
			return known - perfetto->types.items + 1;
	vec__push(&perfetto->types, type);

	u64 id = perfetto->types.len;

	intern_string(perfetto, INTERNED_CATEGORY, id, type->name);
	for (size_t i = 0; i < SLICE_FIELDS && type->fields[i].key; i++)
		intern_string(perfetto, INTERNED_KEY, key_id(id, i), type->fields[i].key);
	return id;
}

static void intern_slice(struct perfetto *perfetto, const struct slice *slice)
{
	intern_type(perfetto, slice->type);
	intern_text(perfetto, INTERNED_NAME, slice->name);
	intern_stack(perfetto, slice->stack);
	for (size_t i = 0; i < SLICE_FIELDS; i++)
		if (!slice->type->fields[i].is_number)
			intern_text(perfetto, INTERNED_VALUE, slice->values[i]);
}

static void intern_all(struct perfetto *perfetto)
{
	const struct tracks *tracks = perfetto->tracks;

	for (u32 i = 0; i < intern__count(&tracks->binaries); i++)
		intern_mapping(perfetto, i);
	vec__for_each(track, &tracks->all)
		vec__for_each(slice, &track->slices)
			intern_slice(perfetto, slice);
	vec__for_each(sample, &tracks->samples)
		if (perfetto__has_sample(tracks, sample))
			intern_stack(perfetto, sample->stack);
	flush_interned(perfetto);
}

static void start_sequence(struct perfetto *perfetto)
{
	const struct tracks *tracks = perfetto->tracks;
	struct buf *out = &perfetto->stream.out;
	struct packet packet = open_packet(out, STARTS_SEQUENCE, PACKET_DEFAULTS);

	if (tracks->events.len) {
		size_t defaults = protobuf__begin(out, DEFAULTS_OF_SAMPLES);
		size_t timebase = protobuf__begin(out, DEFAULTS_TIMEBASE);

		protobuf__string(out, TIMEBASE_NAME,
				 tracks__text(tracks, tracks->events.items->name));
		protobuf__end(out, timebase);
		protobuf__end(out, defaults);
	}
	close_packet(perfetto, packet, NULL);
}

static struct packet open_track(struct perfetto *perfetto, u64 id, u64 parent)
{
	struct buf *out = &perfetto->stream.out;
	struct packet packet = open_packet(out, 0, PACKET_TRACK);

	protobuf__varint(out, TRACK_ID, id);
	protobuf__number(out, TRACK_PARENT, parent);
	return packet;
}

static u64 track_id(size_t index)
{
	return CPU_GROUP_ID + 1 + index;
}

static void put_groups(struct perfetto *perfetto)
{
	struct buf *out = &perfetto->stream.out;
	bool has_cpus = false;

	vec__for_each(process, &perfetto->processes.all) {
		struct packet packet = open_track(perfetto, ++perfetto->last_track_id, 0);
		size_t start = protobuf__begin(out, TRACK_PROCESS);

		protobuf__varint(out, PROCESS_PID, process->id);
		protobuf__string(out, PROCESS_NAME, process->name);
		protobuf__end(out, start);
		close_packet(perfetto, packet, NULL);
	}
	vec__for_each(track, &perfetto->tracks->all)
		has_cpus |= track->is_cpu;
	if (!has_cpus)
		return;

	struct packet packet = open_track(perfetto, CPU_GROUP_ID, 0);

	protobuf__string(out, TRACK_NAME, "CPUs");
	protobuf__varint(out, TRACK_ORDER, ORDER_BY_RANK);
	close_packet(perfetto, packet, NULL);
}

static void put_track(struct perfetto *perfetto, size_t index)
{
	const struct track *track = &perfetto->tracks->all.items[index];
	const struct track_thread *thread = &perfetto->processes.threads[index];
	struct buf *out = &perfetto->stream.out;
	struct packet packet =
		open_track(perfetto, track_id(index), track->is_cpu ? CPU_GROUP_ID : 0);

	if (track->is_cpu) {
		protobuf__string(out, TRACK_NAME, tracks__text(perfetto->tracks, track->name));
		protobuf__varint(out, TRACK_RANK, track->tid);
	} else {
		size_t start = protobuf__begin(out, TRACK_THREAD);

		protobuf__varint(out, THREAD_PID,
				 perfetto->processes.all.items[thread->process].id);
		protobuf__varint(out, THREAD_TID, thread->id);
		protobuf__string(out, THREAD_NAME, thread->name);
		protobuf__end(out, start);
	}
	close_packet(perfetto, packet, NULL);
}

static void put_arguments(struct buf *out, const struct slice *slice, u64 type)
{
	for (size_t i = 0; i < SLICE_FIELDS; i++) {
		if (!slice->values[i])
			continue;

		size_t start = protobuf__begin(out, EVENT_ARGUMENT);

		protobuf__varint(out, ARGUMENT_KEY, key_id(type, i));
		if (slice->type->fields[i].is_number)
			protobuf__varint(out, ARGUMENT_NUMBER,
					 (s64)slice__to_number(slice->values[i]));
		else
			protobuf__varint(out, ARGUMENT_TEXT, slice->values[i]);
		protobuf__end(out, start);
	}
}

static void put_slice(struct perfetto *perfetto, u64 track, const struct slice *slice)
{
	struct buf *out = &perfetto->stream.out;
	u64 type = intern_type(perfetto, slice->type);
	struct packet packet = open_packet(out, USES_INTERNED, PACKET_EVENT);

	protobuf__varint(out, EVENT_TYPE, slice->is_instant ? TYPE_INSTANT : TYPE_BEGIN);
	protobuf__varint(out, EVENT_TRACK, track);
	protobuf__varint(out, EVENT_CATEGORY, type);
	protobuf__number(out, EVENT_NAME, slice->name);
	protobuf__number(out, EVENT_STACK, slice->stack);
	put_arguments(out, slice, type);
	if (slice->flow)
		protobuf__fixed64(out, slice->is_instant ? EVENT_FLOW : EVENT_FLOW_END,
				  slice->flow);
	close_packet(perfetto, packet, &slice->start);
	if (slice->is_instant)
		return;
	packet = open_packet(out, 0, PACKET_EVENT);
	protobuf__varint(out, EVENT_TYPE, TYPE_END);
	protobuf__varint(out, EVENT_TRACK, track);
	close_packet(perfetto, packet, &slice->end);
}

struct lane {
	u64 id, busy_until;
};

/*
 * An end closes the latest slice of its track, so slices that overlap need a lane each. An execve()
 * does that to the calls of the thread whose id it takes over.
 */
static void put_slices(struct perfetto *perfetto, size_t index)
{
	const struct track *track = &perfetto->tracks->all.items[index];
	struct lane first = { .id = track_id(index) }, extra = { .busy_until = UINT64_MAX };

	vec__for_each(slice, &track->slices) {
		struct lane *lane =
			slice->is_instant || slice->start >= first.busy_until ? &first : &extra;

		if (lane == &extra && slice->start < extra.busy_until) {
			extra.id = ++perfetto->last_track_id;

			struct packet packet = open_track(perfetto, extra.id, first.id);

			protobuf__string(&perfetto->stream.out, TRACK_NAME,
					 tracks__text(perfetto->tracks, track->name));
			close_packet(perfetto, packet, NULL);
		}
		if (!slice->is_instant)
			lane->busy_until = slice->end;
		put_slice(perfetto, lane->id, slice);
	}
}

bool perfetto__has_sample(const struct tracks *tracks, const struct track_sample *sample)
{
	return !sample->event && tracks__stack(tracks, sample->stack)->state <= THREAD_RUNNING;
}

/* A sample has no period, but the sum of all the periods so far. */
static void put_samples(struct perfetto *perfetto)
{
	const struct tracks *tracks = perfetto->tracks;
	struct buf *out = &perfetto->stream.out;
	u64 count = 0;

	vec__for_each(sample, &tracks->samples) {
		if (!perfetto__has_sample(tracks, sample))
			continue;

		const struct track_thread *thread = &perfetto->processes.threads[sample->track];
		const struct track_frame *leaf =
			&tracks->frames.items[*tracks__stack(tracks, sample->stack)->frames];
		struct packet packet = open_packet(out, USES_INTERNED, PACKET_SAMPLE);

		count += sample->period;
		protobuf__varint(out, SAMPLE_PID,
				 perfetto->processes.all.items[thread->process].id);
		protobuf__varint(out, SAMPLE_TID, thread->id);
		protobuf__varint(out, SAMPLE_STACK, sample->stack);
		protobuf__varint(out, SAMPLE_MODE,
				 leaf->category == CATEGORY_KERNEL ? MODE_KERNEL : MODE_USER);
		protobuf__varint(out, SAMPLE_COUNT, count);
		close_packet(perfetto, packet, &sample->time);
	}
}

void perfetto__write(const struct tracks *tracks, struct sink *sink)
{
	struct perfetto perfetto = {
		tracks,
		tracks__group(tracks),
		gzip_stream__begin(sink),
		.tables_of = xcalloc(intern__count(&tracks->texts) + 1, sizeof(u32)),
		.has_stack = xcalloc(tracks->stacks.len + 1, sizeof(bool)),
		.frame_ids = xcalloc(tracks->frames.len, sizeof(u32)),
		.last_track_id = track_id(tracks->all.len),
	};

	start_sequence(&perfetto);
	put_groups(&perfetto);
	for (size_t i = 0; i < tracks->all.len; i++)
		put_track(&perfetto, i);
	intern_all(&perfetto);
	for (size_t i = 0; i < tracks->all.len; i++)
		put_slices(&perfetto, i);
	put_samples(&perfetto);
	gzip_stream__finish(&perfetto.stream);
	track_processes__free(&perfetto.processes);
	buf__free(&perfetto.interned);
	free(perfetto.tables_of);
	vec__free(&perfetto.types);
	free(perfetto.has_stack);
	free(perfetto.frame_ids);
}
