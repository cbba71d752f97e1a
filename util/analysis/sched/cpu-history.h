/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which task ran on each CPU at each time. It starts zeroed. */
#pragma once

#include "analysis/sched/scheduler.h"

struct history_entry {
	u64 time;
	struct sched_task *task; /* from then until the next entry; NULL if it is not known */
};

typedef VEC(struct history_entry) history_entry_vec;

struct cpu_history {
	VEC(history_entry_vec) by_cpu;
	size_t count; /* of all entries */
};

/* For a switch whose run is not known: a CPU's first, or one after a missing event. */
history_entry_vec *cpu_history__start(struct cpu_history *history,
				      const struct context_switch *change);

static inline void cpu_history__add(struct cpu_history *history,
				    const struct context_switch *change)
{
	history_entry_vec *entries = unlikely(!interval__is_known(change->run)) ?
					     cpu_history__start(history, change) :
					     &history->by_cpu.items[change->cpu->id];

	vec__reserve(entries, entries->len + 1);
	entries->items[entries->len].time = change->time;
	entries->items[entries->len++].task = change->next;
	history->count++;
}

/* Adds each task's time on @cpu between two times to @totals, by the index of the task. */
void cpu_history__sum(const struct cpu_history *history, s32 cpu, u64 start, u64 end,
		      struct hashmap *totals);
/* After that, only times from @time on may be asked about. */
void cpu_history__drop_before(struct cpu_history *history, u64 time);
void cpu_history__free(struct cpu_history *history);
