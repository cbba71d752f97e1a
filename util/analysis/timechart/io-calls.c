// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/timechart/io-calls.h"

#include <errno.h>

#include "base/text.h"

enum {
	FD,
	RESULT = FD
};

const struct io_call io_calls[] = {
	{ "read", SPAN_READ },
	{ "pread64", SPAN_READ },
	{ "readv", SPAN_READ },
	{ "preadv", SPAN_READ },
	{ "preadv2", SPAN_READ },
	{ "write", SPAN_WRITE },
	{ "pwrite64", SPAN_WRITE },
	{ "writev", SPAN_WRITE },
	{ "pwritev", SPAN_WRITE },
	{ "pwritev2", SPAN_WRITE },
	{ "recvfrom", SPAN_RECEIVE },
	{ "recvmsg", SPAN_RECEIVE },
	{ "recvmmsg", SPAN_RECEIVE },
	{ "sendto", SPAN_SEND },
	{ "sendmsg", SPAN_SEND },
	{ "sendmmsg", SPAN_SEND },
	{ "sync", SPAN_SYNC },
	{ "syncfs", SPAN_SYNC },
	{ "fsync", SPAN_SYNC },
	{ "fdatasync", SPAN_SYNC },
	{ "sync_file_range", SPAN_SYNC },
	{ "msync", SPAN_SYNC },
	{ "epoll_wait", SPAN_POLL },
	{ "epoll_pwait", SPAN_POLL },
	{ "poll", SPAN_POLL },
	{ "ppoll", SPAN_POLL },
	{ "select", SPAN_POLL },
	{ "pselect6", SPAN_POLL },
	{},
};

/* SPAN_KINDS for a system call that is not for I/O. */
static enum span_kind kind_of_call(struct chart *chart, const struct event *event)
{
	const struct recording *recording = &chart->scheduler.analysis->session.recording;

	if (event->index >= chart->call_kinds.len)
		vec__resize(&chart->call_kinds, event->index + 1ULL);
	if (!chart->call_kinds.items[event->index]) {
		const struct tracepoint *tracepoint = recording__tracepoint(recording, event);
		const char *name = tracepoint ? tracepoint->name : "";
		const struct io_call *call = io_calls;

		if (!skip_prefix(name, "sys_enter_", &name))
			skip_prefix(name, "sys_exit_", &name);
		while (call->name && !streq(call->name, name))
			call++;
		chart->call_kinds.items[event->index] = call->name ? call->kind : SPAN_KINDS;
	}
	return chart->call_kinds.items[event->index];
}

static struct chart_task *caller_of(struct chart *chart, const struct hit *hit)
{
	const struct sched_task *task = kind_of_call(chart, hit->sample.event) != SPAN_KINDS ?
						scheduler__sampled_task(&chart->scheduler, hit) :
						NULL;

	return task ? chart__task(chart, task) : NULL;
}

struct error *io_calls__on_enter(void *state, const struct hit *hit)
{
	struct chart_task *task = caller_of(state, hit);

	if (task)
		task->calls.open =
			(struct span){ hit->sample.time,
				       .kind = kind_of_call(state, hit->sample.event),
				       .fd = hit__has(hit, FD) ? (s32)hit__number(hit, FD) : -1 };
	return NULL;
}

/* Calls of one kind on one file are drawn as one, if they succeed and are close. */
static bool merge_call(const struct chart *chart, struct lane *calls, u64 end)
{
	struct span *last = calls->spans.len ? vec__last(&calls->spans) : NULL,
		    *call = &calls->open;

	if (!last || last->kind != call->kind || last->fd != call->fd || last->value < 0 ||
	    call->value < 0 || call->start - last->end >= chart->options->io_merge_distance ||
	    gaps__overlap(&chart->scheduler.analysis->session.gaps, ANY_CPU, last->end, end))
		return false;
	last->end = end;
	last->value += call->value;
	return true;
}

struct error *io_calls__on_exit(void *state, const struct hit *hit)
{
	struct chart *chart = state;
	struct chart_task *task = caller_of(chart, hit);
	s64 result = (s64)hit__number(hit, RESULT);

	if (!task || !task->calls.open.start)
		return NULL;

	struct span *call = &task->calls.open;

	call->value = result;
	if (call->kind != kind_of_call(chart, hit->sample.event) ||
	    (result == -EAGAIN && chart->options->skips_again)) {
		call->start = 0;
		return NULL;
	}
	task->bytes += result > 0 && call->kind < SPAN_SYNC ? result : 0;
	if (merge_call(chart, &task->calls, hit->sample.time))
		call->start = 0;
	chart__close_span(chart, &task->calls, ANY_CPU, hit->sample.time);
	return NULL;
}
