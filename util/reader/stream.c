// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/stream.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "base/bomb.h"
#include "base/clock.h"
#include "io/log.h"
#include "io/read-ahead.h"
#include "reader/input.h"
#include "reader/parallel-scan.h"

#define SEGMENT_SIZE (8 << 20)
/* A saved recording comes through a pipe many times faster than it was made. */
#define LEAST_SAVED_SPEED 4

/* How far one sequence of records has been scanned. */
struct position {
	struct cursor tail; /* a partial record at the end of the last segment */
	u64 offset;	    /* of the tail, in the stream */
};

struct stream {
	struct scan scan;
	int pipe;	    /* -1 if there is none, or it has ended */
	ZSTD_DStream *zstd; /* one zstd stream runs through all the compressed records */
	size_t next_compressed;
	u64 compressed_size, decompressed_size;
	struct position piped, decompressed;
	u64 next_end_time; /* the latest time of the last window */
	u64 late_records;
	u64 opened; /* by clock__now(); 0 once the first window has been read */
	struct read_ahead read_ahead;
};

static struct stream *create(struct recording *recording)
{
	recording->stream = xcalloc(1, sizeof(*recording->stream));
	recording->stream->pipe = -1;
	return recording->stream;
}

struct error *stream__scan_file(struct recording *recording, struct cursor records, u64 offset,
				bool open_ended)
{
	struct cursor rest = records;
	struct scan scan = {};

	recording__start_pass(recording, "Reading");

	struct error *err = parallel_scan__records(&scan, recording, &rest, offset, open_ended);

	if (scan.is_compressed) {
		create(recording)->scan = scan;
		if (recording->shows_progress)
			progress__start(&recording->progress, "Unpacking", records.left);
	}
	return err   ?:
		       scan__check_remainder(recording, rest, offset + records.left - rest.left,
					     open_ended);
}

struct error *stream__open_pipe(struct recording *recording, int fd)
{
	struct stream *stream = create(recording);

	stream->piped.offset = PIPE_HEADER_SIZE;
	stream->opened = clock__now();
	stream->pipe = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return stream->pipe < 0 ? error__system("cannot read %s", recording->path) : NULL;
}

static bool affects_replay(u32 type)
{
	return type == PERF_RECORD_SAMPLE || type == PERF_RECORD_MMAP ||
	       type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM || type == PERF_RECORD_FORK;
}

static void count_late_records(struct recording *recording, size_t first_run)
{
	const struct order *order = &recording->order;
	struct record record;

	for (size_t i = first_run; i < order->runs.len; i++)
		for (struct cursor rest = order->runs.items[i].rest;
		     record__read(&rest, &recording->events, &record) &&
		     record__sort_time(&record) < order->replayed_until;)
			recording->stream->late_records += affects_replay(record.type);
}

static struct error *start_segment(const struct position *position, int *fd)
{
	TRY(file__open_temp(fd));
	return file__write_all(*fd, position->tail.next, position->tail.left, "a temporary file");
}

/* @added is how much follows the tail of the last one. */
static struct error *scan_segment(struct recording *recording, struct position *position, int fd,
				  u64 added)
{
	struct stream *stream = recording->stream;
	u64 size = position->tail.left + added;
	size_t first_run = recording->order.runs.len;

	TRY(recording__map(recording, fd, size, position->offset, &position->tail));
	vec__last(&recording->segments)->is_temporary = true;
	order__end_run(&recording->order);
	stream->scan.is_decompressed = position == &stream->decompressed;
	TRY(scan__records(&stream->scan, recording, &position->tail, position->offset, true));
	position->offset += size - position->tail.left;
	count_late_records(recording, first_run);
	return NULL;
}

/* A tail that never completes a record is copied into each segment, so they grow with it. */
static u64 segment_size(const struct position *position, bool is_window)
{
	return is_window ? max(SEGMENT_SIZE, position->tail.left) : UINT64_MAX;
}

static struct error *read_pipe(struct recording *recording, bool is_window)
{
	struct stream *stream = recording->stream;
	u64 wanted = segment_size(&stream->piped, is_window), size;
	AUTO_CLOSE int fd = -1;

	TRY(start_segment(&stream->piped, &fd));
	TRY(input__copy(stream->pipe, recording->path, fd, wanted, &size));
	TRY(scan_segment(recording, &stream->piped, fd, size));
	/* Compressed records count as they are unpacked. */
	progress__add(&recording->progress, stream->scan.is_compressed ? 0 : size);
	if (size == wanted)
		return NULL;
	close(take_fd(&stream->pipe));
	TRY(read_ahead__stop(&stream->read_ahead));
	return scan__check_remainder(recording, stream->piped.tail, stream->piped.offset, true);
}

static struct error *decompress_record(struct stream *stream, struct cursor compressed, int fd)
{
	ZSTD_inBuffer input = { compressed.next, compressed.left, 0 };
	char block[1 << 17];

	if (!stream->zstd && !(stream->zstd = ZSTD_createDStream()))
		out_of_memory();
	stream->compressed_size += compressed.left;
	for (bool more = true; more;) {
		ZSTD_outBuffer output = { block, sizeof(block), 0 };
		size_t status = ZSTD_decompressStream(stream->zstd, &output, &input);

		if (ZSTD_isError(status))
			return error__new("compressed records do not unpack: %s",
					  ZSTD_getErrorName(status));
		stream->decompressed_size += output.pos;
		TRY(bomb__check("the compressed data", stream->compressed_size,
				stream->decompressed_size, BOMB_RATIO_OF_RECORDINGS));
		TRY(file__write_all(fd, block, output.pos, "a temporary file"));
		more = input.pos < input.size || output.pos == output.size;
	}
	return NULL;
}

