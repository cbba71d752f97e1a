// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample-filter/event-switch.h"

#include "base/text.h"

/* "cycles" also names "cycles:u", unless there is a plain one. */
static struct error *find_event(const struct event_list *events, const char *option,
				const char *name, const struct event **found)
{
	const char *rest;

	if (!name)
		return NULL;
	vec__for_each(event, &events->all)
		if (skip_prefix((*event)->name, name, &rest) &&
		    (!*rest ||
		     (*rest == ':' && !*found && (*event)->attr.type != PERF_TYPE_TRACEPOINT)))
			*found = *event;
	if (*found)
		return NULL;

	struct error *err = error__new("%s: there is no event '%s'\nThe events are:", option, name);

	vec__for_each(event, &events->all)
		if (!event__is_dummy(*event))
			error__append(err, " %s", (*event)->name);
	return err;
}

struct error *event_switch__init(struct event_switch *state, const struct switch_options *options,
				 const struct event_list *events)
{
	if (options->shows_switches && !options->on && !options->off)
		return error__usage("--show-on-off-events needs --switch-on or --switch-off");
	*state = (struct event_switch){ .shows_switches = options->shows_switches,
					.is_off = options->on,
					.was_on = !options->on };
	TRY(find_event(events, "--switch-on", options->on, &state->on));
	return find_event(events, "--switch-off", options->off, &state->off);
}

bool event_switch__passes(struct event_switch *state, const struct event *event)
{
	if (event != (state->is_off ? state->on : state->off))
		return !state->is_off;
	state->is_off = !state->is_off;
	state->was_on = true;
	return state->shows_switches;
}
