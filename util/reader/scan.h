/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one pass over records that precedes their replay. Private to the reader. */
#pragma once

#include "data/recording.h"

#define EVENT_TYPE_SIZE 72

/* The payload of a COMPRESSED record; or with no ->bytes.next a FINISHED_ROUND among those. */
struct compressed_record {
	struct cursor bytes;
	u64 offset;
};

/* It starts zeroed. */
struct scan {
	bool is_decompressed; /* the records being scanned were decompressed */
	bool is_compressed; /* COMPRESSED was seen; the members below then describe its contents */
	VEC(struct compressed_record) compressed; /* for the caller to decompress */
	u32 rounds;				  /* FINISHED_ROUND records */
	u64 latest_time;
};

/*
 * Counts and orders the records in @records, which lie at @offset, and applies the header records
 * (ATTR, FEATURE, BUILD_ID...). A trailing partial record is left in @records.
 */
struct error *scan__records(struct scan *scan, struct recording *recording, struct cursor *records,
			    u64 offset, bool open_ended);
/* Checks the bytes after the last whole record. If @open_ended, a truncated record is no error. */
struct error *scan__check_remainder(struct recording *recording, struct cursor rest, u64 offset,
				    bool open_ended);
struct error *scan__check_event_count(u64 count);
void scan__build_id(struct recording *recording, const struct record *record);
/* Old recordings name their tracepoints in EVENT_TYPE entries, keyed by attr.config. */
void scan__event_type(struct recording *recording, struct cursor entry);
void scan__warn_of_junk(const struct recording *recording, u64 offset, size_t size);