static struct error *write_round(int fd, bool swap)
{
	struct perf_event_header round = { RECORD_FINISHED_ROUND, .size = sizeof(round) };

	if (swap)
		round = (struct perf_event_header){ __builtin_bswap32(round.type),
						    .size = __builtin_bswap16(round.size) };
	return file__write_all(fd, &round, sizeof(round), "a temporary file");
}

static struct error *decompress(struct recording *recording, bool is_window)
{
	struct stream *stream = recording->stream;
	struct scan *scan = &stream->scan;
	u64 before = stream->decompressed_size,
	    wanted = segment_size(&stream->decompressed, is_window);
	AUTO_CLOSE int fd = -1;

	TRY(start_segment(&stream->decompressed, &fd));
	while (stream->next_compressed < scan->compressed.len &&
	       stream->decompressed_size - before < wanted) {
		struct compressed_record record = scan->compressed.items[stream->next_compressed++];

		if (record.bytes.next)
			TRY(error__prefix(decompress_record(stream, record.bytes, fd),
					  "at offset %" PRIu64, record.offset));
		else if (recording->order.keeps_rounds)
			TRY(write_round(fd, recording->is_foreign));
		else
			scan->rounds++;
		progress__add(&recording->progress, record.bytes.left);
	}
	if (stream->next_compressed == scan->compressed.len)
		stream->next_compressed = scan->compressed.len = 0;
	return error__prefix(scan_segment(recording, &stream->decompressed, fd,
					  stream->decompressed_size - before),
			     "in the compressed records");
}

static struct error *finish(struct recording *recording)
{
	struct stream *stream = recording->stream;

	TRY(scan__check_remainder(recording, stream->decompressed.tail, stream->decompressed.offset,
				  true));
	if (stream->late_records)
		log__warn_always(
			"%s: %" PRIu64
			" records came too late to be put in time order, so samples may be "
			"attributed wrongly. 'kperf inject' writes a sorted copy.",
			recording->path, stream->late_records);
	recording->order.is_partial = false;
	stream__close(recording);
	return NULL;
}

/*
 * perf record loses samples while its pipe is full, so a writer that may be recording is never kept
 * waiting. Any other is, since all that it wrote ahead would have to be kept.
 */
static struct error *keep_up_with_recorder(struct recording *recording)
{
	struct stream *stream = recording->stream;
	bool is_live = stream->opened && stream->pipe >= 0 &&
		       (clock__now() - stream->opened) * LEAST_SAVED_SPEED >=
			       recording->last_time - recording->first_time;

	/* A running recorder's workload may be using the terminal. */
	if (stream->opened && stream->pipe >= 0 && !is_live && recording->shows_progress)
		progress__start(&recording->progress, "Reading", PROGRESS_UNKNOWN_TOTAL);
	stream->opened = 0;
	return is_live ? read_ahead__start(&stream->read_ahead, &stream->pipe, recording->path) :
			 NULL;
}

struct error *stream__read(struct recording *recording, bool is_window)
{
	struct stream *stream = recording->stream;
	struct scan *scan = &stream->scan;

	do {
		TRY(scan->compressed.len ? decompress(recording, is_window) :
		    stream->pipe >= 0	 ? read_pipe(recording, is_window) :
					   NULL);
		if (!scan->compressed.len && stream->pipe < 0)
			return finish(recording);
	} while (!is_window || scan->rounds < 2);
	recording->order.is_partial = true;
	recording->order.end_time = stream->next_end_time;
	stream->next_end_time = scan->latest_time;
	scan->rounds = 0;
	return keep_up_with_recorder(recording);
}

static bool lies_in(const struct segment *segment, struct cursor bytes)
{
	return bytes.left &&
	       (uintptr_t)bytes.next - (uintptr_t)segment->mapping.bytes < segment->mapping.size;
}

static bool is_needed(const struct recording *recording, const struct segment *segment)
{
	const struct stream *stream = recording->stream;

	vec__for_each(run, &recording->order.runs)
		if (lies_in(segment, run->rest))
			return true;
	if (lies_in(segment, stream->piped.tail) || lies_in(segment, stream->decompressed.tail))
		return true;
	/* The pending COMPRESSED records are all in one segment. */
	for (size_t i = stream->next_compressed; i < stream->scan.compressed.len; i++)
		if (stream->scan.compressed.items[i].bytes.left)
			return lies_in(segment, stream->scan.compressed.items[i].bytes);
	return false;
}

void stream__release(struct recording *recording)
{
	size_t kept = 0;

	vec__for_each(segment, &recording->segments) {
		if (segment->is_temporary && !is_needed(recording, segment))
			mapping__close(&segment->mapping);
		else
			recording->segments.items[kept++] = *segment;
	}
	recording->segments.len = kept;
}

void stream__close(struct recording *recording)
{
	struct stream *stream = take(recording->stream);

	if (!stream)
		return;
	guard__close(&stream->pipe);
	error__free(read_ahead__stop(&stream->read_ahead));
	ZSTD_freeDStream(stream->zstd);
	vec__free(&stream->scan.compressed);
	free(stream);
}
