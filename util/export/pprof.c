// SPDX-License-Identifier: GPL-2.0-or-later
/* The protocol buffer that pprof's profile.proto defines, gzipped. Its ids count from 1. */
#include "export/formats.h"

#include "data/origin.h"
#include "export/encode.h"
#include "resolve/source.h"

/* Field numbers, by message. */
/* clang-format off */
enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION,
	PROFILE_FUNCTION, PROFILE_STRING, PROFILE_DATE = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD, PROFILE_DEFAULT_TYPE = 14,

	TYPE_NAME = 1, TYPE_UNIT,
	SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL,
	LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER,
	MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE,
	MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES,
	LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE,
	LINE_FUNCTION = 1, LINE_NUMBER,
	FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_START_LINE,
};
/* clang-format on */

/*
 * Processes map a file at different addresses, so each file is given one base address for them all.
 */
#define FILE_SPACING (1ULL << 36)

struct region {
	u32 id;		   /* of its mapping, or 0. Parca refuses ids with gaps. */
	u64 bias;	   /* from a location's address to pprof's */
	u64 lowest, limit; /* of the locations' addresses */
	bool has_functions, has_lines;
};

struct pprof {
	const struct profile *profile;
	struct buf out;
	struct intern_table strings, functions;
	struct intern_table locations; /* each a run of inlined frames and the frame they are in */
	u32 *plain_ids; /* bypasses that table for a run of one; by profile__location_index() */
	struct region *regions; /* by profile__dso_index() */
	u32_vec events;		/* those that have a pair of values */
	VEC(struct buf) labels; /* encoded, by thread */
};

static void pprof__free(struct pprof *pprof)
{
	buf__free(&pprof->out);
	intern__free(&pprof->strings);
	intern__free(&pprof->functions);
	intern__free(&pprof->locations);
	free(pprof->plain_ids);
	free(pprof->regions);
	vec__free(&pprof->events);
	vec__for_each(labels, &pprof->labels)
		buf__free(labels);
	vec__free(&pprof->labels);
}

static void put_number(struct buf *out, u32 field, u64 value)
{
	if (!value)
		return;
	encode__varint(out, field << 3);
	encode__varint(out, value);
}

static void put_bytes(struct buf *out, u32 field, const void *bytes, size_t size)
{
	encode__varint(out, field << 3 | 2);
	encode__varint(out, size);
	buf__add(out, bytes, size);
}

/* Leaves @message empty, for the next one. */
static void put_message(struct buf *out, u32 field, struct buf *message)
{
	put_bytes(out, field, message->data, message->len);
	message->len = 0;
}

/* Readers refuse a string that is not UTF-8, and print the others as they are. */
static u32 string_id(struct pprof *pprof, const char *text)
{
	AUTO_BUF struct buf safe = {};

	buf__text(&safe, text);
	return intern__add_string(&pprof->strings, buf__string(&safe));
}

static u32 put_type(struct pprof *pprof, u32 field, const char *name, const char *unit)
{
	AUTO_BUF struct buf type = {};

	put_number(&type, TYPE_NAME, string_id(pprof, name));
	put_number(&type, TYPE_UNIT, string_id(pprof, unit));
	put_message(&pprof->out, field, &type);
	return string_id(pprof, name);
}

/* A lone clock gets the name of Go's CPU profiles, by which servers recognise one. */
static const char *type_name(const struct event *event, bool alone)
{
	if (!alone || !event__is_clock(event))
		return event->name;
	return event__is_wall(event) ? "wall" : "cpu";
}

static void put_event(struct pprof *pprof, u32 index)
{
	const struct event *event = profile__event(pprof->profile, index);
	const struct weight *total = &pprof->profile->totals.items[index];
	bool alone = pprof->events.len == 1;
	const char *name = type_name(event, alone);
	AUTO_FREE char *samples = xasprintf("%s_samples", name);

	put_type(pprof, PROFILE_SAMPLE_TYPE, alone ? "samples" : samples, "count");
	put_type(pprof, PROFILE_SAMPLE_TYPE, name, event__unit(event));
	if (index != *pprof->events.items)
		return;
	put_number(&pprof->out, PROFILE_DEFAULT_TYPE,
		   put_type(pprof, PROFILE_PERIOD_TYPE, name, event__unit(event)));
	put_number(&pprof->out, PROFILE_PERIOD, total->period / (total->samples ?: 1));
}

