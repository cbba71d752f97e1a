/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Binds a consumer's handlers to the events and record types of one recording. It starts zeroed. */
#pragma once

#include "data/recording.h"
#include "replay/consumer.h"

struct binding {
	const struct handler *handler; /* NULL if nobody wants the event */
	const struct format_field *fields[HANDLER_MAX_FIELDS];
	u64 size;	  /* the least that a sample's raw data must have */
	u32 moved_fields; /* a bit for each whose data is elsewhere in it */
};

struct dispatch {
	VEC(struct binding) by_event;
	const struct handler *by_record[64]; /* the last stands for all higher types too */
};

/* Fails if the recording lacks an event, a field or anything else that the consumer needs. */
struct error *dispatch__bind(struct dispatch *dispatch, const struct consumer *consumer,
			     const struct recording *recording);
void dispatch__free(struct dispatch *dispatch);

/* The first event that a handler with this glob would get, or NULL. */
const struct event *dispatch__find_event(const struct recording *recording, const char *glob);
/* If there is none, an error that says how to record it. @recorder is as in struct consumer. */
struct error *dispatch__require(const struct recording *recording, const char *glob,
				const char *recorder);

static inline const struct handler *dispatch__of_record(const struct dispatch *dispatch, u32 type)
{
	return dispatch->by_record[min(type, ARRAY_SIZE(dispatch->by_record) - 1)];
}

/* Whether a sample's raw data has all the bound fields. */
static ALWAYS_INLINE bool binding__fits(const struct binding *binding, const struct cursor *raw)
{
	for (u32 left = binding->moved_fields; unlikely(left); left &= left - 1)
		if (format_field__bytes(binding->fields[__builtin_ctz(left)], *raw).overrun)
			return false;
	return raw->left >= binding->size;
}
