// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/recording.h"

#include <sys/utsname.h>

#include "data/attr.h"
#include "data/features.h"
#include "data/input.h"
#include "data/scan.h"
#include "io/log.h"
#include "io/trust.h"

#define HEADER_WITHOUT_FEATURES offsetof(struct file_header, features)

static struct file_section read_section(struct cursor *cursor)
{
	struct file_section section = { .offset = cursor__u64(cursor) };

	section.size = cursor__u64(cursor);
	return section;
}

static struct cursor contents(struct cursor file, struct file_section section)
{
	return cursor__slice(file, section.offset, section.size);
}

static bool has_feature(const struct file_header *header, int feature)
{
	return header->features[feature / 64] >> feature % 64 & 1;
}

static void read_feature_bits(struct cursor *cursor, struct file_header *header)
{
	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		header->features[i] = cursor__u64(cursor);
	/* The bits are in longs, so a 32-bit big-endian machine swaps the halves. */
	if (cursor->swap && !(u32)header->features[0])
		for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
			header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

static struct error *read_header(struct cursor *file, struct file_header *header)
{
	struct cursor cursor = *file;

	header->magic = cursor__u64(&cursor);
	header->size = cursor__u64(&cursor);
	/* The old magic is text, the same in both byte orders, so the size has to tell. */
	file->swap = header->magic == __builtin_bswap64(PERF_MAGIC) ||
		     (header->magic == PERF_OLD_MAGIC && header->size > UINT32_MAX);
	if (!file->left)
		return error__new("the file is empty");
	if (!file->swap && header->magic != PERF_MAGIC && header->magic != PERF_OLD_MAGIC)
		return error__new("not a recording: it does not start with PERFILE2");
	cursor.swap = file->swap;
	if (file->swap)
		header->size = __builtin_bswap64(header->size);
	if (header->size != PIPE_HEADER_SIZE) {
		header->attr_size = cursor__u64(&cursor);
		header->attrs = read_section(&cursor);
		header->data = read_section(&cursor);
		header->event_types = read_section(&cursor);
		if (header->size > HEADER_WITHOUT_FEATURES)
			read_feature_bits(&cursor, header);
	}
	if (cursor.overrun)
		return error__new("the file ends at offset %zu, inside its header", file->left);
	if (header->size != PIPE_HEADER_SIZE && header->size < HEADER_WITHOUT_FEATURES)
		return error__new("at offset 8: %" PRIu64 " is no valid header size", header->size);
	return NULL;
}

static struct error *read_events(struct recording *recording, struct cursor file)
{
	const struct file_header *header = &recording->header;
	struct cursor entries = contents(file, header->attrs);
	u64 id_bytes = 0;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section))
		return error__new("at offset 16: %" PRIu64 " is no valid size for an event",
				  header->attr_size);
	if (entries.overrun)
		return error__new("the file ends at offset %zu, before its list of events does",
				  file.left);
	TRY(scan__check_event_count(entries.left / header->attr_size));
	while (entries.left >= header->attr_size) {
		size_t offset = entries.next - file.next;
		struct perf_event_attr attr;

		attr__read(cursor__take(&entries, header->attr_size - sizeof(struct file_section)),
			   &attr);

		struct event *event = event_list__add(&recording->events, &attr);
		struct cursor ids = contents(file, read_section(&entries));

		id_bytes += ids.left;
		if (ids.overrun || id_bytes > file.left)
			return error__new("at offset %zu: the event's ids lie outside the file",
					  offset);
		while (ids.left >= sizeof(u64))
			event_list__add_id(&recording->events, event, cursor__u64(&ids));
	}
	for (struct cursor types = contents(file, header->event_types); types.left;)
		scan__event_type(recording, cursor__take(&types, EVENT_TYPE_SIZE));
	return NULL;
}

