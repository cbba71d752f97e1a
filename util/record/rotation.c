// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/rotation.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "data/sample.h"
#include "io/log.h"

#define EVENT_RING_SIZE (32 << 10)

struct error *rotation__parse(void *value, const char *text)
{
	struct rotation *rotation = value;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	text__split_list(&arena, text, &items);
	rotation->enabled = true;
	vec__for_each(item, &items) {
		/* As in perf, 1m is a minute and 1M a mebibyte. */
		bool is_size = isupper((u8)(*item)[strlen(*item) - 1]);

		if (streq(*item, "signal"))
			rotation->on_signal = true;
		else if (is_size ? !text__to_size(*item, &rotation->size) || !rotation->size :
				   !text__to_duration(*item, &rotation->nanoseconds) ||
					   !rotation->nanoseconds)
			return error__usage(
				"--switch-output takes 'signal', a size such as 100M or a time such as 30s, not '%s'",
				*item);
	}
	return items.len ? NULL : error__usage("--switch-output= needs a value");
}

static struct error *select_events(const struct rotation *rotation, struct selection *selection)
{
	vec__for_each(text, &rotation->events)
		TRY(selection__parse(selection, *text));
	return selection__overwrites(selection) ?
		       error__usage(
			       "--switch-output-event would never see an event that overwrites") :
		       NULL;
}

struct error *rotation__check(const struct rotation *rotation)
{
	GUARD(selection__free) struct selection selection = {};

	return select_events(rotation, &selection);
}

/* Our own work on a new file must not ask for the next one. */
static struct error *read_hits(void *context)
{
	struct rotator *rotator = context;
	AUTO_BUF struct buf records = {};
	struct record record;
	struct sample sample;

	rings__drain(&rotator->rings, &records);
	for (struct cursor stream = cursor__of(records.data, records.len);
	     record__read(&stream, &rotator->selection.events, &record);)
		rotator->event_has_fired |= record.type == PERF_RECORD_SAMPLE && record.event &&
					    sample__decode(&record, &sample) &&
					    sample.pid != getpid();
	return NULL;
}

struct error *rotator__open(struct rotator *rotator, struct source *source)
{
	struct selection *selection = &rotator->selection;
	struct target target = *source->target;

	if (!rotator->rotation->events.len)
		return NULL;
	target.no_inherit |= target.per_thread;
	target.per_thread = false;
	TRY(select_events(rotator->rotation, selection));
	TRY(selection__configure(selection, &(struct sampling){ .period = 1, .unbuffered = true },
				 &target));
	vec__for_each(tid, &target.tids)
		TRY(counters__open(&rotator->counters, selection, &target, *tid));
	TRY(rings__open(&rotator->rings, &rotator->counters, &selection->events, &target,
			ring_set__pages(EVENT_RING_SIZE), false));
	if (!target__is_workload(&target))
		counters__switch(&rotator->counters, ENABLE_EVENTS);
	event_loop__add_fds(&source->run.loop, &rotator->rings.set.fds, read_hits, rotator);
	return NULL;
}

void rotator__start_file(struct rotator *rotator, const struct source *source)
{
	rotator->file_started = clock__now();
	rotator->samples_before = source->samples;
	rotator->event_has_fired = false;
}

bool rotator__is_due(const struct rotator *rotator, const struct source *source, u64 file_size)
{
	const struct rotation *rotation = rotator->rotation;

	return rotator->event_has_fired ||
	       (rotation->on_signal && source->run.snapshot_requested) ||
	       (rotation->size && file_size >= rotation->size &&
		source->samples > rotator->samples_before) ||
	       (rotation->nanoseconds &&
		clock__now() - rotator->file_started >= rotation->nanoseconds);
}

int rotator__wait_ms(const struct rotator *rotator, int longest_ms)
{
	u64 lifetime = rotator->rotation->nanoseconds;
	u64 left = lifetime - min(lifetime, clock__now() - rotator->file_started);

	return lifetime ? (int)min(left / 1000000 + 1, (u64)longest_ms) : longest_ms;
}

void rotator__keep_file(struct rotator *rotator, const char *name)
{
	if (!rotator->rotation->max_files)
		return;
	vec__push(&rotator->files, xstrdup(name));
	if (rotator->files.len <= rotator->rotation->max_files)
		return;

	AUTO_FREE char *oldest = rotator->files.items[0];

	memmove(rotator->files.items, rotator->files.items + 1,
		--rotator->files.len * sizeof(oldest));
	if (unlink(oldest) && errno != ENOENT)
		log__warn_error(error__system("cannot delete %s", oldest));
}

void rotator__close(struct rotator *rotator)
{
	counters__close(&rotator->counters);
	rings__close(&rotator->rings);
	selection__free(&rotator->selection);
	vec__for_each(name, &rotator->files)
		free(*name);
	vec__free(&rotator->files);
}
