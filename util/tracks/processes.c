// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracks/processes.h"

/* The kernel's ids are below 2^22. */
#define FIRST_SPARE_ID 10000000

struct grouping {
	const struct tracks *tracks;
	struct track_processes processes;
	struct hashmap by_pid; /* and origin: the index of a process, plus one */
	struct hashmap taken;  /* the ids that have been given */
	s32 spare;
};

static s32 claim(struct grouping *grouping, s32 id)
{
	while (id < 0 || hashmap__get(&grouping->taken, id))
		id = grouping->spare++;
	hashmap__set(&grouping->taken, id, true);
	return id;
}

static const char *name_of(struct grouping *grouping, const struct track *track, s32 given,
			   s32 true_id)
{
	const char *name = tracks__text(grouping->tracks, track->name);

	return given == true_id ?
		       name :
		       arena__printf(&grouping->processes.arena, "%s (%d)", name, true_id);
}

static void add_thread(struct grouping *grouping, const struct track *track)
{
	struct track_processes *processes = &grouping->processes;
	u64 key = (u64)track->origin << 32 | (u32)track->pid;
	bool is_first = !hashmap__get(&grouping->by_pid, key);

	if (is_first) {
		s32 id = claim(grouping, track->pid);

		vec__push(&processes->all, { id, name_of(grouping, track, id, track->pid) });
		hashmap__set(&grouping->by_pid, key, processes->all.len);
	}

	u32 process = hashmap__get(&grouping->by_pid, key) - 1;
	s32 id = is_first && track->tid == track->pid ? processes->all.items[process].id :
							claim(grouping, track->tid);

	processes->threads[track - grouping->tracks->all.items] =
		(struct track_thread){ process, id, name_of(grouping, track, id, track->tid) };
}

/* A process is named after its main thread, so those go first. */
struct track_processes tracks__group(const struct tracks *tracks)
{
	struct grouping grouping = { tracks, .spare = FIRST_SPARE_ID };

	grouping.processes.threads = xcalloc(tracks->all.len, sizeof(struct track_thread));
	vec__for_each(track, &tracks->all)
		if (!track->is_cpu && track->tid == track->pid)
			add_thread(&grouping, track);
	vec__for_each(track, &tracks->all)
		if (!track->is_cpu && track->tid != track->pid)
			add_thread(&grouping, track);
	hashmap__free(&grouping.by_pid);
	hashmap__free(&grouping.taken);
	return grouping.processes;
}

void track_processes__free(struct track_processes *processes)
{
	vec__free(&processes->all);
	free(processes->threads);
	arena__free(&processes->arena);
}
