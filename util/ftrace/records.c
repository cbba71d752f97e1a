// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/records.h"

static const struct {
	const char *event;
	size_t required; /* the other fields depend on the kernel */
	const char *fields[MAX_FTRACE_FIELDS];
} kinds[FTRACE_OTHER] = {
	[FTRACE_FUNCTION] = { "ftrace:function", 2, { "ip", "parent_ip" } },
	[FTRACE_STACK] = { "ftrace:kernel_stack", 2, { "size", "caller" } },
	[FTRACE_ENTRY] = { "ftrace:funcgraph_entry", 2, { "func", "depth" } },
	[FTRACE_RETURN] = { "ftrace:funcgraph_exit",
			    2,
			    { "func", "depth", "overrun", "calltime", "rettime", "retval" } },
	[FTRACE_NEW_TASK] = { "task:task_newtask", 2, { "comm", "pid" } },
	[FTRACE_RENAME] = { "task:task_rename", 1, { "newcomm", "pid" } },
	[FTRACE_TASK_EXIT] = { .event = "sched:sched_process_exit" },
	[FTRACE_SWITCH] = { "sched:sched_switch", 2, { "prev_pid", "next_pid" } },
};

const char *ftrace_kind__event(enum ftrace_kind kind)
{
	return kinds[kind].event;
}

struct error *ftrace_formats__read(struct ftrace_formats *formats, const struct tracefs *root,
				   enum ftrace_kind kind)
{
	const char *event = kinds[kind].event;
	const char *text = tracefs__read_event(root, &formats->arena, event, "format");
	const struct tracepoint *format =
		text ? tracepoint__parse("", text, sizeof(long), &formats->arena) : NULL;

	if (!format)
		return error__new("cannot read the format of the event %s in %s", event,
				  root->root);
	for (size_t i = 0; i < MAX_FTRACE_FIELDS && kinds[kind].fields[i]; i++) {
		formats->fields[kind][i] = tracepoint__field(format, kinds[kind].fields[i]);
		if (!formats->fields[kind][i] && i < kinds[kind].required)
			return error__new("the event %s has no field '%s' in this kernel", event,
					  kinds[kind].fields[i]);
	}
	hashmap__set(&formats->kinds, format->id, kind + 1);
	return NULL;
}

void ftrace_formats__decode(const struct ftrace_formats *formats, const struct raw_record *raw,
			    struct ftrace_record *record)
{
	struct cursor common = raw->bytes;

	*record = (struct ftrace_record){ FTRACE_LOSS, { raw->time, .cpu = raw->cpu }, .raw = raw };
	if (raw->gap_end)
		return;
	record->id = cursor__u16(&common);
	record->context.flags = cursor__u8(&common);
	record->context.preempt_count = cursor__u8(&common);
	record->context.pid = (int)cursor__u32(&common);

	u64 known = hashmap__get(&formats->kinds, record->id);

	record->kind = known ? known - 1 : FTRACE_OTHER;
	record->fields = known ? formats->fields[record->kind] : NULL;
}

void ftrace_formats__free(struct ftrace_formats *formats)
{
	hashmap__free(&formats->kinds);
	arena__free(&formats->arena);
}
