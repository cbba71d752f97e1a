/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A perf.data that is open for reading; reader/reader.h opens and closes it. It owns the mapped
 * bytes, into which its records and strings point.
 */
#pragma once

#include "base/arena.h"
#include "data/order.h"
#include "data/records.h"
#include "data/tracing.h"
#include "elf/file.h"
#include "io/file.h"
#include "io/mapping.h"
#include "io/progress.h"

/* A mapped file, or a temporary file with a part of a stream. */
struct segment {
	struct mapping mapping;
	u64 offset; /* in the stream */
	bool is_temporary;
};

struct recording {
	char *path;		   /* for messages; that of its archive, if it is in one */
	struct stat stat;	   /* of the file as it was given, compressed or not */
	struct file_header header; /* in this machine's byte order; zero for a pipe */
	char *kallsyms;		   /* the path of the copy in its directory, or NULL */
	bool is_pipe;
	bool is_live;	 /* there is no file: the records come from this machine's ring buffers */
	bool is_foreign; /* in the other byte order */
	bool unfinished; /* its writer never closed it, or it was truncated */
	bool skips_records; /* see struct read_options */
	bool is_unpacked;   /* it was compressed whole */
	int unpacked_fd;    /* then, the temporary file that is read in its place */
	u64 outcome;	    /* the flags of struct early_outcome */
	VEC(struct segment) segments;
	/* What is still to be read, or NULL. Until then the counts below are not final. */
	struct stream *stream;
	struct arena arena; /* for what must outlast its segment */

	struct event_list events;
	struct cursor features[FEATURE_COUNT]; /* ->next is NULL if it is absent */
	VEC(struct build_id_record) build_ids;
	struct tracing *tracing; /* NULL without tracepoints */

	struct order order;
	u64 counts[RECORD_TYPE_COUNT], total_count;
	u64 lost_records;	   /* what LOST records add up to */
	u64 lost_samples;	   /* and LOST_SAMPLES records */
	u64 orphan_samples;	   /* of no known event */
	u64 first_time, last_time; /* of the samples */

	bool shows_progress; /* may be set before it is opened */
	struct progress progress;
	u64 unreported, resident; /* bytes that the current pass has read */
	bool is_read_behind; /* by another thread than the pass's, so pages are kept for longer */
	uintptr_t lowest, highest; /* around the resident ones; both 0 if there are none */
};

/* Maps @size bytes of a file as one more segment. */
struct error *recording__map(struct recording *recording, int fd, u64 size, u64 offset,
			     struct cursor *bytes);

/* The offset of a record in the file, or in the decompressed stream. */
u64 recording__offset_of(const struct recording *recording, const struct record *record);
/* The error for a record that is too short for its type. */
struct error *recording__short_record_error(const struct recording *recording,
					    const struct record *record);

/* Fails with "the samples have no @what" unless all sampled events have this PERF_SAMPLE_ bit. */
struct error *recording__require(const struct recording *recording, u64 field, const char *what);

/* Fails unless it has an event whose samples tell the state of their thread. */
struct error *recording__require_states(const struct recording *recording);

/* The text of a feature that is one string, or NULL. */
const char *recording__string(const struct recording *recording, enum feature feature);

/* The machine that it was made on, as uname gives it; this one, if it does not say. */
const char *recording__arch(const struct recording *recording);

/* Whether its hostname and kernel release are those of this machine. */
bool recording__is_from_this_host(const struct recording *recording);

/* Whether the recorder's command line has this text in it. */
bool recording__had_option(const struct recording *recording, const char *option);
/* The format of a tracepoint event; NULL for any other. */
const struct tracepoint *recording__tracepoint(const struct recording *recording,
					       const struct event *event);

/* PERF_RECORD_LOST and PERF_RECORD_LOST_SAMPLES count the same losses. */
static inline u64 recording__lost(const struct recording *recording)
{
	return max(recording->lost_records, recording->lost_samples);
}

static inline bool recording__has_hardware_trace(const struct recording *recording)
{
	return recording->counts[RECORD_AUXTRACE] || recording->counts[RECORD_AUXTRACE_INFO];
}

/* Its progress bar, or NULL if none is to be shown. */
static inline struct progress *recording__progress(struct recording *recording)
{
	return recording->shows_progress ? &recording->progress : NULL;
}

#define RECORDING_CHECKPOINT_BYTES (1 << 20)

void recording__start_pass(struct recording *recording, const char *label);
void recording__checkpoint(struct recording *recording);
/* Unmaps the pages that have been read. They come back when they are next touched. */
void recording__drop_pages(struct recording *recording);

/*
 * Call it for all the records of a pass. It updates the progress bar, and bounds the resident size
 * with MADV_DONTNEED.
 */
static inline void recording__advance_within(struct recording *recording, uintptr_t lowest,
					     uintptr_t highest, u64 bytes)
{
	recording->lowest = recording->highest ? min(recording->lowest, lowest) : lowest;
	recording->highest = max(recording->highest, highest);
	recording->unreported += bytes;
	if (unlikely(recording->unreported >= RECORDING_CHECKPOINT_BYTES))
		recording__checkpoint(recording);
}

static inline void recording__advance_over(struct recording *recording, const u8 *start, u64 bytes)
{
	recording__advance_within(recording, (uintptr_t)start, (uintptr_t)start + bytes, bytes);
}

static inline void recording__advance(struct recording *recording, const struct record *record)
{
	recording__advance_over(recording, record->body.next - sizeof(struct perf_event_header),
				record->body.left + sizeof(struct perf_event_header));
}
