// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/branch-history.h"

#include "data/branch.h"

static void add_frame(struct branch_history *history, const struct hit *hit, u32 location,
		      struct branch_stats stats)
{
	if (hidden_frames__has(&hit->stacks->hidden, stack_walker__locations(hit->stacks),
			       location))
		return;
	vec__push(&history->frames, location);
	vec__push(&history->latest, stats);
}

void branch_history__read(struct branch_history *history, const struct hit *hit, size_t max_stack)
{
	struct resolver *resolver = hit->stacks->unwinder.resolver;
	const u32_vec *callers = hit__physical_stack(hit);
	struct branch branch;

	history->frames.len = history->latest.len = 0;
	add_frame(history, hit, hit->location, (struct branch_stats){});
	for (struct cursor entries = hit->sample.branches; branch__next(&entries, &branch);) {
		if (!branch.from && !branch.to) /* a slot that the CPU has not used yet */
			continue;
		add_frame(
			history, hit, resolver__locate_anywhere(resolver, &hit->sample, branch.to),
			(struct branch_stats){ 1, branch.mispredicted, .aborted = branch.aborted });
		add_frame(
			history, hit,
			resolver__locate_anywhere(resolver, &hit->sample, branch.from),
			(struct branch_stats){ .timed_sources = branch.cycles > 0, branch.cycles });
	}
	for (size_t i = 1; i < callers->len; i++)
		add_frame(history, hit, callers->items[i], (struct branch_stats){ .calls = 1 });
	history->frames.len = min(history->frames.len, max(max_stack, 1));
}

void branch_history__add(struct branch_history *history, u32 bucket)
{
	if (bucket == history->first_sum.len) {
		vec__push(&history->first_sum, history->sums.len);
		vec__resize(&history->sums, history->sums.len + history->frames.len);
	}
	for (size_t i = 0; i < history->frames.len; i++)
		branch_stats__add(&history->sums.items[history->first_sum.items[bucket] + i],
				  &history->latest.items[i]);
}

void branch_history__free(struct branch_history *history)
{
	vec__free(&history->frames);
	vec__free(&history->latest);
	vec__free(&history->sums);
	vec__free(&history->first_sum);
}

void branch_stats__add(struct branch_stats *sum, const struct branch_stats *more)
{
	sum->targets += more->targets;
	sum->mispredicted += more->mispredicted;
	sum->aborted += more->aborted;
	sum->timed_sources += more->timed_sources;
	sum->cycles += more->cycles;
	sum->calls += more->calls;
}

void branch_stats__describe(const struct branch_stats *stats, struct buf *out)
{
	AUTO_BUF struct buf words = {};

	if (stats->mispredicted)
		buf__printf(&words, " predicted:%.1f%%",
			    percent_of(stats->targets - stats->mispredicted, stats->targets));
	if (stats->aborted)
		buf__printf(&words, " abort:%.1f%%", percent_of(stats->aborted, stats->targets));
	if (stats->timed_sources)
		buf__printf(&words, " cycles:%" PRIu64, stats->cycles / stats->timed_sources);
	if (stats->calls)
		buf__puts(&words, " calltrace");
	if (words.len)
		buf__printf(out, " (%s)", buf__string(&words) + 1);
}
