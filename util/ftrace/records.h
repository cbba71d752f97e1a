/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records that kperf ftrace reads, decoded by the kernel's format files. It starts zeroed. */
#pragma once

#include "base/hashmap.h"
#include "ftrace/buffers.h"
#include "tracepoint/format.h"

enum ftrace_kind {
	FTRACE_FUNCTION,
	FTRACE_STACK,
	FTRACE_ENTRY,
	FTRACE_RETURN,
	FTRACE_NEW_TASK,
	FTRACE_RENAME,
	FTRACE_TASK_EXIT,
	FTRACE_SWITCH,
	FTRACE_OTHER,
	FTRACE_LOSS,
};

/* The fields of each kind. */
enum {
	FUNCTION_ADDRESS,
	FUNCTION_CALLER
};
enum {
	STACK_SIZE,
	STACK_CALLERS
};
enum {
	CALL_ADDRESS,
	CALL_DEPTH,
	RETURN_OVERRUN,
	RETURN_START,
	RETURN_END,
	RETURN_VALUE,
	MAX_FTRACE_FIELDS
};
enum {
	TASK_COMM,
	TASK_PID
};
enum {
	SWITCH_FROM,
	SWITCH_TO
};

/* In ->flags. */
enum {
	FTRACE_IRQS_OFF = 0x01,
	FTRACE_LAZY_RESCHED = 0x02, /* since Linux 6.13 */
	FTRACE_NEED_RESCHED = 0x04,
	FTRACE_HARDIRQ = 0x08,
	FTRACE_SOFTIRQ = 0x10,
	FTRACE_PREEMPT_RESCHED = 0x20,
	FTRACE_NMI = 0x40,
	FTRACE_BH_OFF = 0x80,
};

/* Where and when a record was written. */
struct ftrace_context {
	u64 time;
	int cpu, pid;
	u8 flags, preempt_count;
};

struct ftrace_record {
	enum ftrace_kind kind;
	struct ftrace_context context;
	u16 id; /* of its event */
	const struct raw_record *raw;
	const struct format_field *const *fields; /* one that this kernel lacks is NULL */
};

struct ftrace_formats {
	struct hashmap kinds; /* by id, plus 1 */
	const struct format_field *fields[FTRACE_OTHER][MAX_FTRACE_FIELDS];
	struct arena arena;
};

/* "SYSTEM:NAME" */
const char *ftrace_kind__event(enum ftrace_kind kind);
/* Records of a kind that has not been read are FTRACE_OTHER. */
struct error *ftrace_formats__read(struct ftrace_formats *formats, const struct tracefs *root,
				   enum ftrace_kind kind);
void ftrace_formats__decode(const struct ftrace_formats *formats, const struct raw_record *raw,
			    struct ftrace_record *record);
void ftrace_formats__free(struct ftrace_formats *formats);

static inline u64 ftrace_record__number(const struct ftrace_record *record, int field)
{
	return record->fields[field] ?
		       format_field__number(record->fields[field], record->raw->bytes) :
		       0;
}

/* A task's key. Each CPU has an idle task, and all have the pid 0. */
static inline u64 ftrace_task_key(int pid, int cpu)
{
	return pid ? (u32)pid : 1ULL << 32 | (u32)cpu;
}
