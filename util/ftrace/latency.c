// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/latency.h"

#include "ftrace/session.h"
#include "io/log.h"

struct latency {
	struct ftrace_session *session;
	struct duration_histogram *histogram;
	u64 ids[2];	       /* of the events that start and end a span */
	struct hashmap starts; /* of the open spans, by task */
	struct arena arena;
};

static void latency__free(struct latency *latency)
{
	hashmap__free(&latency->starts);
	arena__free(&latency->arena);
}

static struct error *on_call(void *state, const struct ftrace_record *record,
			     const struct ftrace_call *call)
{
	if (record->kind == FTRACE_RETURN && call->is_whole)
		duration_histogram__add(((struct latency *)state)->histogram, call->duration);
	return NULL;
}

static void end_span(struct latency *latency, u64 task, u64 time)
{
	struct ftrace_calls *calls = &latency->session->calls;
	u64 start = hashmap__get(&latency->starts, task);

	hashmap__remove(&latency->starts, task);
	if (start && start >= calls->gap_end) {
		duration_histogram__add(latency->histogram, time - min(start, time));
		calls->whole++;
	} else if (start) {
		calls->broken++;
	}
}

/* Spans are counted as calls are. One event may end a span and start the next. */
static struct error *on_event(void *state, const struct ftrace_record *record)
{
	struct latency *latency = state;
	u64 task = ftrace_task_key(record->context.pid, record->context.cpu);

	if (record->kind == FTRACE_LOSS)
		return NULL;
	if (record->id == latency->ids[1])
		end_span(latency, task, record->context.time);
	if (record->id == latency->ids[0]) {
		hashmap__set(&latency->starts, task, record->context.time);
		latency->session->calls.entered++;
	} else if (record->kind == FTRACE_TASK_EXIT) {
		hashmap__remove(&latency->starts, task);
	}
	return NULL;
}

/* The system may be left out. */
static struct error *add_event(struct latency *latency, const struct tracefs *root,
			       const char *text)
{
	string_vec *events = &latency->session->options->events;
	const char *colon = strchr(text, ':');
	size_t index = events->len;

	tracefs__list_events(root, colon ? arena__copy(&latency->arena, text, colon - text) : "*",
			     colon ? colon + 1 : text, &latency->arena, events);
	if (events->len == index)
		return error__new("there is no tracepoint '%s'; 'kperf list tracepoint' lists them",
				  text);
	if (events->len > index + 1)
		return error__new("'%s' names several tracepoints, such as %s and %s", text,
				  events->items[index], events->items[index + 1]);
	latency->ids[index] = strtoull(
		tracefs__read_event(root, &latency->arena, events->items[index], "id") ?: "", NULL,
		10);
	return NULL;
}

static struct error *add_events(struct latency *latency, const char *list)
{
	AUTO_VEC string_vec names = {};
	struct tracefs root;

	text__split_list(&latency->arena, list, &names);
	if (names.len != 2)
		return error__usage("-e takes two events, as in FIRST,SECOND");
	TRY(tracefs__open(&root));
	vec__for_each(name, &names)
		TRY(add_event(latency, &root, *name));
	return NULL;
}

static struct error *print(const struct latency *latency, bool is_json)
{
	GUARD(rows__free) struct rows rows = { .is_json = is_json };

	if (!latency->histogram->count)
		log__warn("no call was seen from its start to its end");
	rows__start(&rows);
	ftrace_session__report_omissions(latency->session, &rows);
	TRY(duration_histogram__print(latency->histogram, &rows));
	return rows__finish(&rows);
}

struct error *ftrace_latency__run(struct ftrace_options *options, const char *events,
				  struct duration_histogram *histogram, bool is_json)
{
	AUTO_FTRACE_SESSION struct ftrace_session session = { options, .stdout_is_taken = is_json };
	GUARD(latency__free) struct latency latency = { &session, .histogram = histogram };

	options->tracer = events ? TRACER_NONE : TRACER_GRAPH;
	TRY(duration_histogram__init(histogram));
	TRY(events ? add_events(&latency, events) : NULL);
	TRY(ftrace_session__open(&session));
	TRY(ftrace_session__run(
		&session, &(struct ftrace_consumer){ &latency, on_call,
						     .on_record = events ? on_event : NULL }));
	TRY(print(&latency, is_json));
	return ftrace_session__finish(&session);
}
