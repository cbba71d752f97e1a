// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample-filter/future-comms.h"

static bool decode(const struct record *record, struct task_change *change)
{
	struct comm_record comm;
	struct task_record task;

	if (record->type == PERF_RECORD_COMM && comm_record__decode(record, &comm))
		*change = (struct task_change){ comm.pid, comm.tid, .comm = comm.comm };
	else if ((record->type == PERF_RECORD_FORK ||
		  (record->type == PERF_RECORD_EXIT && record->time)) &&
		 task_record__decode(record, &task))
		*change = (struct task_change){ task.pid, .tid = task.tid };
	else
		return false;
	return true;
}

void future_comms__read(struct future_comms *future, struct recording *recording)
{
	AUTO_MERGE struct merge merge = {};
	struct task_change change;
	struct record record;

	future_comms__free(future);
	merge__start(&merge, &recording->order, &recording->events);
	while (merge__next(&merge, &record)) {
		recording__advance(recording, &record);
		if (decode(&record, &change))
			vec__push(&future->all, change);
	}
	for (u32 i = future->all.len; i--;) {
		u32 tid = future->all.items[i].tid;

		future->all.items[i].next = hashmap__get(&future->next_of, tid);
		hashmap__set(&future->next_of, tid, i + 1);
	}
}

void future_comms__advance(struct future_comms *future, const struct record *record)
{
	struct task_change change;

	if (future->passed == future->all.len || !decode(record, &change))
		return;

	u32 next = future->all.items[future->passed++].next;

	if (next)
		hashmap__set(&future->next_of, (u32)change.tid, next);
	else
		hashmap__remove(&future->next_of, (u32)change.tid);
}

const char *future_comms__find(const struct future_comms *future, const struct thread *thread,
			       bool last)
{
	u32 number = thread->exit_time ? 0 : hashmap__get(&future->next_of, (u32)thread->tid);
	const char *name = NULL;

	while (number && (last || !name)) {
		const struct task_change *change = &future->all.items[number - 1];

		if (!change->comm || change->pid != thread->pid)
			break;
		name = change->comm;
		number = change->next;
	}
	return name;
}

void future_comms__free(struct future_comms *future)
{
	vec__free(&future->all);
	hashmap__free(&future->next_of);
	*future = (struct future_comms){};
}
