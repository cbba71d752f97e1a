/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the analyses of sched, lock, kmem, kvm and timechart share: their options, a session with
 * its gaps, the output, and the report of what was left out. A command calls
 *
 *	analysis__open(), analysis__replay() and analysis__finish()
 *
 * and prints through ->rows between the first and the last. The analysis owns all of it.
 */
#pragma once

#include "output/pager.h"
#include "output/rows.h"
#include "replay/replay.h"

struct analysis {
	struct reading_options options;
	const char *recorder; /* the command that records what it needs: "kperf sched record" */

	struct session session;
	struct rows rows;
	struct pager pager;
	const char *caveat; /* what may be wrong because it is not of the whole machine; or NULL */
	u64 broken_pairs;   /* left out because an event between their ends is missing */
};

#define AUTO_ANALYSIS GUARD(analysis__close)

#define JSON_FORMAT_OPTION(is_json) \
	OPT_ENUM(0, "format", is_json, VALUES("text", "json"), "print tables or JSON")

/* For a command with subcommands and for each of those, so that they may stand on either side. */
#define ANALYSIS_OPTIONS(reading) \
	ANALYSIS_OPTIONS_WITH(reading, JSON_FORMAT_OPTION(&(reading)->is_json))

/* The same with another row for --format. */
#define ANALYSIS_OPTIONS_WITH(reading, ...)                                                       \
	OPT_GROUP(                                                                                \
		INPUT_OPTIONS(&(reading)->input), __VA_ARGS__,                                    \
		OPT_FLAG('D', "dump-raw-trace", &(reading)->dumps, "print every record instead"), \
		OPT_FLAG('q', "quiet", &(reading)->quiet, "print no warnings or notes"),          \
		OPT_COUNT('v', "verbose", &(reading)->verbose,                                    \
			  "show more, and say where "                                             \
			  "missing files were looked for"))

/* With -D it prints the records, and returns an error with status 0. */
struct error *analysis__open(struct analysis *analysis);
/* Whether the recording has the tracepoint "SYSTEM:NAME". */
bool analysis__has_event(const struct analysis *analysis, const char *name);
/* If it does not, the error names the ->recorder. */
struct error *analysis__require(const struct analysis *analysis, const char *name);
/* The same for the stacks of that event. */
struct error *analysis__require_stacks(const struct analysis *analysis, const char *name);
/*
 * Replays with times, CPUs and gaps. The consumer gets what the session's filter would hide too,
 * since it needs every event to follow a task, and filters what it shows.
 */
struct error *analysis__replay(struct analysis *analysis, struct consumer consumer);
/*
 * Appends what the event's own format prints after "FIELD=" for a number field of the handler, such
 * as the names of flags, which differ between kernels. It is slow, so keep the answer.
 */
void analysis__print_field(struct analysis *analysis, const struct hit *hit, size_t index,
			   struct buf *out);
/* False if it was recorded with -C. */
bool analysis__has_all_cpus(const struct analysis *analysis);
/* After the replay: false if it is of only some tasks. */
bool analysis__has_all_tasks(const struct analysis *analysis);
/* Ends the output, and says what was lost. */
struct error *analysis__finish(struct analysis *analysis);
/* The same for a live run, which has a session of its own. */
struct error *analysis__finish_output(struct analysis *analysis, u64 lost_records);
void analysis__close(struct analysis *analysis);

/* Whether nothing was lost on @cpu, or on ANY_CPU, between two events. Else it is counted. */
static inline bool analysis__is_whole(struct analysis *analysis, s32 cpu, u64 start, u64 end)
{
	bool is_broken = gaps__overlap(&analysis->session.gaps, cpu, start, end);

	analysis->broken_pairs += is_broken;
	return !is_broken;
}
