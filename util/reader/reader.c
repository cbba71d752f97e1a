// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/reader.h"

#include <unistd.h>

#include "data/attr.h"
#include "data/features.h"
#include "io/changed-files.h"
#include "io/log.h"
#include "io/trust.h"
#include "reader/compressed-input.h"
#include "reader/input.h"
#include "reader/stream.h"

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
		struct cursor bytes = cursor__take(&early, cursor__u64(&early)), value = bytes;

		if (feature < FEATURE_COUNT && !early.overrun)
			recording->features[feature] = bytes;
		if (feature == EARLY_FEATURE_OUTCOME)
			recording->outcome = cursor__u64(&value);
		cursor__bytes(&early, -bytes.left % 8);
	}
}

/* Returns false if the feature sections are truncated. */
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

/* The feature sections end a finished file, except for some writers' padding. */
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
	if (recording->skips_records && !recording->unfinished)
		return NULL;
	return stream__scan_file(
		recording, cursor__slice(file, start, open_ended ? present : header->data.size),
		start, open_ended);
}

/* A writer fills in the size of the data when it finishes. */
static bool is_unfinished(struct cursor file)
{
	struct cursor size =
		cursor__slice(file, offsetof(struct file_header, data.size), sizeof(u64));

	return !cursor__u64(&size);
}

static struct error *map_file(struct recording *recording, int fd, struct cursor *bytes)
{
	struct stat st;

	if (fstat(fd, &st))
		return error__system("cannot read %s", recording->path);
	TRY(recording__map(recording, fd, st.st_size, 0, bytes));
	changed_files__watch(
		&(struct watched_file){ *bytes, recording->path, st, fd, is_unfinished(*bytes) });
	return NULL;
}

static struct error *read_layout(struct recording *recording, struct cursor file)
{
	TRY(read_header(&file, &recording->header));
	recording->is_foreign = file.swap;
	if (recording->header.size != PIPE_HEADER_SIZE)
		return read_file_layout(recording, file);
	recording->is_pipe = true;
	cursor__bytes(&file, PIPE_HEADER_SIZE);
	return stream__scan_file(recording, file, PIPE_HEADER_SIZE, true);
}

static struct error *read_file(struct recording *recording, int fd)
{
	struct cursor file;

	TRY(map_file(recording, fd, &file));
	return error__prefix(read_layout(recording, file), "%s", recording->path);
}

static struct error *check_unpacked_start(const struct recording *recording, struct cursor start)
{
	struct cursor magic = start;

	if (format__is_magic(cursor__u64(&magic)))
		return NULL;
	if (input__kind_of_bytes(start) == INPUT_ARCHIVE)
		return error__new(
			"%s holds an archive, which is read only from a file named with -i",
			recording->path);
	return error__new("%s is compressed, but holds neither a recording nor an archive",
			  recording->path);
}

/*
 * A recording that was compressed whole is unpacked first, so that its checksum is verified before
 * there is any output. @start has been read from @fd already.
 */
static struct error *read_compressed(struct recording *recording, int fd, struct cursor start)
{
	GUARD(compressed_input__close) struct compressed_input input;
	AUTO_FREE char *name =
		xasprintf("the unpacked copy of %s in %s", recording->path, file__temp_directory());
	struct cursor block;

	compressed_input__open(&input, fd, recording->path, start, recording__progress(recording));
	TRY(compressed_input__read(&input, &block));
	TRY(check_unpacked_start(recording, block));
	TRY(file__open_temp(&recording->unpacked_fd));
	recording->is_unpacked = true;
	while (block.left) {
		TRY(file__write_all(recording->unpacked_fd, block.next, block.left, name));
		TRY(compressed_input__read(&input, &block));
	}
	/* An archive that includes the copy takes its time. */
	futimens(recording->unpacked_fd,
		 (struct timespec[]){ recording->stat.st_atim, recording->stat.st_mtim });
	return read_file(recording, recording->unpacked_fd);
}

static bool is_compressed(int fd)
{
	u8 magic[DECOMPRESS_MAGIC_SIZE];

	return pread(fd, magic, sizeof(magic), 0) == sizeof(magic) &&
	       decompress__recognises(cursor__of(magic, sizeof(magic)));
}

/*
 * Only the pipe format can be streamed. The file format has its features at the end, so it is
 * copied to a temporary file.
 */
static struct error *read_pipe(struct recording *recording, int pipe)
{
	u64 start[PIPE_HEADER_SIZE / sizeof(u64)] = {}, size;
	AUTO_CLOSE int copy = -1;

	TRY(input__read(pipe, recording->path, start, sizeof(start), &size));

	struct cursor header = cursor__of(start, size);

	if (decompress__recognises(header))
		return read_compressed(recording, pipe, header);
	if (!failed(read_header(&header, &recording->header)) &&
	    recording->header.size == PIPE_HEADER_SIZE) {
		recording->is_foreign = header.swap;
		recording->is_pipe = true;
		return stream__open_pipe(recording, pipe);
	}
	TRY(file__open_temp(&copy));
	TRY(file__write_all(copy, start, size, "a temporary file"));
	/* Input without the magic may be endless, and its first bytes are enough to reject it. */
	TRY(format__is_magic(*start) ? input__copy(pipe, recording->path, copy, UINT64_MAX, &size) :
				       NULL);
	return read_file(recording, copy);
}

static struct error *read_stream(struct recording *recording, bool is_window)
{
	return recording->stream ?
		       error__prefix(stream__read(recording, is_window), "%s", recording->path) :
		       NULL;
}