static void put_events(struct pprof *pprof)
{
	const struct profile *profile = pprof->profile;

	for (u32 i = 0; i < profile->totals.len; i++)
		if (profile->totals.items[i].samples || !profile->stacks.len)
			vec__push(&pprof->events, i);
	vec__for_each(index, &pprof->events)
		put_event(pprof, *index);
}

static void put_label(struct pprof *pprof, struct buf *out, const char *key, u32 field, u64 value)
{
	AUTO_BUF struct buf label = {};

	put_number(&label, LABEL_KEY, string_id(pprof, key));
	put_number(&label, field, value);
	put_message(out, SAMPLE_LABEL, &label);
}

static void put_text_label(struct pprof *pprof, struct buf *out, const char *key, const char *text)
{
	if (text)
		put_label(pprof, out, key, LABEL_TEXT, string_id(pprof, text));
}

/* Parca and Pyroscope drop numeric labels, and one key should not have both kinds of value. */
static void encode_labels(struct pprof *pprof, const struct profile_thread *thread)
{
	struct origin origin = recording__origin(&pprof->profile->session->recording);
	struct buf *labels = vec__push(&pprof->labels, {});
	AUTO_FREE char *pid = xasprintf("%d", thread->pid);

	put_text_label(pprof, labels, "host", origin.host);
	origin__for_each_label(label, &origin)
		put_text_label(pprof, labels, label->key, label->value);
	put_text_label(pprof, labels, "comm", thread->name);
	put_text_label(pprof, labels, "process_pid", pid);
	put_label(pprof, labels, "pid", LABEL_NUMBER, (s64)thread->pid);
	put_label(pprof, labels, "tid", LABEL_NUMBER, (s64)thread->tid);
}

static u32 function_id(struct pprof *pprof, u32 frame, const char *file)
{
	u32 start_line = locations__start_line(&pprof->profile->session->locations, frame);
	const struct location *location = profile__location(pprof->profile, frame);
	const char *symbol =
		location->symbol && !location->is_inlined ? location->symbol->name : location->name;
	u32 key[] = { string_id(pprof, location->name), string_id(pprof, symbol),
		      string_id(pprof, file), start_line };
	AUTO_BUF struct buf function = {};
	u32 id;

	if (intern__insert(&pprof->functions, key, sizeof(key), &id)) {
		put_number(&function, FUNCTION_ID, id + 1);
		put_number(&function, FUNCTION_NAME, key[0]);
		put_number(&function, FUNCTION_SYSTEM_NAME, key[1]);
		put_number(&function, FUNCTION_FILE, key[2]);
		put_number(&function, FUNCTION_START_LINE, start_line);
		put_message(&pprof->out, PROFILE_FUNCTION, &function);
	}
	return id + 1;
}

static void put_line(struct pprof *pprof, struct buf *out, u32 frame, struct region *region)
{
	AUTO_BUF struct buf file = {}, line = {};
	u32 number = profile__source(pprof->profile, frame, &file);
	const struct location *location = profile__location(pprof->profile, frame);

	if (!location->name)
		return;
	region->has_functions = true;
	region->has_lines |= number > 0;
	put_number(&line, LINE_FUNCTION, function_id(pprof, frame, buf__string(&file)));
	put_number(&line, LINE_NUMBER, number);
	put_message(out, LOCATION_LINE, &line);
}

static void put_location(struct pprof *pprof, u32 id, const u32 *frames, u32 count)
{
	const struct location *location = profile__location(pprof->profile, frames[count - 1]);
	u32 index = profile__dso_index(pprof->profile, location->dso);
	struct region *region = &pprof->regions[index];
	AUTO_BUF struct buf message = {};

	region->lowest = min(region->lowest, location->address);
	region->limit = max(region->limit, location->address + 1);
	put_number(&message, LOCATION_ID, id);
	put_number(&message, LOCATION_MAPPING, region->id);
	put_number(&message, LOCATION_ADDRESS, location->address + region->bias);
	for (u32 i = 0; i < count; i++)
		put_line(pprof, &message, frames[i], region);
	put_message(&pprof->out, PROFILE_LOCATION, &message);
}

static u32 location_id(struct pprof *pprof, const u32 *frames, u32 count)
{
	u32 *plain = &pprof->plain_ids[profile__location_index(pprof->profile, *frames)], id;

	if (count == 1 && *plain)
		return *plain;
	if (intern__insert(&pprof->locations, frames, count * sizeof(*frames), &id))
		put_location(pprof, id + 1, frames, count);
	if (count == 1)
		*plain = id + 1;
	return id + 1;
}

