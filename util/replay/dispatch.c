// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/dispatch.h"

#include "base/text.h"

/* An event may be renamed or have modifiers, so the name of its tracepoint is matched too. */
static bool matches(const char *glob, const struct recording *recording, const struct event *event)
{
	const struct tracepoint *tracepoint = recording__tracepoint(recording, event);
	AUTO_FREE char *name = tracepoint ? tracepoint__name(tracepoint) : NULL;

	return glob && (glob__matches(glob, event->name) || (name && glob__matches(glob, name)));
}

const struct event *dispatch__find_event(const struct recording *recording, const char *glob)
{
	vec__for_each(event, &recording->events.all)
		if (matches(glob, recording, *event))
			return *event;
	return NULL;
}

struct error *dispatch__require(const struct recording *recording, const char *glob,
				const char *recorder)
{
	if (dispatch__find_event(recording, glob))
		return NULL;
	if (recorder)
		return error__new("%s has no event %s. Record with '%s'.", recording->path, glob,
				  recorder);
	return error__new("%s has no event %s. Record with -e '%s'.", recording->path, glob, glob);
}

static struct error *bind_fields(struct binding *binding, const struct recording *recording,
				 const struct event *event)
{
	const struct tracepoint *tracepoint = recording__tracepoint(recording, event);
	const struct wanted_field *wanted = binding->handler->fields;

	for (size_t i = 0; i < HANDLER_MAX_FIELDS && wanted[i].name; i++) {
		const struct format_field *field =
			tracepoint && event__has(event, PERF_SAMPLE_RAW) ?
				tracepoint__field(tracepoint, wanted[i].name) :
				NULL;
		bool is_text = wanted[i].type == TEXT_FIELD;

		if (!field && wanted[i].is_optional)
			continue;
		if (!field)
			return error__new("%s: the samples of %s have no field '%s'",
					  recording->path, event->name, wanted[i].name);
		if (is_text ? !format_field__is_text(field) : !format_field__is_number(field))
			return error__new("%s: the field '%s' of %s is not %s", recording->path,
					  wanted[i].name, event->name,
					  is_text ? "text" : "a number");
		binding->fields[i] = field;
		binding->size = max(binding->size, (u64)field->offset + field->size);
		binding->moved_fields |= (u32)(field->storage != STORED_IN_PLACE) << i;
	}
	return NULL;
}

static struct error *bind_handler(struct dispatch *dispatch, const struct handler *handler,
				  const struct recording *recording, const char *recorder)
{
	for (size_t type = 0; type < ARRAY_SIZE(dispatch->by_record); type++)
		if (handler->records >> type & 1 && !dispatch->by_record[type])
			dispatch->by_record[type] = handler;
	vec__for_each(event, &recording->events.all) {
		struct binding *binding = &dispatch->by_event.items[(*event)->index];

		if (binding->handler || !matches(handler->event, recording, *event))
			continue;
		binding->handler = handler;
		TRY(bind_fields(binding, recording, *event));
	}
	if (!handler->event || handler->is_optional)
		return NULL;
	return dispatch__require(recording, handler->event, recorder);
}

struct error *dispatch__bind(struct dispatch *dispatch, const struct consumer *consumer,
			     const struct recording *recording)
{
	vec__resize(&dispatch->by_event, recording->events.all.len);
	for (const struct handler *handler = consumer->handlers; handler->handle; handler++)
		TRY(bind_handler(dispatch, handler, recording, consumer->recorder));
	if (consumer->needs & NEEDS_TIME)
		TRY(recording__require(recording, PERF_SAMPLE_TIME, "time"));
	if (consumer->needs & NEEDS_CPU)
		TRY(recording__require(recording, PERF_SAMPLE_CPU,
				       "CPU. Record with -a, -C or -R."));
	return NULL;
}

void dispatch__free(struct dispatch *dispatch)
{
	vec__free(&dispatch->by_event);
}
