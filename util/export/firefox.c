// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The Firefox Profiler's processed profile, which is JSON, gzipped. A table there is an object with
 * an array for each column. The profiler upgrades a profile of an older version as it loads it.
 */
#include "export/viewers.h"

#include "export/chunks.h"
#include "output/json.h"
#include "tracks/call-tree.h"
#include "tracks/processes.h"

/* The first in which all threads share their stacks. */
#define PROCESSED_VERSION 60
#define GECKO_VERSION 32

#define RESOURCE_LIBRARY 1
#define PHASE_INSTANT 0
#define PHASE_INTERVAL 1
/* How many threads are shown at first, beside the CPUs. */
#define VISIBLE_THREADS 24

/* The profiler's thread has one kind of sample, so a track is one for each of its events. */
struct row {
	u32 track, event;
	bool is_first; /* of its track, whose slices it has */
	u32_vec samples;
};

struct firefox {
	const struct tracks *tracks;
	struct track_processes processes;
	struct track_tree tree;
	struct gzip_stream stream;
	struct json json;
	VEC(struct row) rows;
	VEC(const struct slice_type *) types;
	struct intern_table sources; /* of texts */
	u64 start, end;
	bool counts_time; /* all events do */
};

/* Writes a column, in which @write is a statement that writes the cell of row i. */
#define COLUMN(firefox, key, count, write)                              \
	do {                                                            \
		json__begin_array(&(firefox)->json, key);               \
		for (size_t i = 0; i < (count); i++) {                  \
			write;                                          \
			gzip_stream__flush_if_full(&(firefox)->stream); \
		}                                                       \
		json__end_array(&(firefox)->json);                      \
	} while (0)

static void begin_table(struct json *json, const char *key, size_t length)
{
	json__begin_object(json, key);
	json__u64(json, "length", length);
}

static void put_index(struct json *json, u32 index)
{
	if (index == NO_INDEX)
		json__null(json, NULL);
	else
		json__u64(json, NULL, index);
}

static void put_line(struct json *json, u32 line)
{
	put_index(json, line ?: NO_INDEX);
}

static void put_time(struct firefox *firefox, const char *key, u64 time)
{
	json__milliseconds(&firefox->json, key, time - firefox->start);
}

static void add_time(struct firefox *firefox, u64 start, u64 end)
{
	firefox->start = min(firefox->start, start);
	firefox->end = max(firefox->end, end);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct row *a = left, *b = right;
	const struct track *all = context, *first = &all[a->track], *second = &all[b->track];

	return compare(second->is_cpu, first->is_cpu)	      ?:
		       compare(first->origin, second->origin) ?:
		       compare(first->pid, second->pid)	      ?:
		       compare(first->tid, second->tid)	      ?:
		       compare(a->track, b->track)	      ?:
								compare(a->event, b->event);
}

static void list_rows(struct firefox *firefox)
{
	const struct tracks *tracks = firefox->tracks;
	AUTO_FREE bool *has_row = xcalloc(tracks->all.len, sizeof(bool));
	AUTO_HASHMAP struct hashmap by_key = {};

	vec__for_each(sample, &tracks->samples) {
		u64 key = (u64)sample->track << 32 | sample->event;

		if (!hashmap__get(&by_key, key)) {
			vec__push(&firefox->rows, { sample->track, .event = sample->event });
			hashmap__set(&by_key, key, firefox->rows.len);
			has_row[sample->track] = true;
		}
		vec__push(&firefox->rows.items[hashmap__get(&by_key, key) - 1].samples,
			  sample - tracks->samples.items);
		add_time(firefox, sample->time, sample->time);
	}
	for (u32 i = 0; i < tracks->all.len; i++)
		if (!has_row[i])
			vec__push(&firefox->rows, { .track = i });
	if (firefox->rows.len)
		qsort_r(firefox->rows.items, firefox->rows.len, sizeof(struct row), compare_rows,
			tracks->all.items);
	vec__for_each(row, &firefox->rows)
		row->is_first = row == firefox->rows.items || row[-1].track != row->track;
}

