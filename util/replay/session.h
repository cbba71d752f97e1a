/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A recording with all that is learnt from replaying it: the machine, the locations and what the
 * filter hid. replay.h feeds its records to a consumer. A session starts zeroed and owns all of it.
 */
#pragma once

#include "data/recording.h"
#include "machine/machine.h"
#include "reader/unpacked-archive.h"
#include "replay/deferred-chains.h"
#include "replay/gaps.h"
#include "replay/options.h"
#include "replay/quality.h"
#include "replay/weight.h"
#include "sample-filter/filter.h"

struct series;

struct session {
	struct series *series; /* NULL unless it reads several recordings; see series/series.h */
	struct recording recording;
	struct cache cache;
	/* If the input is an archive, its cache is used instead. */
	struct unpacked_archive archive;
	char *jit_dir;
	size_t known_build_ids; /* how many of the recording's build-ids the machine has */

	struct machine machine;
	struct locations locations;
	struct resolver resolver; /* after a replay, it has the kernel's last mappings */
	struct stack_walker stacks;
	struct deferred_chains deferred;
	u64 sample_count; /* that have been replayed */

	struct filter filter;
	weight_vec hidden; /* by event: what the filter hid */
	struct gaps gaps;  /* only with NEEDS_GAPS */
	struct quality quality;
	bool explains; /* session__finish() prints the note of quality.h */
	bool skips_hardware_trace;
};

#define AUTO_SESSION GUARD(session__close)

/* The session is closed after a failure too. */
struct error *session__open(struct session *session, const struct session_options *options);
/* For a series: the first once, and then the other two for each recording, also after a failure. */
struct error *session__open_empty(struct session *session, const struct session_options *options);
struct error *session__open_recording(struct session *session,
				      const struct session_options *options);
void session__close_recording(struct session *session);
/* A session with no file, whose records come in batches. @tracing_data is borrowed. */
struct error *session__open_live(struct session *session, const struct session_options *options,
				 const struct event_list *events, struct cursor tracing_data);
/* Reads the next window of a stream, or all the rest. No pass may be under way. */
struct error *session__read_more(struct session *session, bool to_end);
u32 session__search_kernel(struct session *session, u64 address);

/* During a replay: the location of an address in the kernel or a module, as they are mapped now. */
static inline u32 session__locate_in_kernel(struct session *session, u64 address)
{
	u32 version = session->machine.kernel.modules.version;
	const struct recent_location *recent =
		resolver__recent(&session->resolver, version, address);

	if (recent->address == address && recent->version == version && version)
		return recent->id;
	return session__search_kernel(session, address);
}

void session__apply_guest_sample(struct session *session, const struct record *record,
				 struct sample *sample, struct map_snapshot *maps);

/* Applies a sample to the machine. Gives its thread, and the mappings that it saw. */
static inline struct thread *session__apply_sample(struct session *session,
						   const struct record *record,
						   struct sample *sample, struct map_snapshot *maps)
{
	struct thread *thread = machine__apply_sample(&session->machine, sample);

	*maps = machine__snapshot(&session->machine, thread);
	if (unlikely(cpumode__is_guest(sample__cpumode(sample)) ||
		     session->machine.guests.by_pid.len))
		session__apply_guest_sample(session, record, sample, maps);
	return thread;
}

/* After a replay: whether the end of the recording is missing. */
bool session__is_cut_short(const struct session *session);
/* After a replay: whether it is of a command that did not run to its end. */
bool session__was_interrupted(const struct session *session);
/* Warns of the records that the kernel dropped or throttled. */
void session__warn_of_losses(const struct session *session);
/* Warns of each pattern that matched nothing, and of a --switch-on that never came. */
void session__warn_of_idle_filters(const struct session *session);
/* Warns of the samples and the records of the recording that could not be used. */
void session__warn_of_skipped(struct session *session);
/* Once the results are out: warns of what was left out of them. */
struct error *session__finish(struct session *session);
void session__close(struct session *session);
