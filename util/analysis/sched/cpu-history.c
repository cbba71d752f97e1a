// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/sched/cpu-history.h"

history_entry_vec *cpu_history__start(struct cpu_history *history,
				      const struct context_switch *change)
{
	if ((size_t)change->cpu->id >= history->by_cpu.len)
		vec__resize(&history->by_cpu, change->cpu->id + 1ULL);

	history_entry_vec *entries = &history->by_cpu.items[change->cpu->id];

	if (!entries->len)
		vec__push(entries, { 0, change->prev });
	else
		vec__last(entries)->task = NULL;
	return entries;
}

/* The last that is not later than @time, or else the first. */
static size_t entry_at(const history_entry_vec *entries, u64 time)
{
	size_t count = partition_point(i, entries->len, entries->items[i].time <= time);

	return count ? count - 1 : 0;
}

void cpu_history__sum(const struct cpu_history *history, s32 cpu, u64 start, u64 end,
		      struct hashmap *totals)
{
	if ((size_t)cpu >= history->by_cpu.len)
		return;

	const history_entry_vec *entries = &history->by_cpu.items[cpu];

	for (size_t i = entry_at(entries, start); i < entries->len && entries->items[i].time < end;
	     i++) {
		u64 from = max(entries->items[i].time, start);
		u64 to = i + 1 < entries->len ? min(entries->items[i + 1].time, end) : end;
		const struct sched_task *task = entries->items[i].task;

		if (task && to > from)
			hashmap__set(totals, task->index,
				     hashmap__get(totals, task->index) + to - from);
	}
}

void cpu_history__drop_before(struct cpu_history *history, u64 time)
{
	history->count = 0;
	vec__for_each(entries, &history->by_cpu) {
		size_t first = entry_at(entries, time);

		entries->len -= first;
		if (first)
			memmove(entries->items, entries->items + first,
				entries->len * sizeof(*entries->items));
		history->count += entries->len;
	}
}

void cpu_history__free(struct cpu_history *history)
{
	vec__for_each(entries, &history->by_cpu)
		vec__free(entries);
	vec__free(&history->by_cpu);
}