static void read_early_features(struct recording *recording, struct cursor file)
{
	u64 start = recording->header.attrs.offset + recording->header.attrs.size;
	u64 end = min(recording->header.data.offset, file.left);
	struct cursor early = cursor__slice(file, start, end - start);

	if (cursor__u64(&early) != EARLY_FEATURES_MAGIC)
		return;
	while (early.left) {
		u64 feature = cursor__u64(&early);
		struct cursor bytes = cursor__take(&early, cursor__u64(&early));

		if (feature < FEATURE_COUNT && !early.overrun)
			recording->features[feature] = bytes;
		cursor__bytes(&early, -bytes.left % 8);
	}
}

/* Returns false if the file ends before they do. */
static bool read_features(struct recording *recording, struct cursor file)
{
	const struct file_header *header = &recording->header;
	struct cursor table = file;
	bool whole = true;

	cursor__bytes(&table, header->data.offset);
	cursor__bytes(&table, header->data.size);
	for (int feature = 0; feature < FEATURE_COUNT; feature++) {
		if (!has_feature(header, feature))
			continue;

		struct cursor bytes = contents(file, read_section(&table));

		if (table.overrun || bytes.overrun)
			whole = false;
		else
			recording->features[feature] = bytes;
	}
	return whole;
}

static const u8 *later_end(const u8 *end, struct cursor section)
{
	return section.left && section.next + section.left > end ? section.next + section.left :
								   end;
}

/* The features come last in a finished file, but for some writers' padding. */
static void check_end(const struct recording *recording, struct cursor file)
{
	const u8 *end = later_end(file.next, contents(file, recording->header.data));
	u64 table_size = 0;

	for (int feature = 0; feature < FEATURE_COUNT; feature++)
		table_size +=
			has_feature(&recording->header, feature) * sizeof(struct file_section);
	end += table_size;
	for (int feature = 0; feature < FEATURE_COUNT; feature++)
		end = later_end(end, recording->features[feature]);
	if ((size_t)(file.next + file.left - end) >= sizeof(u64))
		scan__warn_of_junk(recording, end - file.next, file.next + file.left - end);
}

static struct error *read_file_layout(struct recording *recording, struct cursor file)
{
	const struct file_header *header = &recording->header;

	TRY(read_events(recording, file));
	read_early_features(recording, file);

	u64 start = min(header->data.offset, file.left), present = file.left - start;
	/* The writer fills in the size of the data last of all. */
	bool open_ended = !header->data.size || header->data.size > present;

	recording->unfinished = open_ended || !read_features(recording, file);
	if (!recording->unfinished)
		check_end(recording, file);
	return scan__records(recording,
			     cursor__slice(file, start, open_ended ? present : header->data.size),
			     start, open_ended);
}

static struct error *read_layout(struct recording *recording, struct cursor file)
{
	TRY(read_header(&file, &recording->header));
	recording->is_foreign = file.swap;
	if (recording->header.size != PIPE_HEADER_SIZE)
		return read_file_layout(recording, file);
	recording->is_pipe = true;
	cursor__bytes(&file, PIPE_HEADER_SIZE);
	return scan__records(recording, file, PIPE_HEADER_SIZE, true);
}

const struct tracepoint *recording__tracepoint(const struct recording *recording,
					       const struct event *event)
{
	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		return NULL;
	return tracing__find(recording->tracing, event->attr.config);
}

static void name_event(const struct recording *recording, struct event *event)
{
	const struct tracepoint *tracepoint = recording__tracepoint(recording, event);

	if (!event->name)
		event->name = tracepoint ? tracepoint__name(tracepoint) : attr__name(&event->attr);
}

static void apply_features(struct recording *recording)
{
	struct cursor builds = recording->features[FEATURE_BUILD_ID];
	struct record record;

	/* The table is complete, so it replaces what was noted along the way. */
	if (builds.left)
		recording->build_ids.len = 0;
	while (record__read(&builds, &(struct event_list){}, &record))
		scan__build_id(recording, &record);
	if (recording->features[FEATURE_TRACING_DATA].left)
		log__warn_error(tracing__parse(recording->features[FEATURE_TRACING_DATA],
					       &recording->tracing));
	feature__read_event_descriptions(recording->features[FEATURE_EVENT_DESCRIPTIONS],
					 &recording->events);
	feature__read_groups(recording->features[FEATURE_GROUPS], &recording->events);
	vec__for_each(event, &recording->events.all)
		name_event(recording, *event);
}