static void survey(struct firefox *firefox)
{
	list_rows(firefox);
	vec__for_each(track, &firefox->tracks->all) {
		vec__for_each(slice, &track->slices) {
			add_time(firefox, slice->start, slice->end);
			if (!vec__contains(&firefox->types, slice->type))
				vec__push(&firefox->types, slice->type);
		}
	}
	firefox->start = min(firefox->start, firefox->end);
	firefox->counts_time = true;
	vec__for_each(event, &firefox->tracks->events)
		firefox->counts_time &= event->counts_time;
}

static void put_categories(struct json *json)
{
	static const char *const categories[CATEGORY_COUNT][2] = {
		[CATEGORY_OTHER] = { "Other", "grey" },
		[CATEGORY_USER] = { "User", "yellow" },
		[CATEGORY_KERNEL] = { "Kernel", "orange" },
		[CATEGORY_JIT] = { "JIT", "green" },
		[CATEGORY_RUNNING] = { "Running", "green" },
		[CATEGORY_RUNNABLE] = { "Runnable", "red" },
		[CATEGORY_SLEEPING] = { "Sleeping", "lightblue" },
		[CATEGORY_IO] = { "IO", "brown" },
		[CATEGORY_CALL] = { "System call", "blue" },
		[CATEGORY_EVENT] = { "Event", "purple" },
	};

	json__begin_array(json, "categories");
	for (size_t i = 0; i < CATEGORY_COUNT; i++) {
		json__begin_object(json, NULL);
		json__string(json, "name", categories[i][0]);
		json__string(json, "color", categories[i][1]);
		json__begin_array(json, "subcategories");
		json__string(json, NULL, "Other");
		json__end_array(json);
		json__end_object(json);
	}
	json__end_array(json);
}

/* The profiler has schemas of its own, so ours have a prefix. */
static void put_type_name(struct json *json, const char *key, const struct slice_type *type)
{
	char name[32] = "kperf-";

	json__string(json, key, strncat(name, type->name, sizeof(name) - sizeof("kperf-")));
}

static void put_schema(struct json *json, const struct slice_type *type)
{
	json__begin_object(json, NULL);
	put_type_name(json, "name", type);
	json__string(json, "chartLabel", type->label ?: "{marker.name}");
	json__string(json, "tableLabel", type->label ?: "{marker.name}");
	json__begin_array(json, "display");
	json__string(json, NULL, "marker-chart");
	json__string(json, NULL, "marker-table");
	if (type->in_overview)
		json__string(json, NULL, "timeline-overview");
	json__end_array(json);
	json__begin_array(json, "fields");
	for (size_t i = 0; i < SLICE_FIELDS && type->fields[i].key; i++) {
		json__begin_object(json, NULL);
		json__string(json, "key", type->fields[i].key);
		json__string(json, "label", type->fields[i].key);
		/* An "integer" would get commas, which do not suit an id. */
		json__string(json, "format",
			     type->fields[i].is_number ? "string" : "unique-string");
		json__end_object(json);
	}
	json__end_array(json);
	json__end_object(json);
}

static size_t row_size(const struct firefox *firefox, size_t index)
{
	const struct row *row = &firefox->rows.items[index];

	return row->samples.len +
	       (row->is_first ? firefox->tracks->all.items[row->track].slices.len : 0);
}

static int compare_sizes(const void *left, const void *right, void *firefox)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	return compare(row_size(firefox, b), row_size(firefox, a)) ?: compare(a, b);
}