static void put_sample(struct pprof *pprof, const struct profile_stack *stack, struct buf *sample,
		       struct buf *list)
{
	const struct buf *labels = &pprof->labels.items[stack->thread];

	for (u32 first = 0, i = 0; i < stack->depth; i++) {
		if (i + 1 < stack->depth &&
		    profile__location(pprof->profile, stack->frames[i])->is_inlined)
			continue;
		encode__varint(list, location_id(pprof, stack->frames + first, i + 1 - first));
		first = i + 1;
	}
	put_message(sample, SAMPLE_LOCATIONS, list);
	vec__for_each(event, &pprof->events) {
		encode__varint(list, *event == stack->event ? stack->weight.samples : 0);
		encode__varint(list, *event == stack->event ? stack->weight.period : 0);
	}
	put_message(sample, SAMPLE_VALUES, list);
	buf__add(sample, labels->data, labels->len);
	if (stack->state)
		put_text_label(pprof, sample, "state", thread_state__name(stack->state));
	put_text_label(pprof, sample, "cgroup", stack->cgroup);
	put_message(&pprof->out, PROFILE_SAMPLE, sample);
}

static void put_mapping(struct pprof *pprof, u32 index)
{
	const struct dso *dso = pprof->profile->dsos.items[index];
	const struct region *region = &pprof->regions[index];
	AUTO_BUF struct buf mapping = {};

	put_number(&mapping, MAPPING_ID, region->id);
	put_number(&mapping, MAPPING_START, region->bias + region->lowest);
	put_number(&mapping, MAPPING_LIMIT, region->bias + region->limit);
	put_number(&mapping, MAPPING_OFFSET, region->bias ? region->lowest : 0);
	put_number(&mapping, MAPPING_FILE, string_id(pprof, dso->key.path));
	put_number(&mapping, MAPPING_BUILD_ID, string_id(pprof, dso__build_id_text(dso).text));
	put_number(&mapping, MAPPING_HAS_FUNCTIONS, region->has_functions);
	put_number(&mapping, MAPPING_HAS_FILES, region->has_lines);
	put_number(&mapping, MAPPING_HAS_LINES, region->has_lines);
	put_number(&mapping, MAPPING_HAS_INLINES,
		   region->has_lines && pprof->profile->session->stacks.inlines == INLINES_ALL);
	put_message(&pprof->out, PROFILE_MAPPING, &mapping);
}

static void assign_regions(struct pprof *pprof)
{
	const struct profile *profile = pprof->profile;
	u32 count = 0;

	pprof->regions = xcalloc(profile->dsos.len + 1, sizeof(*pprof->regions));
	for (size_t i = 0; i < profile->dsos.len; i++) {
		enum dso_kind kind = profile->dsos.items[i]->kind;

		pprof->regions[i].id = kind == DSO_UNKNOWN ? 0 : ++count;
		pprof->regions[i].bias =
			kind == DSO_FILE || kind == DSO_VDSO ? (i + 1) * FILE_SPACING : 0;
		pprof->regions[i].lowest = UINT64_MAX;
	}
}

void pprof__write(const struct profile *profile, struct sink *sink)
{
	GUARD(pprof__free) struct pprof pprof = { .profile = profile };
	AUTO_BUF struct buf sample = {}, list = {};

	string_id(&pprof, ""); /* must be the first */
	pprof.plain_ids = xcalloc(profile->locations.len + 1, sizeof(u32));
	assign_regions(&pprof);
	put_events(&pprof);
	put_number(&pprof.out, PROFILE_DATE, profile__date(profile));
	put_number(&pprof.out, PROFILE_DURATION, profile__duration(profile));
	vec__for_each(thread, &profile->threads)
		encode_labels(&pprof, thread);
	vec__for_each(stack, &profile->stacks)
		put_sample(&pprof, stack, &sample, &list);
	for (u32 index = 0; index < profile->dsos.len; index++)
		if (pprof.regions[index].id)
			put_mapping(&pprof, index);
	for (u32 id = 0; id < intern__count(&pprof.strings); id++)
		put_bytes(&pprof.out, PROFILE_STRING, intern__get(&pprof.strings, id),
			  intern__size(&pprof.strings, id));
	encode__gzip(&sink->out, &pprof.out);
}
