/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The view of counts that every export format is made from: a recording's distinct (event, thread,
 * state, stack), with lists of the threads, locations and dsos in them. It starts zeroed, borrows
 * the session, and owns the rest.
 */
#pragma once

#include "data/thread-state.h"
#include "profile/counts.h"
#include "timeline/timeline.h"

struct profile_thread {
	s32 pid, tid;
	const char *name; /* safe for a terminal; a thread that was renamed is listed twice */
	u64 origin;	  /* see series__origin(). It is as wide as to leave no padding. */
	u32 run;	  /* with ->by_run, see series__file_id() */
	u32 track;	  /* with a timeline, an index into its tracks */
};

struct profile_stack {
	u32 event, thread;
	const u32 *frames; /* locations, innermost first; at least one */
	u32 depth;
	u32 location; /* with ->has_self, the one that was sampled; it need not be in ->locations */
	enum thread_state state : 8; /* THREAD_UNKNOWN unless the event has states */
	bool shows_inlines; /* an event may have DWARF stacks in only some recordings of a series */
	struct weight weight;
	const char *cgroup; /* with ->by_cgroup, its path if that is known; else NULL */
};

/* What is not known is 0. */
struct profile_source {
	const char *file;     /* safe for a terminal */
	u32 line, start_line; /* the second is where its function is declared */
};

struct profile {
	bool relative;	/* optional: ->unfiltered_totals equals ->totals */
	bool by_cgroup; /* optional: samples of different cgroups are kept apart */
	bool has_lines; /* optional: ->sources is filled in */
	bool by_run;	/* optional: the recordings of a series have threads of their own */
	/*
	 * Optional: the innermost frame that is not inlined is always in the function that a text
	 * report gives Self to. That is added to a call chain that lacks it.
	 */
	bool has_self;
	struct timeline *timeline; /* optional: it is filled in too */
	struct session *session;
	VEC(struct profile_stack) stacks; /* in the order of their first samples */
	VEC(struct profile_thread) threads;
	weight_vec totals;	      /* by event */
	weight_vec unfiltered_totals; /* by event: the denominator of percentages */
	u32_vec locations;	      /* those on a stack, all resolved */
	u32_vec index_of;	      /* by location: its index in ->locations, plus one */
	VEC(const struct dso *) dsos; /* of those locations, the one with the most samples first */
	u32_vec dso_indexes;	      /* by the dso's index */
	VEC(u32_vec) in_dso;	      /* for each of ->dsos, its indexes in ->locations */
	struct profile_source *sources; /* by the index in ->locations */
	bool has_cut_stacks; /* some may end in an inlined frame, where @max_stack was reached */
	u64 span_start;	     /* of the earliest sample that has a state, or UINT64_MAX */
	bool shows_inlines;  /* in any stack */
	struct counts counts;
	struct arena arena; /* for files, and stacks that inlined frames have lengthened */
};

#define AUTO_PROFILE GUARD(profile__free)

/*
 * Replays the session, keeping at most @max_stack frames of a stack, and only the samples of @only
 * unless that is NULL.
 */
struct error *profile__collect(struct profile *profile, struct session *session,
			       const struct event *only, size_t max_stack);
/*
 * Its last step: adds inlined frames to the stacks, and lists and resolves their locations, dsos
 * and sources. It uses every CPU, and the result does not depend on their number.
 */
void profile__resolve_frames(struct profile *profile, size_t max_stack);
void profile__free(struct profile *profile);

/* The first event of the recording that has samples, be they hidden or not; else NULL. */
const struct event *profile__first_event(const struct profile *profile);
/*
 * From the recording's first sample, or the start of a span, to its last, in nanoseconds. Those of
 * several recordings add up.
 */
u64 profile__duration(const struct profile *profile);
/* When that time starts, in nanoseconds since 1970, or 0 if the recording does not tell. */
u64 profile__date(const struct profile *profile);

/* A location's index in ->locations. */
static inline u32 profile__location_index(const struct profile *profile, u32 location)
{
	return profile->index_of.items[location] - 1;
}

/* A dso's index in ->dsos. */
static inline u32 profile__dso_index(const struct profile *profile, const struct dso *dso)
{
	return profile->dso_indexes.items[dso->index];
}

/* Empty if the build-id is not known. */
static inline struct build_id_text dso__build_id_text(const struct dso *dso)
{
	return build_id__is_known(&dso->id) ? build_id__format(&dso->id) : (struct build_id_text){};
}

static inline const struct location *profile__location(const struct profile *profile, u32 id)
{
	return locations__get(&profile->session->locations, id);
}

static inline const struct event *profile__event(const struct profile *profile, u32 index)
{
	return profile->session->recording.events.all.items[index];
}

static inline const char *event__unit(const struct event *event)
{
	return event__counts_time(event) ? "nanoseconds" : "count";
}
