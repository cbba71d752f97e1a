/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For --switch-output: when to finish one file and start the next, and which files to keep. */
#pragma once

#include "measure/source.h"

struct rotation {
	bool enabled, on_signal;
	u64 size, nanoseconds; /* 0 for never */
	string_vec events;     /* as for -e; a hit of any of them */
	u64 max_files;	       /* 0 for all */
};

/* Parses --switch-output. It has the form of an option's callback. */
struct error *rotation__parse(void *rotation, const char *text);
struct error *rotation__check(const struct rotation *rotation);

/* It starts zeroed but for ->rotation, and must not move. */
struct rotator {
	const struct rotation *rotation;

	struct selection selection; /* of the events that are not recorded */
	struct counters counters;
	struct rings rings;
	bool event_has_fired;
	u64 file_started, samples_before;
	VEC(char *) files; /* those that are kept, the oldest first */
};

/* Call it between source__open() and source__start(). */
struct error *rotator__open(struct rotator *rotator, struct source *source);
void rotator__start_file(struct rotator *rotator, const struct source *source);
bool rotator__is_due(const struct rotator *rotator, const struct source *source, u64 file_size);
/* How long the file may last from now on, but at most @longest_ms. */
int rotator__wait_ms(const struct rotator *rotator, int longest_ms);
/* Notes a finished file, and deletes the oldest if that makes too many. */
void rotator__keep_file(struct rotator *rotator, const char *name);
void rotator__close(struct rotator *rotator);
