// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/lbr.h"

#include "base/text.h"
#include "data/features.h"

#define MAX_STITCHED_CALLS 1024

struct previous_calls {
	branch_vec calls;
	size_t recorded; /* how many of them were in the ring */
	u64 index;	 /* the slot of the first */
};

/* Reads one PMU's capabilities, and sets @size if they have that of its ring. */
static void read_ring_size(struct cursor *capabilities, u64 *size, bool *differs)
{
	for (u32 count = cursor__u32(capabilities); count && !capabilities->overrun; count--) {
		const char *name = feature__read_string(capabilities),
			   *value = feature__read_string(capabilities);
		u64 branches;

		if (!name || !value || !streq(name, "branches") || !text__to_u64(value, &branches))
			continue;
		*differs |= *size && *size != branches;
		*size = branches;
	}
}

/* It is 0 if that is unknown, or not the same on all CPUs. */
static u64 find_ring_size(const struct recording *recording)
{
	struct cursor cpu = recording->features[FEATURE_CPU_PMU_CAPABILITIES],
		      pmus = recording->features[FEATURE_PMU_CAPABILITIES];
	bool differs = false;
	u64 size = 0;

	read_ring_size(&cpu, &size, &differs);
	for (u32 count = cursor__u32(&pmus); count && !pmus.overrun; count--) {
		read_ring_size(&pmus, &size, &differs);
		feature__read_string(&pmus);
	}
	return differs || size > MAX_STITCHED_CALLS ? 0 : size;
}

struct error *lbr_stitcher__init(struct lbr_stitcher *stitcher, const struct recording *recording)
{
	bool has_slots = false;

	vec__for_each(event, &recording->events.all)
		has_slots |= event__has_lbr_stack(*event) &&
			     (*event)->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX;
	if (!has_slots)
		return error__new(
			"--stitch-lbr needs samples of --call-graph lbr from Linux 5.7 or later");
	stitcher->ring_size = find_ring_size(recording);
	if (!stitcher->ring_size)
		return error__new(
			"--stitch-lbr needs the size of the CPU's LBR, which %s does not give",
			recording->path);
	return NULL;
}

static void stitch(branch_vec *calls, u64 index, const struct previous_calls *previous, u64 size)
{
	const struct branch *outermost = &calls->items[calls->len - 1];
	u64 slot = (index % size + size - (calls->len - 1) % size) % size;
	u64 at = (previous->index % size + size - slot) % size;

	if (at >= previous->recorded || previous->calls.items[at].from != outermost->from ||
	    previous->calls.items[at].to != outermost->to)
		return;
	while (++at < previous->calls.len && calls->len < MAX_STITCHED_CALLS)
		vec__push(calls, previous->calls.items[at]);
}

const branch_vec *lbr_stitcher__calls(struct lbr_stitcher *stitcher, const struct sample *sample)
{
	branch_vec *calls = &stitcher->calls;
	struct branch call;

	calls->len = 0;
	for (struct cursor entries = sample->branches; branch__next(&entries, &call);)
		vec__push(calls, call);
	if (!stitcher->ring_size || !calls->len || sample->branch_index == UINT64_MAX)
		return calls;

	struct previous_calls *previous = hashmap__get_pointer(&stitcher->by_tid, (u32)sample->tid);
	size_t recorded = calls->len;

	if (!previous)
		hashmap__set_pointer(&stitcher->by_tid, (u32)sample->tid,
				     previous = xcalloc(1, sizeof(*previous)));
	stitch(calls, sample->branch_index, previous, stitcher->ring_size);
	previous->recorded = recorded;
	previous->index = sample->branch_index;
	previous->calls.len = 0;
	vec__for_each(kept, calls)
		vec__push(&previous->calls, *kept);
	return calls;
}

static void free_previous(struct previous_calls *previous)
{
	if (previous)
		vec__free(&previous->calls);
	free(previous);
}

void lbr_stitcher__forget(struct lbr_stitcher *stitcher, s32 tid)
{
	free_previous(hashmap__get_pointer(&stitcher->by_tid, (u32)tid));
	hashmap__remove(&stitcher->by_tid, (u32)tid);
}

void lbr_stitcher__free(struct lbr_stitcher *stitcher)
{
	hashmap__for_each(entry, &stitcher->by_tid)
		free_previous(entry->pointer);
	hashmap__free(&stitcher->by_tid);
	vec__free(&stitcher->calls);
}