static void name_event(const struct recording *recording, struct event *event)
{
	const struct tracepoint *tracepoint = recording__tracepoint(recording, event);

	if (!event->name)
		event->name = tracepoint ? tracepoint__name(tracepoint) : attr__name(&event->attr);
}

static void apply_features(struct recording *recording)
{
	struct cursor build_ids = recording->features[FEATURE_BUILD_ID];
	struct record record;

	/* FEATURE_BUILD_ID is complete, so it replaces the BUILD_ID records seen so far. */
	if (build_ids.left)
		recording->build_ids.len = 0;
	while (record__read(&build_ids, &(struct event_list){}, &record))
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
static struct error *read_directory(struct recording *recording, const char *dir, bool force)
{
	AUTO_FREE char *kallsyms = xasprintf("%s/" DIRECTORY_KCORE "/kallsyms", dir);
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	struct stat st;

	if (stat(kallsyms, &st) == 0) {
		TRY(trust__check_input(kallsyms, &st, force));
		recording->kallsyms = take(kallsyms);
	}
	TRY(file__list_directory(dir, &arena, &names));
	vec__for_each(name, &names) {
		const char *path = arena__printf(&arena, "%s/%s", dir, *name);
		AUTO_CLOSE int fd = -1;
		struct cursor records = {};

		if (!glob__matches(DIRECTORY_DATA ".[0-9]*", *name))
			continue;
		TRY(file__open_regular(path, &fd, &st));
		TRY(trust__check_input(path, &st, force));
		TRY(map_file(recording, fd, &records));
		TRY(error__prefix(stream__scan_file(recording, records, 0, true), "%s", path));
		TRY(error__prefix(recording->stream ? stream__read(recording, false) : NULL, "%s",
				  path));
	}
	return NULL;
}

/*
 * Windows cannot be used if records are far out of time order (overwrite mode, --tail-synthesize),
 * or if recording__require() needs the final sample counts.
 */
static bool must_be_read_whole(const struct recording *recording)
{
	u64 in_all_sampled = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
	    in_all = in_all_sampled;

	vec__for_each(event, &recording->events.all) {
		if ((*event)->attr.write_backward)
			return true;
		in_all_sampled &= (*event)->samples ? (*event)->attr.sample_type : UINT64_MAX;
		in_all &= event__is_dummy(*event) ? UINT64_MAX : (*event)->attr.sample_type;
	}
	/* recording__require() asks only about sampled events. An option may be abbreviated. */
	return in_all_sampled & ~in_all || recording__had_option(recording, "--tai");
}

static void warn_if_unfinished(const struct recording *recording)
{
	if (!recording->stream && recording->unfinished)
		log__warn(
			"%s is incomplete: it is still being written, or was cut short. Its %" PRIu64
			" whole records are used.",
			recording->path, recording->total_count);
}

struct error *recording__open(struct recording *recording, const char *path,
			      struct read_options options)
{
	AUTO_CLOSE int fd = -1;
	bool is_mappable;

	TRY(path ? NULL : input__choose(INPUT_NAMED, &path));

	const char *dir = NULL;
	AUTO_FREE char *inside = xasprintf("%s/" DIRECTORY_DATA, path);

	if (file__exists(inside)) {
		dir = path;
		path = inside;
	}
	recording->order.keeps_rounds = options.keeps_rounds;
	recording->skips_records = options.skips_records;
	recording->path = xstrdup(options.name ?: streq(path, "-") ? "standard input" : path);
	TRY(input__open(path, options.force, &fd, &recording->stat, &is_mappable));
	if (!is_mappable)
		TRY(read_pipe(recording, fd));
	else if (!dir && is_compressed(fd))
		TRY(read_compressed(recording, fd, (struct cursor){}));
	else
		TRY(read_file(recording, fd));
	/* The second window tells how much of the first is safe to replay. */
	for (int i = 0; i < 2; i++)
		TRY(read_stream(recording, options.in_windows && !dir));
	TRY(must_be_read_whole(recording) ? read_stream(recording, false) : NULL);
	TRY(dir && !options.skips_records ? read_directory(recording, dir, options.force) : NULL);
	if (!recording->events.all.len)
		return error__new("%s: the recording describes no events", recording->path);
	apply_features(recording);
	warn_if_unfinished(recording);
	return NULL;
}

static struct error *read_more(struct recording *recording, bool is_window)
{
	size_t events = recording->events.all.len;

	if (!recording->stream)
		return NULL;
	TRY(read_stream(recording, is_window));
	if (recording->events.all.len != events)
		return error__new("%s describes an event long after its first samples. "
				  "Save it to a file, and read that.",
				  recording->path);
	warn_if_unfinished(recording);
	return NULL;
}

struct error *recording__read_window(struct recording *recording)
{
	stream__release(recording);
	return read_more(recording, true);
}

struct error *recording__read_rest(struct recording *recording)
{
	return read_more(recording, false);
}

void recording__close(struct recording *recording)
{
	progress__end(&recording->progress);
	stream__close(recording);
	if (recording->is_unpacked)
		close(recording->unpacked_fd);
	vec__for_each(segment, &recording->segments)
		mapping__close(&segment->mapping);
	vec__free(&recording->segments);
	vec__free(&recording->build_ids);
	vec__free(&recording->order.runs);
	event_list__free(&recording->events);
	tracing__free(recording->tracing);
	arena__free(&recording->arena);
	free(recording->kallsyms);
	free(recording->path);
}
