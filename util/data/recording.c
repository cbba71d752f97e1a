// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/recording.h"

#include <sys/mman.h>
#include <sys/utsname.h>

#include "arch/arch.h"
#include "base/text.h"
#include "data/features.h"
#include "data/thread-state.h"

/* How much of the file may be resident. The rest stays in the page cache. */
#define RESIDENT_LIMIT (5 << 20)
/* A consumer on another thread may have touched this much again since it was dropped. */
#define LOOK_BEHIND (32UL << 20)

struct error *recording__map(struct recording *recording, int fd, u64 size, u64 offset,
			     struct cursor *bytes)
{
	struct segment segment = { .offset = offset };

	TRY(mapping__open_fd(&segment.mapping, fd, size, recording->path));
	*bytes = mapping__cursor(&vec__push(&recording->segments, segment)->mapping);
	bytes->swap = recording->is_foreign;
	return NULL;
}

u64 recording__offset_of(const struct recording *recording, const struct record *record)
{
	uintptr_t start = (uintptr_t)record->body.next - sizeof(struct perf_event_header);

	vec__for_each(segment, &recording->segments)
		if (start - (uintptr_t)segment->mapping.bytes < segment->mapping.size)
			return segment->offset + start - (uintptr_t)segment->mapping.bytes;
	return 0;
}

const struct tracepoint *recording__tracepoint(const struct recording *recording,
					       const struct event *event)
{
	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		return NULL;
	return tracing__find(recording->tracing, event->attr.config);
}

struct error *recording__short_record_error(const struct recording *recording,
					    const struct record *record)
{
	return error__new("%s: at offset %" PRIu64
			  ": a %s record of %zu bytes is too short for its fields",
			  recording->path, recording__offset_of(recording, record),
			  record__type_name(record->type),
			  record->body.left + sizeof(struct perf_event_header));
}

struct error *recording__require_states(const struct recording *recording)
{
	vec__for_each(event, &recording->events.all)
		if (event__has_states(*event))
			return NULL;
	return error__new("%s: the samples have no state. Record with --wall or --off-cpu.",
			  recording->path);
}

const char *recording__string(const struct recording *recording, enum feature feature)
{
	struct cursor bytes = recording->features[feature];

	return feature__read_string(&bytes);
}

const char *recording__arch(const struct recording *recording)
{
	const struct arch *native = arch__native();

	return recording__string(recording, FEATURE_ARCH) ?: native ? native->name : "";
}

bool recording__is_from_this_host(const struct recording *recording)
{
	struct utsname names = {};

	uname(&names);
	return streq(recording__string(recording, FEATURE_HOSTNAME) ?: "", names.nodename) &&
	       streq(recording__string(recording, FEATURE_OS_RELEASE) ?: "", names.release);
}

struct error *recording__require(const struct recording *recording, u64 field, const char *what)
{
	vec__for_each(event, &recording->events.all)
		if ((*event)->samples && !event__has(*event, field))
			return error__new("the samples of %s have no %s", recording->path, what);
	return NULL;
}

void recording__start_pass(struct recording *recording, const char *label)
{
	u64 size = 0;

	vec__for_each(segment, &recording->segments)
		size += segment->mapping.size;
	if (size <= RESIDENT_LIMIT)
		recording->resident = 0;
	/* Not every pass says what it has read. */
	recording__advance_within(recording, 0, UINTPTR_MAX - HUGE_PAGE, 0);
	if (recording->shows_progress && !recording->stream)
		progress__start(&recording->progress, label, size);
}

void recording__checkpoint(struct recording *recording)
{
	/* A stream reports its progress as it is read. */
	if (!recording->stream)
		progress__add(&recording->progress, recording->unreported);
	recording->resident += recording->unreported;
	recording->unreported = 0;
	if (recording->resident > (recording->is_read_behind ? LOOK_BEHIND : RESIDENT_LIMIT))
		recording__drop_pages(recording);
}

void recording__drop_pages(struct recording *recording)
{
	/* A fault maps the pages around it too. Only this range, since empty page tables take time.
	 */
	uintptr_t low =
		(recording->lowest - min(recording->lowest, LOOK_BEHIND)) / HUGE_PAGE * HUGE_PAGE;
	uintptr_t high = ALIGN_UP(recording->highest, HUGE_PAGE);

	recording->resident = recording->lowest = recording->highest = 0;
	vec__for_each(segment, &recording->segments) {
		char *bytes = segment->mapping.bytes;
		uintptr_t start = max(low, (uintptr_t)bytes);
		uintptr_t end = min(high, (uintptr_t)bytes + segment->mapping.size);

		if (start < end)
			madvise(bytes + (start - (uintptr_t)bytes), end - start, MADV_DONTNEED);
	}
}

bool recording__had_option(const struct recording *recording, const char *option)
{
	struct cursor words = recording->features[FEATURE_COMMAND_LINE];

	return words.left && memmem(words.next, words.left, option, strlen(option));
}
