// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracks/tracks.h"

#include "base/text.h"
#include "data/origin.h"

/* clang-format off */
#define STATE_FIELDS .fields = { { "cpu", true }, { "priority", true }, { .key = "cut" } }
/* clang-format on */

const struct slice_type slice_type__hit = {
	"event", CATEGORY_EVENT, true, "{marker.data.fields}", { { .key = "fields" } }
};

const struct slice_type *slice_type__of_state(enum thread_state state)
{
	static const struct slice_type types[THREAD_STATE_COUNT] = {
		[THREAD_UNKNOWN] = { "unknown", CATEGORY_OTHER, false, STATE_FIELDS },
		[THREAD_RUNNING] = { "running", CATEGORY_RUNNING, true, STATE_FIELDS },
		[THREAD_RUNNABLE] = { "runnable", CATEGORY_RUNNABLE, false, STATE_FIELDS },
		[THREAD_SLEEPING] = { "sleeping", CATEGORY_SLEEPING, false, STATE_FIELDS },
		[THREAD_IN_IO] = { "io", CATEGORY_IO, false, STATE_FIELDS },
	};

	return &types[state];
}

struct slice tracks__state_slice(struct tracks *tracks, enum thread_state state, u64 start, u64 end)
{
	return (struct slice){ slice_type__of_state(state), start, end,
			       .name = tracks__add_text(tracks, state ? thread_state__name(state) :
									"waiting") };
}

u32 tracks__add(struct tracks *tracks, struct track track)
{
	vec__push(&tracks->all, track);
	return tracks->all.len - 1;
}

static u32 find_track(struct tracks *tracks, struct track track)
{
	u32 key[] = { track.is_cpu, track.origin, track.pid, track.tid }, id;

	if (intern__insert(&tracks->track_keys, key, sizeof(key), &id))
		vec__push(&tracks->by_key, tracks__add(tracks, track));
	return tracks->by_key.items[id];
}

u32 tracks__thread(struct tracks *tracks, u32 origin, s32 pid, s32 tid)
{
	return find_track(tracks, (struct track){ pid, tid, .origin = origin });
}

u32 tracks__cpu(struct tracks *tracks, s32 cpu)
{
	u32 index = find_track(tracks, (struct track){ .tid = cpu, .is_cpu = true });

	if (!tracks->all.items[index].name) {
		AUTO_FREE char *name = xasprintf("CPU %d", cpu);

		tracks->all.items[index].name = tracks__add_text(tracks, name);
	}
	return index;
}

u32 tracks__add_text(struct tracks *tracks, const char *text)
{
	struct buf *safe = &tracks->scratch_text;

	if (!text || !*text)
		return 0;
	safe->len = 0;
	buf__text(safe, text);
	return 1 + intern__add(&tracks->texts, safe->data, safe->len);
}

void tracks__add_slice(struct tracks *tracks, u32 track, struct slice slice)
{
	slice.end = slice.is_instant ? slice.start : max(slice.start, slice.end);
	vec__push(&tracks->all.items[track].slices, slice);
}

static u32 binary_of(struct tracks *tracks, const struct dso *dso)
{
	u64 known = hashmap__get(&tracks->by_dso, (uintptr_t)dso);

	if (known)
		return known - 1;

	struct track_binary binary = { tracks__add_text(tracks, dso->key.path),
				       .name = tracks__add_text(tracks, dso->short_name) };

	if (build_id__is_known(&dso->id))
		binary.build_id = tracks__add_text(tracks, build_id__format(&dso->id).text);

	u32 index = intern__add(&tracks->binaries, &binary, sizeof(binary));

	hashmap__set(&tracks->by_dso, (uintptr_t)dso, index + 1ULL);
	return index;
}

static enum track_category category_of(const struct dso *dso)
{
	if (dso->kind == DSO_JIT || dso->kind == DSO_JITDUMP)
		return CATEGORY_JIT;
	return dso->level == 'k' || dso->level == 'g' ? CATEGORY_KERNEL :
	       dso->kind == DSO_UNKNOWN		      ? CATEGORY_OTHER :
							CATEGORY_USER;
}

