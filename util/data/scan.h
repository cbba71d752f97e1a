/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one pass over a recording's records that precedes replay. Private to the reader. */
#pragma once

#include "data/recording.h"

#define EVENT_TYPE_SIZE 72

/* Maps a file for as long as the recording is open. */
struct error *scan__map(struct recording *recording, int fd, struct cursor *bytes);

/*
 * Counts and orders the records in @stream, which lies at @offset in its file, and takes in those
 * that describe the recording. If @open_ended, the last record may be cut.
 */
struct error *scan__records(struct recording *recording, struct cursor stream, u64 offset,
			    bool open_ended);

struct error *scan__check_event_count(u64 count);
void scan__build_id(struct recording *recording, const struct record *record);
/* Old recordings name their events by config. */
void scan__event_type(struct recording *recording, struct cursor entry);
void scan__warn_of_junk(const struct recording *recording, u64 offset, size_t size);
