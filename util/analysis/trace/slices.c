// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/slices.h"

#include "syscall/arguments.h"

enum {
	ARGUMENTS,
	RESULT,
	CUT
};

static const struct slice_type call_type = {
	"syscall",
	CATEGORY_CALL,
	true,
	"({marker.data.arguments}) = {marker.data.result}",
	{ { .key = "arguments" }, { .key = "result" }, { .key = "cut" } }
};

/* @hit may be NULL. */
static void add_slice(struct trace_slices *slices, struct track thread, const struct hit *hit,
		      struct slice slice)
{
	struct tracks *tracks = &slices->tracks;
	u32 track = tracks__thread(tracks, 0, thread.pid, thread.tid);

	tracks->all.items[track].name = thread.name;
	if (hit && event__has_stack(hit->sample.event)) {
		const u32_vec *stack = hit__stack(hit__locate(hit));

		slice.stack = tracks__add_stack(tracks, &slices->session->locations, stack->items,
						min(stack->len, slices->max_stack));
		tracks__count_stack(tracks, track, "calls and hits", hit->sample.time, slice.stack);
	}
	tracks__add_slice(tracks, track, slice);
}

static u32 text_of(struct trace_slices *slices, const struct call *call,
		   void (*print)(const struct call *call, struct buf *out))
{
	slices->scratch.len = 0;
	print(call, &slices->scratch);
	return tracks__add_text(&slices->tracks, buf__string(&slices->scratch));
}

void trace_slices__add_call(struct trace_slices *slices, const struct traced_task *task, u64 end,
			    const struct hit *exit)
{
	const struct call *call = &task->call;
	struct tracks *tracks = &slices->tracks;
	struct slice slice = { &call_type, call->has_values ? call->start : end, end,
			       .name = tracks__add_text(tracks, call->syscall->name) };

	slice.is_instant = !call__is_timed(call) && slice.start >= end;
	slice.values[RESULT] = text_of(slices, call, call__print_result);
	if (call->has_values)
		slice.values[ARGUMENTS] = text_of(slices, call, call__print_arguments);
	if (!call__is_timed(call) && call->syscall->result != RESULT_NONE)
		slice.values[CUT] = tracks__add_text(tracks, call->has_entry	? "end" :
							     call->has_returned ? "start" :
										  "both");
	add_slice(slices,
		  (struct track){ task->pid, task->tid,
				  .name = tracks__add_text(tracks, task->comm) },
		  exit, slice);
}

void trace_slices__add_hit(struct trace_slices *slices, const struct hit *hit, const char *name,
			   const char *fields)
{
	struct tracks *tracks = &slices->tracks;

	add_slice(slices,
		  (struct track){ hit->sample.pid, hit->sample.tid,
				  .name = tracks__add_text(tracks, hit__comm(hit__locate(hit))) },
		  hit,
		  (struct slice){ &slice_type__hit, hit->sample.time,
				  .name = tracks__add_text(tracks, name), .is_instant = true,
				  .values = { tracks__add_text(tracks, fields) } });
}

void trace_slices__free(struct trace_slices *slices)
{
	tracks__free(&slices->tracks);
	buf__free(&slices->scratch);
}