/* Each thread of perf record --threads writes bare records to a file of its own. */
static struct error *read_folder(struct recording *recording, const char *folder, bool force)
{
	AUTO_FREE char *kallsyms = xasprintf("%s/" DIRECTORY_KCORE "/kallsyms", folder);
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	struct stat st;

	if (stat(kallsyms, &st) == 0) {
		TRY(trust__check_input(kallsyms, &st, force));
		recording->kallsyms = take(kallsyms);
	}
	TRY(file__list_directory(folder, &arena, &names));
	vec__for_each(name, &names) {
		const char *path = arena__printf(&arena, "%s/%s", folder, *name);
		AUTO_CLOSE int fd = -1;
		struct cursor records;

		if (!glob__matches(DIRECTORY_DATA ".[0-9]*", *name))
			continue;
		TRY(file__open_regular(path, &fd, &st));
		TRY(trust__check_input(path, &st, force));
		TRY(scan__map(recording, fd, &records));
		records.swap = recording->is_foreign;
		TRY(error__prefix(scan__records(recording, records, 0, true), "%s", path));
	}
	return NULL;
}

struct error *recording__open(struct recording *recording, const char *path, bool force)
{
	AUTO_CLOSE int fd = -1;
	struct cursor file;

	TRY(path ? NULL : input__choose(INPUT_NAMED, &path));

	const char *folder = NULL;
	AUTO_FREE char *inside = xasprintf("%s/" DIRECTORY_DATA, path);

	if (file__exists(inside)) {
		folder = path;
		path = inside;
	}
	recording->path = xstrdup(streq(path, "-") ? "standard input" : path);
	TRY(input__open(path, force, &fd, &recording->stat));
	TRY(scan__map(recording, fd, &file));
	TRY(error__prefix(read_layout(recording, file), "%s", recording->path));
	TRY(folder ? read_folder(recording, folder, force) : NULL);
	if (!recording->events.all.len)
		return error__new("%s: the recording describes no events", recording->path);
	apply_features(recording);
	if (recording->unfinished)
		log__warn(
			"%s is incomplete: it is still being written, or was cut short. Its %" PRIu64
			" whole records are used.",
			recording->path, recording->total_count);
	return NULL;
}

void recording__close(struct recording *recording)
{
	progress__end(&recording->progress);
	vec__for_each(mapping, &recording->mappings)
		mapping__close(mapping);
	vec__free(&recording->mappings);
	vec__free(&recording->build_ids);
	vec__free(&recording->order.runs);
	event_list__free(&recording->events);
	tracing__free(recording->tracing);
	free(recording->kallsyms);
	free(recording->path);
}

u64 recording__offset_of(const struct recording *recording, const struct record *record)
{
	uintptr_t start = (uintptr_t)record->body.next - sizeof(struct perf_event_header);

	vec__for_each(mapping, &recording->mappings)
		if (start - (uintptr_t)mapping->bytes < mapping->size)
			return start - (uintptr_t)mapping->bytes;
	return 0;
}

struct error *recording__damage(const struct recording *recording, const struct record *record)
{
	return error__new("%s: at offset %" PRIu64
			  ": a %s record of %zu bytes is too short for its fields",
			  recording->path, recording__offset_of(recording, record),
			  record__type_name(record->type),
			  record->body.left + sizeof(struct perf_event_header));
}

const char *recording__string(const struct recording *recording, enum feature feature)
{
	struct cursor bytes = recording->features[feature];

	return feature__read_string(&bytes);
}

bool recording__was_made_here(const struct recording *recording)
{
	struct utsname names = {};

	uname(&names);
	return streq(recording__string(recording, FEATURE_HOSTNAME) ?: "", names.nodename) &&
	       streq(recording__string(recording, FEATURE_OS_RELEASE) ?: "", names.release);
}

struct error *recording__require(const struct recording *recording, u64 field, const char *lack)
{
	vec__for_each(event, &recording->events.all)
		if ((*event)->samples && !event__has(*event, field))
			return error__new("the samples of %s have no %s", recording->path, lack);
	return NULL;
}
