// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/names-ahead.h"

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

void names_ahead__read(struct names_ahead *ahead, struct recording *recording)
{
	AUTO_MERGE struct merge merge = {};
	struct task_change change;
	struct record record;

	names_ahead__free(ahead);
	merge__start(&merge, &recording->order, &recording->events);
	while (merge__next(&merge, &record)) {
		recording__pass_over(recording, &record);
		if (decode(&record, &change))
			vec__push(&ahead->all, change);
	}
	for (u32 i = ahead->all.len; i--;) {
		u32 tid = ahead->all.items[i].tid;

		ahead->all.items[i].next = hashmap__get(&ahead->next_of, tid);
		hashmap__set(&ahead->next_of, tid, i + 1);
	}
}

void names_ahead__pass(struct names_ahead *ahead, const struct record *record)
{
	struct task_change change;

	if (ahead->passed == ahead->all.len || !decode(record, &change))
		return;

	u32 next = ahead->all.items[ahead->passed++].next;

	if (next)
		hashmap__set(&ahead->next_of, (u32)change.tid, next);
	else
		hashmap__remove(&ahead->next_of, (u32)change.tid);
}

const char *names_ahead__find(const struct names_ahead *ahead, const struct thread *thread,
			      bool last)
{
	u32 number = thread->exit_time ? 0 : hashmap__get(&ahead->next_of, (u32)thread->tid);
	const char *name = NULL;

	while (number && (last || !name)) {
		const struct task_change *change = &ahead->all.items[number - 1];

		if (!change->comm || change->pid != thread->pid)
			break;
		name = change->comm;
		number = change->next;
	}
	return name;
}

void names_ahead__free(struct names_ahead *ahead)
{
	vec__free(&ahead->all);
	hashmap__free(&ahead->next_of);
	*ahead = (struct names_ahead){};
}
