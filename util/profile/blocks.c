// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/blocks.h"

#include <math.h>

#include "data/branch.h"
#include "replay/replay.h"

struct block_reader {
	block_vec *blocks;
	struct session *session;
	u64 *totals;
	struct intern_table keys;
	bool has_cycles;
};

void block_cycles__add(struct block_cycles *to, const struct block_cycles *from)
{
	for (u64 i = 0; i < from->count && to->count + i < BLOCK_HISTORY; i++)
		to->first[to->count + i] = from->first[i];
	to->count += from->count;
	to->sum += from->sum;
}

/* An interrupt, or a branch that was not recorded, may lie between two entries. */
static bool is_block(struct locations *locations, u32 start, u32 end)
{
	const struct location *first = locations__resolve(locations, start),
			      *last = locations__resolve(locations, end);

	return first->symbol && first->symbol == last->symbol && first->offset <= last->offset;
}

static void add_block(struct block_reader *reader, const struct sample *sample, u64 start,
		      const struct branch *end)
{
	struct session *session = reader->session;
	u32 key[] = { sample->event->index,
		      resolver__locate_anywhere(&session->resolver, sample, start),
		      resolver__locate_anywhere(&session->resolver, sample, end->from) };
	u32 id;

	if (!is_block(&session->locations, key[1], key[2]))
		return;
	if (intern__insert(&reader->keys, key, sizeof(key), &id))
		vec__push(reader->blocks, { key[0], key[1], .end = key[2] });
	block_cycles__add(&reader->blocks->items[id].cycles,
			  &(struct block_cycles){ 1, end->cycles, { end->cycles } });
}

static struct error *add_sample(void *state, const struct hit *hit)
{
	struct block_reader *reader = state;
	struct cursor entries = hit->sample.branches;
	struct branch later = {}, branch;

	if (!(hit->sample.event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY))
		return NULL;
	locations__resolve(&reader->session->locations, hit->location); /* for the closing note */
	for (; branch__next(&entries, &branch); later = branch) {
		reader->has_cycles |= branch.cycles != 0;
		if (reader->totals)
			reader->totals[hit->sample.event->index] += later.cycles;
		if (later.cycles)
			add_block(reader, &hit->sample, branch.to, &later);
	}
	return NULL;
}

struct error *blocks__read(block_vec *blocks, struct session *session, u64 *totals)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = add_sample }, {} };
	struct block_reader reader = { blocks, session, .totals = totals };
	struct error *err =
		replay__run(session, (struct consumer){ &reader, .handlers = handlers });

	intern__free(&reader.keys);
	if (err || blocks->len)
		return err;
	if (reader.has_cycles)
		return session__finish(session) ?:
			       error__new("no block of %s lies in a function that has a symbol",
					  session->recording.path);
	return error__new(
		"%s has no branch stacks with cycles%s. Record with -b, on a CPU that times its branches.",
		session->recording.path, session->filter.is_active ? " that match" : "");
}

void block_cycles__draw(const struct block_cycles *old, const struct block_cycles *new,
			struct buf *out)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	int count = (int)min(min(old->count, new->count), BLOCK_HISTORY);
	int distances[BLOCK_HISTORY], least = INT32_MAX, most = 0;
	double mean = 0, squares = 0;

	for (int i = 0; i < count; i++) {
		distances[i] = abs(new->first[i] - old->first[i]);
		least = min(least, distances[i]);
		most = max(most, distances[i]);
		mean += (double)distances[i] / count;
	}
	if (!most)
		return;
	for (int i = 0; i < count; i++)
		squares += pow(distances[i] - mean, 2);
	buf__printf(out, "±%5.1f%% ", 100 * sqrt(squares / max(count - 1, 1) / count) / mean);
	for (int i = 0; i < count; i++)
		buf__puts(out, bars[(distances[i] - least) * (ARRAY_SIZE(bars) - 1) /
				    max(most - least, 1)]);
}
