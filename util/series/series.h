/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The recordings that a command names, read one after the other into one session. Its dsos,
 * locations, names and filter last, while each recording has threads and mappings of its own. One
 * that cannot be read is reported, and the others go on.
 *
 * While none is open, the session's recording stands for them all: it has their merged events and
 * their totals, and no records. With only one recording the session is an ordinary one, whose
 * ->series is NULL. A series starts zeroed but for ->session, which it borrows.
 */
#pragma once

#include "data/origin.h"
#include "replay/consumer.h"
#include "replay/session.h"
#include "series/events.h"

struct series_options {
	string_vec operands;	   /* paths, globs and folders; a NULL among them is skipped */
	const char *hosts, *files; /* lists of globs; either may be NULL */
	bool keeps_addresses;	   /* in the kernel, a location has the address that was sampled */
};

#define SERIES_FILTER_OPTIONS(options)                               \
	OPT_GROUP(OPT_STRING(0, "hosts", &(options)->hosts, "globs", \
			     "only the recordings of these hosts"),  \
		  OPT_STRING(0, "files", &(options)->files, "globs", "only these recordings"))

/* In place of INPUT_OPTIONS. @input is a struct session_options. */
#define SERIES_OPTIONS(options, input)                                                             \
	OPT_GROUP(OPT_LIST('i', "input", &(options)->operands, "file",                             \
			   "a recording, a glob or a folder (default: perf.data)",                 \
			   .takes_files = true),                                                   \
		  OPT_FLAG('f', "force", &(input)->force, "read it even if another user owns it"), \
		  SERIES_FILTER_OPTIONS(options))

static inline void series_options__free(struct series_options *options)
{
	vec__free(&options->operands);
}

struct series_input {
	const char *path;
	struct stat stat;
	u32 host, origin; /* see series__host() and series__origin() */
	bool is_from_this_host;
	u64 lost;
	enum {
		INPUT_WHOLE,
		INPUT_PARTIAL,
		INPUT_LEFT_OUT
	} state;
};

struct series_hook {
	struct error *(*call)(void *state);
	void *state;
};

struct series {
	struct session *session;
	struct series_hook on_open; /* optional: for each recording that series__replay() opens */

	struct session_options options;
	const struct series_options *chosen;
	string_vec paths;  /* all that are named */
	bool is_of_search; /* by a folder or a glob, so that there might have been several */
	VEC(struct series_input) inputs; /* those that --hosts and --files leave */
	struct series_input *open;	 /* or NULL */
	bool is_used; /* a part of the open one is in the result, even if it fails */
	bool stops; /* the visitor's error is not the fault of the open one, and ends the series */
	struct recording merged; /* while one is open */
	weight_vec hidden;	 /* the same, of the session */
	struct merged_events events;
	struct intern_table hosts, origin_keys;
	VEC(struct origin) origins;
	size_t stackless; /* how many have no stacks */
	u64 date;	  /* of the earliest; 0 if none tells */
	struct progress progress;
	struct arena arena;
};

#define AUTO_SERIES GUARD(series__free)

/* Sets ->paths. Without operands it has @usual, unless that is NULL. It borrows @chosen. */
struct error *series__find(struct series *series, const struct series_options *chosen,
			   const char *usual);
/* After that: opens the session. */
struct error *series__open(struct series *series, const struct session_options *options);

static inline bool series__has_several(const struct series *series)
{
	return series->paths.len > 1;
}

/* Opens each recording in turn for @visit. It fails if none can be used. */
struct error *series__for_each(struct series *series, struct series_hook visit);
/*
 * Replays the open recording of a session, or else each in turn, with @check before it. The
 * consumer of them all tells events apart by their ->merged_index.
 */
struct error *series__replay(struct session *session, struct consumer consumer,
			     struct series_hook check);
/* Warns of the records that the kernel dropped or throttled. */
void series__warn_of_losses(const struct series *series);
/* Once the results are out: fails with status 3 unless every recording was read whole. */
struct error *series__check_complete(const struct series *series);
void series__free(struct series *series);

/* The rest work for any session. */

/* Whether its recording stands for several. */
static inline bool series__is_merged(const struct session *session)
{
	return session->series && !session->series->open;
}

/* During a replay: the ids of the recording, of its host, and of its host and labels together. */
static inline u32 series__file_id(const struct session *session)
{
	return session->series ? session->series->open - session->series->inputs.items : 0;
}

static inline u32 series__host_id(const struct session *session)
{
	return session->series ? session->series->open->host : 0;
}

static inline u32 series__origin_id(const struct session *session)
{
	return session->series ? session->series->open->origin : 0;
}

/* What those ids stand for. The texts are not yet safe for a terminal. */
const char *series__file(const struct session *session, u32 id);
const char *series__host(const struct session *session, u32 id);
struct origin series__origin(const struct session *session, u32 id);

/* Whether each recording has either both of these events or neither. */
bool series__has_together(const struct session *session, u32 event, u32 other);
/* Appends the names of an event's fields. Returns false unless it is a tracepoint with a format. */
bool series__field_names(const struct session *session, const struct event *event,
			 string_vec *names);
