/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a reader needs to know of a trace apart from its events. Each note is a synthesized sample
 * of the event NOTES_EVENT; see Documentation/formats.md.
 */
#pragma once

#include "data/records.h"
#include "data/sample.h"

#define NOTES_EVENT "trace:notes"
#define NOTES_SAMPLE_TYPE                                                               \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)

enum note_kind {
	NOTE_CHOICE,		  /* the calls that -e named */
	NOTE_DECLARATIONS,	  /* a line for each call from this number on */
	NOTE_FOLLOWS_DESCRIPTORS, /* all calls that change a descriptor are recorded */
	NOTE_DESCRIPTOR,	  /* one that the sample's process had at the start */
	NOTE_WAITING_CALL,	  /* of the thread with this number, as in /proc/TID/syscall */
	NOTE_UNNAMED_DESCRIPTORS, /* those of the sample's process could not be followed */
	NOTE_IGNORED_PROCESS,	  /* the one with this number, whose calls are not all there */
};

struct note {
	u32 kind, number;
	const char *text; /* may be NULL for encoding */
	u64 since;	  /* it was read from /proc before this time */
	bool closes_on_exec;
};

/* The time that a sample by this clock would get now. */
u64 notes__now(int clock);
void note__encode(const struct record_maker *maker, s32 pid, const struct note *note);
/* Returns false if it is damaged. The text points into the sample. */
bool note__decode(const struct sample *sample, struct note *note);
/* @declarations has the text of each by its number. */
void notes__add_declarations(const struct record_maker *maker, const struct hashmap *declarations);
/* Describes the descriptors of a running process. @clock is that of the samples. */
void notes__add_process(const struct record_maker *maker, int pid, int clock);
/* The same for a child of ours that has yet to exec, and will have all ours but @replaced. */
void notes__add_child(const struct record_maker *maker, int pid, int replaced);
/* Describes the call that a running thread is blocked in, if there is one. */
void notes__add_thread(const struct record_maker *maker, int tid, int clock);
