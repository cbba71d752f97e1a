/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Opens a perf.data. A file is mapped and scanned once, so that its events, features and build-ids
 * are all known before the first record is replayed. A pipe and compressed records cannot be
 * mapped, and may be read a window at a time. A file that was compressed whole is unpacked to a
 * temporary one.
 */
#pragma once

#include "data/recording.h"

#define AUTO_RECORDING GUARD(recording__close)

struct read_options {
	bool force;	   /* read a file that belongs to neither the user nor root */
	bool in_windows;   /* the caller calls recording__read_window() while there is a ->stream */
	bool keeps_rounds; /* see struct order; not with ->in_windows */
	bool skips_records; /* where its events and features can be known without them */
	const char *name;   /* for messages, in place of the path; optional */
};

/*
 * @recording starts zeroed, and is closed after a failure too. The path "-" is standard input, and
 * NULL is that too if a recording is piped in, else perf.data.
 */
struct error *recording__open(struct recording *recording, const char *path,
			      struct read_options options);
/* Frees the segments that ->order no longer refers to, and adds the next window to it. */
struct error *recording__read_window(struct recording *recording);
/* Adds all the rest to ->order, by way of a temporary file. */
struct error *recording__read_rest(struct recording *recording);
void recording__close(struct recording *recording);
