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
	bool is_unpacked;   /* the records in hand came out of compressed ones */
	bool is_compressed; /* there have been some, so the rest is about what they unpack to */
	VEC(struct compressed_record) compressed; /* for the caller to unpack */
	u32 rounds;				  /* FINISHED_ROUND records */
	u64 latest_time;
};

/*
 * Counts and orders the records in @records, which lie at @offset, and takes in those that describe
 * the recording. It leaves in @records what is no whole record.
 */
struct error *scan__records(struct scan *scan, struct recording *recording, struct cursor *records,
			    u64 offset, bool open_ended);
/* Judges what was left at the end. If @open_ended, the last record may be cut. */
struct error *scan__check_remainder(struct recording *recording, struct cursor rest, u64 offset,
				    bool open_ended);
struct error *scan__check_event_count(u64 count);
void scan__build_id(struct recording *recording, const struct record *record);
/* Old recordings name their events by config. */
void scan__event_type(struct recording *recording, struct cursor entry);
void scan__warn_of_junk(const struct recording *recording, u64 offset, size_t size);
