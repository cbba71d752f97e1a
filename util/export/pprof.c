// SPDX-License-Identifier: GPL-2.0-or-later
/* The protocol buffer that pprof's profile.proto defines, gzipped. Its ids count from 1. */
#include "export/formats.h"

#include <endian.h>

#include "base/pool.h"
#include "export/chunks.h"
#include "export/protobuf.h"
#include "series/series.h"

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

#define MAX_THREADS 8
#define ITEMS_PER_CHUNK 4096
#define LOOK_AHEAD 8
/* In a word whose lowest bytes are a varint: its size. */
#define VARINT_SIZE_SHIFT 56

/* Two that are alike may still differ in their pointers. */
struct function {
	const char *name, *symbol, *file;
	u64 start_line;
};

/* A dso. */
struct region {
	u32 id;		   /* of its mapping, or 0. Parca refuses ids with gaps. */
	u64 bias;	   /* from a location's address to pprof's */
	u64 lowest, limit; /* of the locations' addresses */
	bool has_lines;
	struct intern_table functions;
	u32_vec function_ids; /* by those */
};

/*
 * A location of pprof's is a run of inlined frames and the frame that they are in. It goes by the
 * last of those that a stack has.
 */
struct pprof {
	const struct profile *profile;
	struct buf out; /* all but the samples and the locations */
	struct intern_table strings, functions;
	struct region *regions; /* by profile__dso_index() */
	u32 *function_of;    /* by profile__location_index(): its number in its region, plus one */
	u32_vec last_frames; /* by pprof's id, less one */
	u64 *ids;	     /* by location: as a varint, or 0 if its run goes on */
	struct hashmap cut_ids; /* for the second kind, where a stack ends in one */
	u32_vec events;		/* those that have a pair of values */

	/* Encoded labels. */
	VEC(struct buf) labels; /* by thread */
	struct buf states[THREAD_STATE_COUNT];
	struct hashmap cgroups; /* by the address of the path: a struct buf */
};

static void pprof__free(struct pprof *pprof)
{
	buf__free(&pprof->out);
	intern__free(&pprof->strings);
	intern__free(&pprof->functions);
	for (size_t i = 0; i < pprof->profile->dsos.len; i++) {
		intern__free(&pprof->regions[i].functions);
		vec__free(&pprof->regions[i].function_ids);
	}
	free(pprof->regions);
	free(pprof->function_of);
	vec__free(&pprof->last_frames);
	free(pprof->ids);
	hashmap__free(&pprof->cut_ids);
	vec__free(&pprof->events);
	vec__for_each(labels, &pprof->labels)
		buf__free(labels);
	vec__free(&pprof->labels);
	for (size_t i = 0; i < THREAD_STATE_COUNT; i++)
		buf__free(&pprof->states[i]);
	hashmap__for_each(entry, &pprof->cgroups) {
		buf__free(entry->pointer);
		free(entry->pointer);
	}
	hashmap__free(&pprof->cgroups);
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
	size_t start = protobuf__begin(&pprof->out, field);

	protobuf__number(&pprof->out, TYPE_NAME, string_id(pprof, name));
	protobuf__number(&pprof->out, TYPE_UNIT, string_id(pprof, unit));
	protobuf__end(&pprof->out, start);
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
	protobuf__number(&pprof->out, PROFILE_DEFAULT_TYPE,
			 put_type(pprof, PROFILE_PERIOD_TYPE, name, event__unit(event)));
	protobuf__number(&pprof->out, PROFILE_PERIOD, total->period / (total->samples ?: 1));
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
	size_t start = protobuf__begin(out, SAMPLE_LABEL);

	protobuf__number(out, LABEL_KEY, string_id(pprof, key));
	protobuf__number(out, field, value);
	protobuf__end(out, start);
}

static void put_text_label(struct pprof *pprof, struct buf *out, const char *key, const char *text)
{
	if (text)
		put_label(pprof, out, key, LABEL_TEXT, string_id(pprof, text));
}

