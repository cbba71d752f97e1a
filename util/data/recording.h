/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A perf.data that is open for reading. Opening it maps the file and scans it once, so that its
 * events, features and build-ids are all known before the first record is replayed. It owns the
 * mapped bytes, into which its records and strings point.
 */
#pragma once

#include "data/order.h"
#include "data/records.h"
#include "data/tracing.h"
#include "io/file.h"
#include "io/mapping.h"
#include "io/progress.h"

struct recording {
	char *path;
	struct stat stat;
	struct file_header header; /* in this machine's byte order; zero for a pipe */
	char *kallsyms;		   /* the path of the copy in its folder, or NULL */
	bool is_pipe;
	bool is_foreign; /* in the other byte order */
	bool unfinished; /* its writer never closed it, or it was cut afterwards */
	VEC(struct mapping) mappings;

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
	u64 unreported, resident; /* bytes that the pass in hand has gone over */
};

#define AUTO_RECORDING GUARD(recording__close)

/*
 * @recording starts zeroed, and is closed after a failure too. Unless @force is set, a file that
 * belongs to neither the user nor root is refused. The path "-" is standard input, and
 * NULL is that too if a recording is piped in, else perf.data.
 */
struct error *recording__open(struct recording *recording, const char *path, bool force);
void recording__close(struct recording *recording);

/* The offset of a record in the file, or in what its compressed records unpack to. */
u64 recording__offset_of(const struct recording *recording, const struct record *record);
/* The error for a record that is too short for its kind. */
struct error *recording__damage(const struct recording *recording, const struct record *record);

/* Fails, saying that the samples have no @lack, unless they all have this field. */
struct error *recording__require(const struct recording *recording, u64 field, const char *lack);

/* The text of a feature that is one string, or NULL. */
const char *recording__string(const struct recording *recording, enum feature feature);

/* Whether it has the name and the kernel of this machine. */
bool recording__was_made_here(const struct recording *recording);

/* The format of a tracepoint event; NULL for any other. */
const struct tracepoint *recording__tracepoint(const struct recording *recording,
					       const struct event *event);

/* The two kinds of record that tell of losses count the same ones. */
static inline u64 recording__lost(const struct recording *recording)
{
	return max(recording->lost_records, recording->lost_samples);
}

#define RECORDING_STRIDE (1 << 20)

void recording__start_pass(struct recording *recording, const char *label);
void recording__end_stride(struct recording *recording);

/* Each pass tells of every record. That moves the bar, and keeps a large file out of memory. */
static inline void recording__pass_over(struct recording *recording, const struct record *record)
{
	recording->unreported += record->body.left + sizeof(struct perf_event_header);
	if (unlikely(recording->unreported >= RECORDING_STRIDE))
		recording__end_stride(recording);
}
