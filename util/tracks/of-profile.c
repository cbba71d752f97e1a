// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracks/of-profile.h"

#include "series/series.h"

static void add_frames(struct tracks *tracks, const struct profile *profile)
{
	const char *file = NULL;
	u32 file_id = 0;

	vec__resize(&tracks->frames, profile->index_of.len);
	for (size_t i = 0; i < profile->locations.len; i++) {
		u32 id = profile->locations.items[i];
		struct track_frame *frame = &tracks->frames.items[id];
		const struct profile_source *source = &profile->sources[i];

		if (source->file != file)
			file_id = tracks__add_text(tracks, file = source->file);
		*frame = tracks__describe(tracks, &profile->session->locations, id);
		frame->file = file_id;
		frame->line = source->line;
		frame->start_line = source->start_line;
	}
}

static u32 add_event(struct tracks *tracks, const struct event *event)
{
	vec__push(&tracks->events,
		  { tracks__add_text(tracks, event->name), event__counts_time(event) });
	return tracks->events.len - 1;
}

static void add_samples(struct tracks *tracks, const struct profile *profile)
{
	const struct event *first = profile__first_event(profile);
	AUTO_FREE u32 *events = xcalloc(profile->totals.len, sizeof(*events));

	if (!first)
		return;
	add_event(tracks, first);
	for (u32 i = 0; i < profile->totals.len; i++)
		if (i != first->index && profile->totals.items[i].samples)
			events[i] = add_event(tracks, profile__event(profile, i));
	vec__reserve(&tracks->stacks, profile->stacks.len);
	vec__for_each(stack, &profile->stacks)
		vec__push(&tracks->stacks, { stack->frames, stack->depth, stack->state });
	vec__reserve(&tracks->samples, profile->timeline->samples.all.len);
	vec__for_each(sample, &profile->timeline->samples.all) {
		const struct profile_stack *stack = &profile->stacks.items[sample->stack];

		vec__push(&tracks->samples, { sample->time, sample->period,
					      profile->threads.items[stack->thread].track,
					      sample->stack + 1, events[stack->event] });
	}
}

/* A long wait may have several samples. */
static void add_wait(struct tracks *tracks, const struct track_sample *sample)
{
	struct track *track = &tracks->all.items[sample->track];
	struct slice *last = track->slices.len ? vec__last(&track->slices) : NULL;
	struct slice slice =
		tracks__state_slice(tracks, tracks__stack(tracks, sample->stack)->state,
				    sample->time - min(sample->period, sample->time), sample->time);

	slice.stack = sample->stack;
	if (last && last->stack == slice.stack && last->end == slice.start)
		last->end = slice.end;
	else
		tracks__add_slice(tracks, sample->track, slice);
}

/* Only samples tell why a thread was blocked. Their waits are taken with their stacks. */
static void add_states(struct tracks *tracks, const struct timeline *timeline)
{
	bool has_sampled_waits = false;

	vec__for_each(sample, &tracks->samples) {
		if (tracks__stack(tracks, sample->stack)->state > THREAD_RUNNING) {
			add_wait(tracks, sample);
			has_sampled_waits = true;
		}
	}
	vec__for_each(span, &timeline->spans.all)
		if (!has_sampled_waits || span->state <= THREAD_RUNNING)
			tracks__add_slice(
				tracks, span->track,
				tracks__state_slice(tracks, span->state, span->start, span->end));
}

/* A marker is a sample too, which is known by its time, its track and its event. */
static u64 key_of(u64 time, u32 track, u32 event)
{
	return hash__bytes((u64[]){ time, track, event }, 3 * sizeof(u64));
}

static void add_markers(struct tracks *tracks, const struct profile *profile)
{
	const struct timeline *timeline = profile->timeline;
	AUTO_HASHMAP struct hashmap stacks = {}; /* the id plus one; 1 if samples disagree */

	vec__for_each(sample, &timeline->samples.all) {
		const struct profile_stack *stack = &profile->stacks.items[sample->stack];

		if (!timeline->markers.len || stack->depth == 1 ||
		    profile__event(profile, stack->event)->attr.type != PERF_TYPE_TRACEPOINT)
			continue;

		u64 key = key_of(sample->time, profile->threads.items[stack->thread].track,
				 stack->event);
		u64 known = hashmap__get(&stacks, key), own = sample->stack + 2ULL;

		hashmap__set(&stacks, key, known && known != own ? 1 : own);
	}
	vec__for_each(marker, &timeline->markers) {
		u64 stack =
			hashmap__get(&stacks, key_of(marker->time, marker->track, marker->event));
		struct slice slice = { &slice_type__hit, marker->time,
				       .name = tracks__add_text(
					       tracks,
					       profile__event(profile, marker->event)->name),
				       .stack = stack ? stack - 1 : 0, .is_instant = true };

		*slice.values =
			tracks__add_text(tracks, intern__get(&timeline->fields, marker->fields));
		tracks__add_slice(tracks, marker->track, slice);
	}
}

static int compare_ends(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return compare(a->end, b->end) ?: compare(a->start, b->start);
}

void tracks__add_profile(struct tracks *tracks, const struct profile *profile)
{
	const struct timeline *timeline = profile->timeline;
	const struct session *session = profile->session;

	tracks__name_after(tracks, &session->recording);
	if (session->series && series__has_several(session->series))
		tracks->title = "several recordings";
	tracks->date = profile__date(profile);
	for (u32 i = 0; i < timeline->tracks.len; i++) {
		const struct timeline_track *track = &timeline->tracks.items[i];

		tracks__add(tracks,
			    (struct track){ track->pid, track->tid, track->origin,
					    .name = tracks__add_text(
						    tracks, timeline__track_name(timeline, i)) });
	}
	add_frames(tracks, profile);
	add_samples(tracks, profile);
	add_states(tracks, timeline);
	add_markers(tracks, profile);
	vec__for_each(track, &tracks->all)
		vec__sort(&track->slices, compare_ends);
}