/* Parca and Pyroscope drop numeric labels, and one key should not have both kinds of value. */
static void encode_labels(struct pprof *pprof, const struct profile_thread *thread)
{
	struct origin origin = series__origin(pprof->profile->session, thread->origin);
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

static void encode_stack_labels(struct pprof *pprof, const struct profile_stack *stack)
{
	struct buf *state = &pprof->states[stack->state];

	if (stack->state && !state->len)
		put_text_label(pprof, state, "state", thread_state__name(stack->state));
	if (!stack->cgroup || hashmap__get(&pprof->cgroups, (uintptr_t)stack->cgroup))
		return;

	struct buf *cgroup = xcalloc(1, sizeof(*cgroup));

	put_text_label(pprof, cgroup, "cgroup", stack->cgroup);
	hashmap__set_pointer(&pprof->cgroups, (uintptr_t)stack->cgroup, cgroup);
}

/* One job for each dso. */
static void survey_region(void *context, size_t index)
{
	const struct pprof *pprof = context;
	const struct profile *profile = pprof->profile;
	const u32_vec *members = &profile->in_dso.items[index];
	struct region region = { .lowest = UINT64_MAX };

	for (size_t i = 0; i < members->len; i++) {
		u32 member = members->items[i];
		const struct location *location =
			profile__location(profile, profile->locations.items[member]);

		region.lowest = min(region.lowest, location->address);
		region.limit = max(region.limit, location->address + 1);
		if (!location->name)
			continue;

		const struct profile_source *source = &profile->sources[member];
		struct function function = { location->name,
					     location->symbol && !location->is_inlined ?
						     location->symbol->name :
						     location->name,
					     source->file, source->start_line };

		region.has_lines |= source->line > 0;
		pprof->function_of[member] =
			1 + intern__add(&region.functions, &function, sizeof(function));
	}
	pprof->regions[index] = region;
}

static u32 function_id(struct pprof *pprof, const struct function *function)
{
	u32 name = string_id(pprof, function->name), symbol = string_id(pprof, function->symbol);
	u32 key[] = { name, symbol, string_id(pprof, function->file ?: ""), function->start_line };
	struct buf *out = &pprof->out;
	u32 id;

	if (intern__insert(&pprof->functions, key, sizeof(key), &id)) {
		size_t start = protobuf__begin(out, PROFILE_FUNCTION);

		protobuf__number(out, FUNCTION_ID, id + 1);
		protobuf__number(out, FUNCTION_NAME, key[0]);
		protobuf__number(out, FUNCTION_SYSTEM_NAME, key[1]);
		protobuf__number(out, FUNCTION_FILE, key[2]);
		protobuf__number(out, FUNCTION_START_LINE, key[3]);
		protobuf__end(out, start);
	}
	return id + 1;
}

static void put_mapping(struct pprof *pprof, const struct dso *dso, const struct region *region)
{
	struct buf *out = &pprof->out;
	size_t start = protobuf__begin(out, PROFILE_MAPPING);

	protobuf__number(out, MAPPING_ID, region->id);
	protobuf__number(out, MAPPING_START, region->bias + region->lowest);
	protobuf__number(out, MAPPING_LIMIT, region->bias + region->limit);
	protobuf__number(out, MAPPING_OFFSET, region->bias ? region->lowest : 0);
	protobuf__number(out, MAPPING_FILE, string_id(pprof, dso->key.path));
	protobuf__number(out, MAPPING_BUILD_ID, string_id(pprof, dso__build_id_text(dso).text));
	protobuf__number(out, MAPPING_HAS_FUNCTIONS, region->function_ids.len > 0);
	protobuf__number(out, MAPPING_HAS_FILES, region->has_lines);
	protobuf__number(out, MAPPING_HAS_LINES, region->has_lines);
	protobuf__number(out, MAPPING_HAS_INLINES,
			 region->has_lines &&
				 pprof->profile->session->stacks.inlines == INLINES_ALL);
	protobuf__end(out, start);
}

static void put_regions(struct pprof *pprof)
{
	const struct profile *profile = pprof->profile;
	u32 mappings = 0;

	pprof->regions = xcalloc(profile->dsos.len, sizeof(*pprof->regions));
	pprof->function_of = xcalloc(profile->locations.len, sizeof(u32));
	pool__for_each(profile->dsos.len,
		       profile->locations.len > ITEMS_PER_CHUNK ? MAX_THREADS : 1, survey_region,
		       pprof);
	for (size_t i = 0; i < profile->dsos.len; i++) {
		const struct dso *dso = profile->dsos.items[i];
		struct region *region = &pprof->regions[i];

		for (u32 id = 0; id < intern__count(&region->functions); id++)
			vec__push(&region->function_ids,
				  function_id(pprof, intern__get(&region->functions, id)));
		if (dso->kind == DSO_FILE || dso->kind == DSO_VDSO)
			region->bias = (i + 1) * FILE_SPACING;
		if (dso->kind == DSO_UNKNOWN)
			continue;
		region->id = ++mappings;
		put_mapping(pprof, dso, region);
	}
}

static bool is_listed(const struct profile *profile, u32 frame)
{
	return profile->index_of.items[frame];
}

/* The frames of a run have consecutive ids. --hide may have taken any of them. */
static bool ends_run(const struct profile *profile, u32 frame)
{
	while (profile__location(profile, frame)->is_inlined)
		if (is_listed(profile, ++frame))
			return false;
	return true;
}

static u64 add_location(struct pprof *pprof, u32 last_frame)
{
	union {
		char bytes[sizeof(u64)];
		u64 word;
	} varint = {};

	vec__push(&pprof->last_frames, last_frame);

	u64 size = encode__varint_at(varint.bytes, (u32)pprof->last_frames.len) - varint.bytes;

	return le64toh(varint.word) | size << VARINT_SIZE_SHIFT;
}

static void number_locations(struct pprof *pprof)
{
	const struct profile *profile = pprof->profile;

	pprof->ids = xcalloc(profile->index_of.len, sizeof(*pprof->ids));
	vec__for_each(frame, &profile->locations)
		if (ends_run(profile, *frame))
			pprof->ids[*frame] = add_location(pprof, *frame);
	if (!profile->has_cut_stacks)
		return;
	vec__for_each(stack, &profile->stacks) {
		u32 last = stack->frames[stack->depth - 1];

		if (!pprof->ids[last] && !hashmap__get(&pprof->cut_ids, last))
			hashmap__set(&pprof->cut_ids, last, add_location(pprof, last));
	}
}

static void put_line(const struct pprof *pprof, const struct region *region, u32 frame,
		     struct buf *out)
{
	u32 index = profile__location_index(pprof->profile, frame);

	if (!pprof->function_of[index])
		return;

	size_t start = protobuf__begin(out, LOCATION_LINE);

	protobuf__number(out, LINE_FUNCTION,
			 region->function_ids.items[pprof->function_of[index] - 1]);
	protobuf__number(out, LINE_NUMBER, pprof->profile->sources[index].line);
	protobuf__end(out, start);
}

static void put_locations(const void *context, size_t first, size_t end, struct buf *out)
{
	const struct pprof *pprof = context;
	const struct profile *profile = pprof->profile;

	for (size_t i = first; i < end; i++) {
		u32 last = pprof->last_frames.items[i], frame = last;
		const struct location *location = profile__location(profile, last);
		const struct region *region =
			&pprof->regions[profile__dso_index(profile, location->dso)];
		size_t start = protobuf__begin(out, PROFILE_LOCATION);

		protobuf__number(out, LOCATION_ID, i + 1);
		protobuf__number(out, LOCATION_MAPPING, region->id);
		protobuf__number(out, LOCATION_ADDRESS, location->address + region->bias);
		while (frame && profile__location(profile, frame - 1)->is_inlined)
			frame--;
		for (; frame <= last; frame++)
			if (is_listed(profile, frame))
				put_line(pprof, region, frame, out);
		protobuf__end(out, start);
	}
}

/* Writes a whole word. */
static inline char *put_id(char *next, u64 id)
{
	memcpy(next, &(u64){ htole64(id) }, sizeof(id));
	return next + (id >> VARINT_SIZE_SHIFT);
}

static inline void put_stack(const struct pprof *pprof, const struct profile_stack *stack,
			     struct buf *out)
{
	const u64 *ids = pprof->ids;
	const u32 *frame = stack->frames, *last = frame + stack->depth - 1;
	size_t start = protobuf__begin(out, SAMPLE_LOCATIONS);
	char *next = buf__reserve(out, stack->depth * sizeof(*ids));

	for (; frame < last; frame++)
		next = put_id(next, ids[*frame]);
	next = put_id(next, ids[*last] ?: hashmap__get(&pprof->cut_ids, *last));
	out->len = next - out->data;
	protobuf__end(out, start);
}

static inline void put_values(const struct pprof *pprof, const struct profile_stack *stack,
			      struct buf *out)
{
	size_t start = protobuf__begin(out, SAMPLE_VALUES);

	vec__for_each(event, &pprof->events) {
		encode__varint(out, *event == stack->event ? stack->weight.samples : 0);
		encode__varint(out, *event == stack->event ? stack->weight.period : 0);
	}
	protobuf__end(out, start);
}

static inline void put_encoded(struct buf *out, const struct buf *labels)
{
	buf__add(out, labels->data, labels->len);
}

static void put_samples(const void *context, size_t first, size_t end, struct buf *out)
{
	const struct pprof *pprof = context;

	for (size_t i = first; i < end; i++) {
		const struct profile_stack *stack = &pprof->profile->stacks.items[i];
		size_t start = protobuf__begin(out, PROFILE_SAMPLE);

		if (i + LOOK_AHEAD < end)
			prefetch(stack[LOOK_AHEAD].frames);
		put_stack(pprof, stack, out);
		put_values(pprof, stack, out);
		put_encoded(out, &pprof->labels.items[stack->thread]);
		put_encoded(out, &pprof->states[stack->state]);
		if (stack->cgroup)
			put_encoded(out, hashmap__get_pointer(&pprof->cgroups,
							      (uintptr_t)stack->cgroup));
		protobuf__end(out, start);
	}
}

static void put_strings(struct pprof *pprof)
{
	for (u32 id = 0; id < intern__count(&pprof->strings); id++)
		protobuf__bytes(&pprof->out, PROFILE_STRING, intern__get(&pprof->strings, id),
				intern__size(&pprof->strings, id));
}

void pprof__write(const struct profile *profile, struct sink *sink)
{
	GUARD(pprof__free) struct pprof pprof = { .profile = profile };
	struct gzip gzip = gzip__begin(&sink->out, GZIP_FAST);

	string_id(&pprof, ""); /* must be the first */
	put_events(&pprof);
	protobuf__number(&pprof.out, PROFILE_DATE, profile__date(profile));
	protobuf__number(&pprof.out, PROFILE_DURATION, profile__duration(profile));
	vec__for_each(thread, &profile->threads)
		encode_labels(&pprof, thread);
	vec__for_each(stack, &profile->stacks)
		encode_stack_labels(&pprof, stack);
	put_regions(&pprof);
	put_strings(&pprof);
	number_locations(&pprof);
	gzip__add(&gzip, &pprof.out);
	gzip__add_chunks(&gzip, (struct chunks){ pprof.last_frames.len, 4 * ITEMS_PER_CHUNK,
						 put_locations, &pprof });
	gzip__add_chunks(&gzip, (struct chunks){ profile->stacks.len, ITEMS_PER_CHUNK, put_samples,
						 &pprof });
	gzip__finish(&gzip);
}
