// SPDX-License-Identifier: GPL-2.0-or-later
#include "inject/sleep-times.h"

#include "data/sample.h"
#include "io/log.h"

enum role {
	ROLE_NONE,
	ROLE_SWITCH,
	ROLE_DELAY,
	ROLE_EXIT,
	ROLE_COUNT
};

struct sleep_event {
	enum role role;
	const struct tracepoint *tracepoint;
	const struct format_field *tid, *delay;
};

static const struct format_field *number_field(const struct tracepoint *tracepoint,
					       const char *name)
{
	const struct format_field *field = tracepoint__field(tracepoint, name);

	return field && format_field__is_number(field) ? field : NULL;
}

/* sched_stat_runtime has no delay. */
static struct sleep_event classify(const struct tracepoint *tracepoint)
{
	if (!tracepoint || !streq(tracepoint->system, "sched"))
		return (struct sleep_event){};

	bool is_switch = streq(tracepoint->name, "sched_switch");
	struct sleep_event event = { ROLE_NONE, tracepoint,
				     number_field(tracepoint, is_switch ? "prev_pid" : "pid"),
				     number_field(tracepoint, "delay") };

	if (event.tid && is_switch)
		event.role = ROLE_SWITCH;
	else if (event.tid && streq(tracepoint->name, "sched_process_exit"))
		event.role = ROLE_EXIT;
	else if (event.tid && event.delay && starts_with(tracepoint->name, "sched_stat_"))
		event.role = ROLE_DELAY;
	return event;
}

struct error *sleep_times__init(struct sleep_times *times, const struct recording *recording)
{
	bool has[ROLE_COUNT] = {};

	times->recording = recording;
	vec__for_each(event, &recording->events.all) {
		enum role role = vec__push(&times->events,
					   classify(recording__tracepoint(recording, *event)))
					 ->role;

		has[role] = true;
		if (role == ROLE_SWITCH && !event__has(*event, PERF_SAMPLE_PERIOD))
			return error__new(
				"the switches in %s have no period to put a time in; record with -P",
				recording->path);
	}
	if (!has[ROLE_SWITCH] || !has[ROLE_DELAY])
		return error__new(
			"--sched-stat needs a recording of sched:sched_switch and "
			"sched:sched_stat_sleep, _wait, _blocked or _iowait, which %s is not",
			recording->path);
	return recording__require(recording, PERF_SAMPLE_TIME, "time");
}

static void add_sleep(const struct record *last_switch, u64 time, u64 delay, struct buf *out)
{
	size_t start = record__start(out, PERF_RECORD_SAMPLE, last_switch->misc), body = out->len;

	buf__add(out, last_switch->body.next, last_switch->body.left);
	memcpy(out->data + body + last_switch->event->time_offset, &time, sizeof(time));
	memcpy(out->data + body + last_switch->event->layout.period, &delay, sizeof(delay));
	record__finish(out, start);
}

static struct error *edit(void *state, const struct record *record, struct buf *out,
			  bool *is_replaced)
{
	struct sleep_times *times = state;
	struct sample sample;

	if (record->type != PERF_RECORD_SAMPLE || !record->event)
		return NULL;

	const struct sleep_event *event = &times->events.items[record->event->index];

	if (!event->role)
		return NULL;
	if (!sample__decode(record, &sample) || !tracepoint__fits(event->tracepoint, sample.raw))
		return recording__short_record_error(times->recording, record);

	u32 tid = format_field__number(event->tid, sample.raw);
	struct record *last = hashmap__get_pointer(&times->switches, tid);

	*is_replaced = true;
	if (event->role == ROLE_SWITCH) {
		last = last ?: xmalloc(sizeof(*last));
		*last = *record;
		hashmap__set_pointer(&times->switches, tid, last);
	} else if (event->role == ROLE_EXIT) {
		hashmap__remove(&times->switches, tid);
		free(last);
	} else if (last) {
		add_sleep(last, sample.time, format_field__number(event->delay, sample.raw), out);
	} else {
		times->unmatched++;
	}
	return NULL;
}

struct record_editor sleep_times__editor(struct sleep_times *times)
{
	return (struct record_editor){ times, edit };
}

void sleep_times__warn(const struct sleep_times *times)
{
	bool has_delays = false;

	vec__for_each(event, &times->events)
		has_delays |=
			event->role == ROLE_DELAY &&
			times->recording->events.all.items[event - times->events.items]->samples;
	if (!has_delays)
		log__warn(
			"%s has no delays; the kernel reports them only with kernel.sched_schedstats=1",
			times->recording->path);
	if (times->unmatched)
		log__warn("left out %" PRIu64 " delay%s of tasks whose switch was not recorded",
			  times->unmatched, plural(times->unmatched));
	if (recording__lost(times->recording))
		log__warn("records were lost, so a delay may have the stack of an earlier switch");
}

void sleep_times__free(struct sleep_times *times)
{
	hashmap__for_each(entry, &times->switches)
		free(entry->pointer);
	hashmap__free(&times->switches);
	vec__free(&times->events);
}
