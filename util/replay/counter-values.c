// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/counter-values.h"

#include "data/records.h"

struct thread_values {
	s32 pid;
	struct hashmap by_id;
};

static struct hashmap *of_thread(struct counter_values *values, const struct sample *sample)
{
	struct thread_values *thread = hashmap__get_pointer(&values->by_tid, (u32)sample->tid);

	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->pid = sample->pid;
		hashmap__set_pointer(&values->by_tid, (u32)sample->tid, thread);
	}
	return &thread->by_id;
}

u64 counter_values__advance(struct counter_values *values, const struct sample *sample, u64 id,
			    u64 value)
{
	struct hashmap *by_id =
		sample->event->attr.inherit ? of_thread(values, sample) : &values->by_id;
	u64 before = hashmap__get(by_id, id);

	if (value)
		hashmap__set(by_id, id, value);
	else
		hashmap__remove(by_id, id);
	/* A lower value is that of a new thread, whose predecessor's exit was lost. */
	return value < before ? value : value - before;
}

static void free_thread(struct thread_values *thread)
{
	if (thread)
		hashmap__free(&thread->by_id);
	free(thread);
}

static void forget_thread(struct counter_values *values, s32 tid)
{
	free_thread(hashmap__get_pointer(&values->by_tid, (u32)tid));
	hashmap__remove(&values->by_tid, (u32)tid);
}

/* A thread that execs is the last of its process, and takes the id of the first. */
static void follow_exec(struct counter_values *values, s32 pid)
{
	if (hashmap__get(&values->by_tid, (u32)pid))
		return;
	hashmap__for_each(entry, &values->by_tid) {
		struct thread_values *thread = entry->pointer;

		if (thread->pid != pid)
			continue;
		hashmap__remove(&values->by_tid, entry->key);
		hashmap__set_pointer(&values->by_tid, (u32)pid, thread);
		return;
	}
}

void counter_values__apply(struct counter_values *values, const struct record *record)
{
	struct cursor body = record->body;
	struct task_record task;

	if (!values->by_tid.len)
		return;
	if (record->type == PERF_RECORD_EXIT && task_record__decode(record, &task))
		forget_thread(values, task.tid);
	else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
		follow_exec(values, (s32)cursor__u32(&body));
}

void counter_values__free(struct counter_values *values)
{
	hashmap__for_each(entry, &values->by_tid)
		free_thread(entry->pointer);
	hashmap__free(&values->by_tid);
	hashmap__free(&values->by_id);
}