static u32 name_of(struct tracks *tracks, const struct location *location)
{
	const char *binary = location->dso->short_name;

	if (location->name && *location->name)
		return tracks__add_text(tracks, location->name);

	AUTO_FREE char *name = xasprintf(*binary == '[' ? "%s" : "[%s]", binary);

	return tracks__add_text(tracks, name);
}

struct track_frame tracks__describe(struct tracks *tracks, const struct locations *locations,
				    u32 id)
{
	const struct location *location = locations__get(locations, id);
	struct track_frame frame = { location->address, name_of(tracks, location),
				     .binary = binary_of(tracks, location->dso),
				     .category = category_of(location->dso) };

	while (locations__get(locations, id + frame.inline_depth)->is_inlined)
		frame.inline_depth++;
	if (frame.inline_depth)
		frame.symbol = name_of(tracks, locations__get(locations, id + frame.inline_depth));
	return frame;
}

static u32 frame_of(struct tracks *tracks, struct locations *locations, u32 id)
{
	u32 index;

	if (id >= tracks->by_location.len)
		vec__resize(&tracks->by_location, id + 1ULL);
	if (tracks->by_location.items[id])
		return tracks->by_location.items[id] - 1;
	locations__resolve(locations, id);

	struct track_frame frame = tracks__describe(tracks, locations, id);

	if (intern__insert(&tracks->frame_keys, &frame, sizeof(frame), &index))
		vec__push(&tracks->frames, frame);
	tracks->by_location.items[id] = index + 1;
	return index;
}

u32 tracks__add_stack(struct tracks *tracks, struct locations *locations, const u32 *ids,
		      size_t depth)
{
	u32_vec *frames = &tracks->scratch_frames;
	u32 index;

	if (!depth)
		return 0;
	frames->len = 0;
	for (size_t i = 0; i < depth; i++)
		vec__push(frames, frame_of(tracks, locations, ids[i]));
	if (intern__insert(&tracks->stack_keys, frames->items, depth * sizeof(u32), &index))
		vec__push(&tracks->stacks,
			  { intern__get(&tracks->stack_keys, index), .depth = depth });
	return index + 1;
}

void tracks__count_stack(struct tracks *tracks, u32 track, const char *event, u64 time, u32 stack)
{
	if (!stack)
		return;
	if (!tracks->events.len)
		vec__push(&tracks->events, { .name = tracks__add_text(tracks, event) });
	if (tracks->samples.len)
		time = max(time, vec__last(&tracks->samples)->time);
	vec__push(&tracks->samples, { time, 1, track, .stack = stack });
}

void tracks__name_after(struct tracks *tracks, const struct recording *recording)
{
	tracks->title = recording->is_live ? "kperf" : path__base(recording->path);
	tracks->date = recording__origin(recording).date;
}

void tracks__forget_ids(struct tracks *tracks)
{
	tracks->by_location.len = 0;
	hashmap__free(&tracks->by_dso);
	tracks->by_dso = (struct hashmap){};
}

void tracks__free(struct tracks *tracks)
{
	vec__for_each(track, &tracks->all)
		vec__free(&track->slices);
	vec__free(&tracks->all);
	vec__free(&tracks->events);
	vec__free(&tracks->samples);
	vec__free(&tracks->stacks);
	vec__free(&tracks->frames);
	intern__free(&tracks->binaries);
	intern__free(&tracks->texts);
	intern__free(&tracks->track_keys);
	intern__free(&tracks->frame_keys);
	intern__free(&tracks->stack_keys);
	vec__free(&tracks->by_key);
	vec__free(&tracks->by_location);
	hashmap__free(&tracks->by_dso);
	vec__free(&tracks->scratch_frames);
	buf__free(&tracks->scratch_text);
}
