/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files of --per-event-dump: RECORDING.EVENT.dump for each event. It starts zeroed. */
#pragma once

#include "data/recording.h"
#include "output/output-file.h"

struct event_file {
	struct output_file file;
	struct buf text;
	u64 samples, size;
};

struct event_files {
	VEC(struct event_file) all;
	VEC(struct event_file *) by_event; /* events of one name share a file */
	struct arena arena;
};

/* @input is what the user gave for the recording, which may be a directory, "-" or NULL. */
struct error *event_files__open(struct event_files *files, const struct recording *recording,
				const char *input);
/* Moves what @text has from @start on to the event's file. */
struct error *event_files__take(struct event_files *files, const struct event *event,
				struct buf *text, size_t start);
/* Writes the rest, and says what each file holds. */
struct error *event_files__finish(struct event_files *files);
void event_files__close(struct event_files *files);