/* The profiler's own choice goes by samples alone, which would hide the rows that have none. */
static void put_first_view(struct firefox *firefox)
{
	AUTO_VEC u32_vec threads = {}, visible = {};
	struct json *json = &firefox->json;

	for (u32 i = 0; i < firefox->rows.len; i++)
		vec__push(firefox->tracks->all.items[firefox->rows.items[i].track].is_cpu ?
				  &visible :
				  &threads,
			  i);
	if (!threads.len)
		return;
	qsort_r(threads.items, threads.len, sizeof(u32), compare_sizes, firefox);
	for (size_t i = 0; i < min(threads.len, VISIBLE_THREADS); i++)
		vec__push(&visible, threads.items[i]);
	COLUMN(firefox, "initialVisibleThreads", visible.len, put_index(json, visible.items[i]));
	COLUMN(firefox, "initialSelectedThreads", 1, put_index(json, threads.items[i]));
}

/* The mean period of the running samples of a clock, or else a millisecond. */
static u64 interval(const struct tracks *tracks)
{
	u64 sum = 0, count = 0;

	vec__for_each(sample, &tracks->samples) {
		if (tracks->events.items[sample->event].counts_time &&
		    tracks__stack(tracks, sample->stack)->state <= THREAD_RUNNING) {
			sum += sample->period;
			count++;
		}
	}
	return sum / (count ?: 1) ?: 1000000;
}

