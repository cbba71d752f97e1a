/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a command wants from a replay: a handler for each kind of sample, and what it needs of the
 * recording. Documentation/adding-a-command.md has an example.
 */
#pragma once

#include "machine/thread.h"
#include "replay/weight.h"
#include "resolve/stack.h"
#include "tracepoint/format.h"

#define ANY_SAMPLE "*"
#define HANDLER_MAX_FIELDS 12
#define NO_LOCATION UINT32_MAX

/* A sample with its thread and location, or another record with its thread. It is only a view. */
struct hit {
	struct record record;
	struct sample sample; /* of another record, only the task, the time and the CPU */
	struct thread *thread;
	u32 location;
	struct dso_address address; /* see enum hit_location */
	u64 number;		    /* of the sample, in the order of the replay */
	u64 chunk;		    /* see struct consumer_forks */

	const char *comm; /* see hit__comm() */
	struct threads *threads;
	struct stack_walker *stacks;
	const struct format_field *const *fields; /* the handler's, in its order */
};

/* A field of a tracepoint. It is looked up, and its type checked, once for each event. */
struct wanted_field {
	const char *name;
	enum {
		NUMBER_FIELD,
		TEXT_FIELD
	} type;
	bool is_optional; /* see hit__has() */
};

struct handler {
	/* A glob for the name of an event. The first handler that matches gets its samples. */
	const char *event;
	struct error *(*handle)(void *state, const struct hit *hit);
	struct wanted_field fields[HANDLER_MAX_FIELDS];
	bool is_optional; /* else a recording without that event is refused */
	u64 records;	  /* other records that it gets: a bit for each PERF_RECORD_ type */
};

enum consumer_needs {
	NEEDS_TIME = 1 << 0,	/* without which samples are in the order of the file */
	NEEDS_CPU = 1 << 1,	/* in each sample */
	NEEDS_SYMBOLS = 1 << 2, /* they are loaded on a second thread during the replay */
	NEEDS_LINES = 1 << 3,	/* a caller's location is then inside its call instruction */
	NEEDS_GAPS = 1 << 4,	/* the session's gaps are known before their time is replayed */
	NEEDS_HIDDEN = 1 << 5,	/* it gets the samples that the session's filter hides too */
	NEEDS_STACKS = 1 << 6, /* with the symbols, what names their inlined frames is loaded too */
};

/*
 * What a consumer can do with in place of a sample's own location, which is slow to intern where
 * there are many. A hit whose ->address has a dso is of that kind.
 */
enum hit_location {
	OWN_LOCATION,
	FUNCTION_LOCATION, /* that of resolver__locate_function() */
	ADDRESS_ALONE,	   /* with NO_LOCATION; the consumer counts it for the session's note */
};

/*
 * Lets a consumer handle samples on every CPU. Each thread gets a fork of its state, and takes
 * chunks of samples in ascending order. The handlers may read the session, but must find locations
 * through ->stacks of the hit, and are given no other records. A replay may use the state itself
 * instead, if the recording needs that.
 */
struct consumer_forks {
	void *(*fork)(void *state, struct stack_walker *stacks);
	/* Optional. Chunks are numbered from 0 in each replay. Those after a failed one are void.
	 */
	struct error *(*end_chunk)(void *fork, u64 number, bool has_failed);
	/* Frees them too. Their stack walkers are gone by then. */
	void (*join)(void *state, void *const *forks, size_t count);
	enum hit_location location;
};

struct consumer {
	void *state;
	const struct handler *handlers; /* ends with {} */
	unsigned int needs;
	/*
	 * If this is set, a live replay frees dead tasks, binaries and locations every few seconds.
	 * It first calls this to make the consumer drop its ids, which will be reused.
	 */
	void (*forget_ids)(void *state);
	const char *recorder; /* optional: the command that records the events that it needs */
	/*
	 * Its handlers call hit__locate() before they use a sample's thread, location or stack.
	 * That saves much if most do not. It cannot be used with a filter or the session's note.
	 */
	bool locates_lazily;
	/* Optional: what a sample adds to the totals, if that is not its period. */
	struct weight (*weigh)(void *state, const struct sample *sample);
	const struct consumer_forks *forks; /* optional */
};

/* As ->forget_ids, for a consumer that keeps none. */
static inline void consumer__keeps_no_ids(void *state UNUSED)
{
}

/* Sets the thread and the location, if they are not yet. Returns @hit. */
const struct hit *hit__locate(const struct hit *hit);

/* The thread's name, safe for a terminal. */
static inline const char *hit__comm(const struct hit *hit)
{
	return hit->comm ?: threads__comm(hit->threads, hit->thread->comm);
}

/* The locations of the stack, innermost first, with inlined frames where they are wanted. */
static inline const u32_vec *hit__stack(const struct hit *hit)
{
	return stack_walker__shown_frames(hit->stacks, &hit->sample);
}

/* The same without inlined frames. */
static inline const u32_vec *hit__physical_stack(const struct hit *hit)
{
	return stack_walker__frames(hit->stacks, &hit->sample);
}

/* Whether the event has this optional field of the handler. Only then may it be read. */
static inline bool hit__has(const struct hit *hit, size_t index)
{
	return hit->fields[index];
}

/* The value of the handler's field with this index. A signed one has its sign extended. */
static ALWAYS_INLINE u64 hit__number(const struct hit *hit, size_t index)
{
	const struct format_field *field = hit->fields[index];
	/* The replay has checked that the field is inside the sample. */
	struct cursor bytes = { hit->sample.raw.next + field->offset, sizeof(u64),
				.swap = hit->sample.raw.swap };

	if (field->size == sizeof(u64))
		return cursor__u64(&bytes);
	if (field->size == sizeof(u32))
		return field->type.is_signed ? (u64)(s32)cursor__u32(&bytes) : cursor__u32(&bytes);
	return extend_integer(cursor__number(&bytes, field->size), field->size,
			      field->type.is_signed);
}

/* Appends it, safe for a terminal. */
static inline void hit__text(const struct hit *hit, size_t index, struct buf *out)
{
	struct cursor bytes = format_field__bytes(hit->fields[index], hit->sample.raw);

	buf__escape(out, (const char *)bytes.next, cursor__text_length(bytes));
}
