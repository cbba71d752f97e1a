// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/own-samples.h"

#include <unistd.h>

#include "data/sample.h"

static bool is_excluded(const struct selection *selection, const struct record *record, int own_pid)
{
	const struct event *event = record->id ? event_list__find(&selection->events, record->id) :
						 selection->events.all.items[0];
	struct sample sample;

	return record->type == PERF_RECORD_SAMPLE && record->event && event &&
	       selection->options.items[event->index].excludes_self &&
	       sample__decode(record, &sample) && sample.pid == own_pid;
}

static bool has_exclusions(const struct selection *selection)
{
	vec__for_each(options, &selection->options)
		if (options->excludes_self)
			return true;
	return false;
}

void own_samples__remove(struct source *source)
{
	struct buf *batch = &source->batch;
	struct cursor rest = cursor__of(batch->data, batch->len);
	struct record record;

	if (!has_exclusions(source->selection))
		return;

	int own_pid = getpid();

	batch->len = 0;
	for (const u8 *at = rest.next; record__read(&rest, source__events(source), &record);
	     at = rest.next) {
		if (is_excluded(source->selection, &record, own_pid)) {
			source->samples--;
			continue;
		}
		memmove(batch->data + batch->len, at, rest.next - at);
		batch->len += rest.next - at;
	}
}