static void put_meta(struct firefox *firefox)
{
	struct json *json = &firefox->json;
	u64 period = interval(firefox->tracks);

	json__begin_object(json, "meta");
	json__u64(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json__u64(json, "version", GECKO_VERSION);
	json__string(json, "product", firefox->tracks->title);
	json__string(json, "importedFrom", "kperf");
	json__milliseconds(json, "interval", period);
	json__milliseconds(json, "startTime", firefox->tracks->date);
	json__u64(json, "profilingStartTime", 0);
	put_time(firefox, "profilingEndTime", firefox->end + period);
	json__u64(json, "processType", 0);
	json__u64(json, "stackwalk", 1);
	json__bool(json, "symbolicated", true);
	json__bool(json, "symbolicationNotSupported", true);
	json__bool(json, "usesOnlyOneStackType", true);
	json__bool(json, "sourceCodeIsNotOnSearchfox", true);
	json__bool(json, "keepProfileThreadOrder", true);
	json__begin_object(json, "sampleUnits");
	json__string(json, "time", "ms");
	json__string(json, "eventDelay", "ms");
	json__string(json, "threadCPUDelta", firefox->counts_time ? "ns" : "variable CPU cycles");
	json__end_object(json);
	put_categories(json);
	COLUMN(firefox, "markerSchema", firefox->types.len,
	       put_schema(json, firefox->types.items[i]));
	put_first_view(firefox);
	json__end_object(json);
}

/* Frames have no addresses, so there is no "breakpadId" by which to ask a server about them. */
static void put_library(struct firefox *firefox, const struct track_binary *binary)
{
	const struct tracks *tracks = firefox->tracks;
	struct json *json = &firefox->json;

	json__begin_object(json, NULL);
	json__string(json, "name", tracks__text(tracks, binary->name));
	json__string(json, "path", tracks__text(tracks, binary->path));
	json__string(json, "debugName", tracks__text(tracks, binary->name));
	json__string(json, "debugPath", tracks__text(tracks, binary->path));
	json__string(json, "arch", "");
	json__string(json, "breakpadId", "");
	json__string(json, "codeId",
		     binary->build_id ? tracks__text(tracks, binary->build_id) : NULL);
	json__end_object(json);
}

/* A text's id is its index. The names of the states come after them. */
static void put_strings(struct firefox *firefox)
{
	struct json *json = &firefox->json;

	json__begin_array(json, "stringArray");
	for (u32 id = 0; id <= intern__count(&firefox->tracks->texts); id++) {
		json__string(json, NULL, tracks__text(firefox->tracks, id));
		gzip_stream__flush_if_full(&firefox->stream);
	}
	for (enum thread_state state = THREAD_RUNNING; state < THREAD_STATE_COUNT; state++) {
		AUTO_FREE char *name = xasprintf("[%s]", thread_state__name(state));

		json__string(json, NULL, name);
	}
	json__end_array(json);
}

static void put_binaries(struct firefox *firefox)
{
	size_t count = intern__count(&firefox->tracks->binaries);
	struct json *json = &firefox->json;

	begin_table(json, "resourceTable", count);
	COLUMN(firefox, "lib", count, put_index(json, i));
	COLUMN(firefox, "name", count, put_index(json, tracks__binary(firefox->tracks, i)->name));
	COLUMN(firefox, "host", count, json__null(json, NULL));
	COLUMN(firefox, "type", count, put_index(json, RESOURCE_LIBRARY));
	json__end_object(json);
}

static const struct tree_symbol *symbol_at(const struct firefox *firefox, u32 index)
{
	return intern__get(&firefox->tree.symbols, index);
}

static void put_symbols(struct firefox *firefox)
{
	size_t count = intern__count(&firefox->tree.symbols);
	struct json *json = &firefox->json;

	begin_table(json, "nativeSymbols", count);
	COLUMN(firefox, "libIndex", count, put_index(json, symbol_at(firefox, i)->binary));
	COLUMN(firefox, "name", count, put_index(json, symbol_at(firefox, i)->name));
	COLUMN(firefox, "address", count, put_index(json, 0));
	COLUMN(firefox, "functionSize", count, json__null(json, NULL));
	json__end_object(json);
}

static const struct tree_function *function_at(const struct firefox *firefox, u32 index)
{
	return intern__get(&firefox->tree.functions, index);
}

static u32 function_name(const struct firefox *firefox, const struct tree_function *function)
{
	return function->name +
	       (function->binary == NO_INDEX ? intern__count(&firefox->tracks->texts) : 0);
}

static u32 source_of(struct firefox *firefox, u32 file)
{
	return file ? intern__add(&firefox->sources, &file, sizeof(file)) : NO_INDEX;
}

static void put_functions(struct firefox *firefox)
{
	size_t count = intern__count(&firefox->tree.functions);
	struct json *json = &firefox->json;

	begin_table(json, "funcTable", count);
	COLUMN(firefox, "name", count,
	       put_index(json, function_name(firefox, function_at(firefox, i))));
	COLUMN(firefox, "isJS", count, json__bool(json, NULL, false));
	COLUMN(firefox, "relevantForJS", count, json__bool(json, NULL, false));
	COLUMN(firefox, "resource", count,
	       json__s64(json, NULL, (s32)function_at(firefox, i)->binary));
	COLUMN(firefox, "source", count,
	       put_index(json, source_of(firefox, function_at(firefox, i)->file)));
	COLUMN(firefox, "lineNumber", count, put_line(json, function_at(firefox, i)->start_line));
	COLUMN(firefox, "columnNumber", count, json__null(json, NULL));
	json__end_object(json);

	count = intern__count(&firefox->sources);
	begin_table(json, "sources", count);
	COLUMN(firefox, "filename", count,
	       put_index(json, *(const u32 *)intern__get(&firefox->sources, i)));
	COLUMN(firefox, "uuid", count, json__null(json, NULL));
	json__end_object(json);
}

static const struct tree_frame *frame_at(const struct firefox *firefox, u32 index)
{
	return intern__get(&firefox->tree.frames, index);
}

static void put_frames(struct firefox *firefox)
{
	size_t count = intern__count(&firefox->tree.frames);
	struct json *json = &firefox->json;

	begin_table(json, "frameTable", count);
	COLUMN(firefox, "func", count, put_index(json, frame_at(firefox, i)->function));
	COLUMN(firefox, "line", count, put_line(json, frame_at(firefox, i)->line));
	COLUMN(firefox, "category", count, put_index(json, frame_at(firefox, i)->category));
	COLUMN(firefox, "inlineDepth", count, put_index(json, frame_at(firefox, i)->inline_depth));
	COLUMN(firefox, "nativeSymbol", count, put_index(json, frame_at(firefox, i)->symbol));
	COLUMN(firefox, "address", count, json__s64(json, NULL, -1));
	COLUMN(firefox, "subcategory", count, put_index(json, 0));
	COLUMN(firefox, "innerWindowID", count, put_index(json, 0));
	COLUMN(firefox, "column", count, json__null(json, NULL));
	json__end_object(json);
}

static void put_shared(struct firefox *firefox)
{
	const struct tree_node *nodes = firefox->tree.nodes.items;
	size_t count = firefox->tree.nodes.len;
	struct json *json = &firefox->json;

	json__begin_object(json, "shared");
	put_strings(firefox);
	put_binaries(firefox);
	put_symbols(firefox);
	put_functions(firefox);
	put_frames(firefox);
	begin_table(json, "stackTable", count);
	COLUMN(firefox, "prefix", count, put_index(json, nodes[i].parent));
	COLUMN(firefox, "frame", count, put_index(json, nodes[i].frame));
	json__end_object(json);
	json__end_object(json);
}

/* The height of a thread's graph. Without it, a sample would fill the time up to the next. */
static u64 activity(const struct tracks *tracks, const struct track_sample *sample)
{
	return tracks__stack(tracks, sample->stack)->state <= THREAD_RUNNING ? sample->period : 0;
}

static void put_samples(struct firefox *firefox, const struct row *row)
{
	const struct tracks *tracks = firefox->tracks;
	const struct track_sample *all = tracks->samples.items;
	const u32 *own = row->samples.items;
	size_t count = row->samples.len;
	bool is_time = count && tracks->events.items[row->event].counts_time;
	struct json *json = &firefox->json;

	begin_table(json, "samples", count);
	json__string(json, "weightType", is_time ? "tracing-ms" : "samples");
	COLUMN(firefox, "stack", count, put_index(json, firefox->tree.node_of[all[own[i]].stack]));
	COLUMN(firefox, "time", count, put_time(firefox, NULL, all[own[i]].time));
	COLUMN(firefox, "weight", count,
	       (is_time ? json__milliseconds : json__u64)(json, NULL, all[own[i]].period));
	/* If this column is empty, the profiler's summary of the thread runs out of memory. */
	if (count)
		COLUMN(firefox, "threadCPUDelta", count,
		       json__u64(json, NULL, activity(tracks, &all[own[i]])));
	json__end_object(json);
}

static void put_values(struct firefox *firefox, const struct slice *slice)
{
	struct json *json = &firefox->json;

	json__begin_object(json, NULL);
	put_type_name(json, "type", slice->type);
	for (size_t i = 0; i < SLICE_FIELDS; i++) {
		const struct slice_field *field = &slice->type->fields[i];

		if (slice->values[i] && field->is_number)
			json__s64(json, field->key, slice__to_number(slice->values[i]));
		else if (slice->values[i])
			json__u64(json, field->key, slice->values[i]);
	}
	if (slice->stack) {
		json__begin_object(json, "cause");
		json__u64(json, "stack", firefox->tree.node_of[slice->stack]);
		json__end_object(json);
	}
	json__end_object(json);
}

static void put_end(struct firefox *firefox, const struct slice *slice)
{
	if (slice->is_instant)
		json__null(&firefox->json, NULL);
	else
		put_time(firefox, NULL, slice->end);
}

static void put_markers(struct firefox *firefox, const struct slice *slices, size_t count)
{
	struct json *json = &firefox->json;

	begin_table(json, "markers", count);
	COLUMN(firefox, "name", count, put_index(json, slices[i].name));
	COLUMN(firefox, "startTime", count, put_time(firefox, NULL, slices[i].start));
	COLUMN(firefox, "endTime", count, put_end(firefox, &slices[i]));
	COLUMN(firefox, "phase", count,
	       put_index(json, slices[i].is_instant ? PHASE_INSTANT : PHASE_INTERVAL));
	COLUMN(firefox, "category", count, put_index(json, slices[i].type->category));
	COLUMN(firefox, "data", count, put_values(firefox, &slices[i]));
	json__end_object(json);
}

/* Each row needs a tid of its own, which may be a string. */
static void put_identity(struct firefox *firefox, const struct row *row)
{
	const struct tracks *tracks = firefox->tracks;
	const struct track *track = &tracks->all.items[row->track];
	const struct track_thread *thread = &firefox->processes.threads[row->track];
	struct json *json = &firefox->json;
	AUTO_ARENA struct arena arena = {};

	if (track->is_cpu) {
		json__string(json, "processName", "CPUs");
		json__string(json, "pid", "CPUs");
		json__string(json, "name", tracks__text(tracks, track->name));
		json__string(json, "tid", tracks__text(tracks, track->name));
		json__bool(json, "isMainThread", false);
		return;
	}

	const struct track_process *process = &firefox->processes.all.items[thread->process];
	const char *event = tracks->events.len > 1 && row->samples.len ?
				    tracks__text(tracks, tracks->events.items[row->event].name) :
				    NULL;

	json__string(json, "processName", process->name);
	json__string(json, "pid", arena__printf(&arena, "%d", process->id));
	json__string(json, "name",
		     event ? arena__printf(&arena, "%s: %s", thread->name, event) : thread->name);
	if (row->is_first)
		json__s64(json, "tid", thread->id);
	else
		json__string(json, "tid", arena__printf(&arena, "%d.%u", thread->id, row->event));
	/* A main thread is shown by the name of its process, which lacks the event. */
	json__bool(json, "isMainThread", thread->id == process->id && !event);
}

static void put_thread(struct firefox *firefox, const struct row *row)
{
	const struct track *track = &firefox->tracks->all.items[row->track];
	struct json *json = &firefox->json;

	json__begin_object(json, NULL);
	put_identity(firefox, row);
	json__string(json, "processType", "default");
	json__u64(json, "processStartupTime", 0);
	json__null(json, "processShutdownTime");
	json__u64(json, "registerTime", 0);
	json__null(json, "unregisterTime");
	json__begin_array(json, "pausedRanges");
	json__end_array(json);
	json__bool(json, "showMarkersInTimeline", row->is_first && track->slices.len);
	put_samples(firefox, row);
	put_markers(firefox, track->slices.items, row->is_first ? track->slices.len : 0);
	json__end_object(json);
}

static void write_profile(const struct tracks *tracks, struct sink *sink)
{
	struct firefox firefox = { tracks,
				   tracks__group(tracks),
				   tracks__build_tree(tracks),
				   gzip_stream__begin(sink),
				   { .out = &firefox.stream.out },
				   .start = UINT64_MAX };

	survey(&firefox);
	json__begin_object(&firefox.json, NULL);
	put_meta(&firefox);
	COLUMN(&firefox, "libs", intern__count(&tracks->binaries),
	       put_library(&firefox, tracks__binary(tracks, i)));
	put_shared(&firefox);
	COLUMN(&firefox, "threads", firefox.rows.len, put_thread(&firefox, &firefox.rows.items[i]));
	json__end_object(&firefox.json);
	gzip_stream__finish(&firefox.stream);
	track_processes__free(&firefox.processes);
	track_tree__free(&firefox.tree);
	vec__for_each(row, &firefox.rows)
		vec__free(&row->samples);
	vec__free(&firefox.rows);
	vec__free(&firefox.types);
	intern__free(&firefox.sources);
}

/* The profiler cannot load a profile that has no thread. */
void firefox__write(const struct tracks *tracks, struct sink *sink)
{
	AUTO_TRACKS struct tracks blank = { tracks->title, .date = tracks->date };

	tracks__add(&blank, (struct track){ .name = tracks__add_text(&blank, "[empty]") });
	write_profile(tracks->all.len ? tracks : &blank, sink);
}
