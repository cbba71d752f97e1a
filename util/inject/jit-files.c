// SPDX-License-Identifier: GPL-2.0-or-later
#include "inject/jit-files.h"

#include <unistd.h>

#include "binary/jit.h"
#include "cache/entry-writer.h"
#include "inject/jit-elf.h"
#include "io/changed-files.h"
#include "io/log.h"

/* A TIME_CONV record. The last two are for counters of fewer than 64 bits. */
struct tick_rate {
	u64 shift, multiplier, zero, cycles, mask;
};

struct converter {
	struct jit_files *files;
	const struct dso *dso;
	struct jitdump_header header;
	struct tick_rate rate;
	const char *directory;
	struct jit_debug_info debug_info;
	struct cursor lines, unwinding; /* the records that came for the next load */
	struct hashmap loads; /* by the runtime's index: one more than that in ->mappings */
	u64 functions, bad_line_tables, damaged_records;
};

static void converter__free(struct converter *converter)
{
	hashmap__free(&converter->loads);
}

static struct tick_rate find_tick_rate(struct recording *recording)
{
	AUTO_MERGE struct merge merge = {};
	struct tick_rate rate = {};
	struct record record;

	merge__start(&merge, &recording->order, &recording->events);
	while (!rate.multiplier && merge__next(&merge, &record) && !record.time) {
		if (record.type != RECORD_TIME_CONV)
			continue;
		cursor__copy(&record.body, &rate, offsetof(struct tick_rate, cycles));
		rate.cycles = cursor__u64(&record.body);
		rate.mask = cursor__u64(&record.body);
		cursor__u8(&record.body);
		if (!cursor__u8(&record.body)) /* cap_user_time_short */
			rate.mask = UINT64_MAX;
	}
	return rate;
}

static struct error *check_clock(struct converter *converter)
{
	struct session *session = converter->files->session;
	struct recording *recording = &session->recording;
	const struct event *event = recording->events.all.items[0];

	TRY(recording__require(recording, PERF_SAMPLE_TIME, "time"));
	if (!event->time_tail)
		return error__new("the mappings in %s have no time", recording->path);
	if (!converter->header.has_own_clock)
		return session->machine.dsos.context.has_monotonic_times ?
			       NULL :
			       error__new("%s and %s have different clocks. Record with -k 1.",
					  recording->path, converter->dso->key.path);
	converter->rate = find_tick_rate(recording);
	if (event->attr.use_clockid || !converter->rate.multiplier || converter->rate.shift >= 64)
		return error__new(
			"%s counts time in CPU ticks, whose rate %s does not give. "
			"Run the program without JITDUMP_USE_ARCH_TIMESTAMP, and record with -k 1.",
			converter->dso->key.path, recording->path);
	return NULL;
}

/* Nothing comes before the dump's own mapping, which may follow an exec that clears all others. */
static u64 time_of(const struct converter *converter, u64 time)
{
	const struct tick_rate *rate = &converter->rate;

	if (converter->header.has_own_clock) {
		__uint128_t ticks = rate->cycles + ((time - rate->cycles) & rate->mask);

		time = rate->zero + (u64)(ticks * rate->multiplier >> rate->shift);
	}
	return max(time, converter->dso->mapped_time);
}

/* A child may write to its parent's dump. In a pid namespace the ids there are of no use. */
static s32 pid_of(const struct converter *converter, const struct jitdump_record *record)
{
	s32 recorded = (s32)converter->dso->key.instance;

	return (s32)converter->header.pid == recorded && record->pid ? (s32)record->pid : recorded;
}

/* The current directory for a stream, whose own would be /dev or the like. */
static const char *directory_of_output(struct jit_files *files)
{
	AUTO_FREE char *target = realpath(files->output, NULL);
	struct stat st;

	if (streq(files->output, "-") || (!stat(files->output, &st) && !S_ISREG(st.st_mode)))
		return ".";
	return path__directory(&files->arena, target ?: files->output);
}

/* The dump's directory, or the output's if the dump is only in the cache or its own is read-only.
 */
static struct error *choose_directory(struct converter *converter)
{
	struct jit_files *files = converter->files;
	const char *dump = converter->dso->key.path;
	const char *directory = path__directory(&files->arena, dump);

	if (!file__exists(dump) || access(directory, W_OK))
		directory = directory_of_output(files);

	AUTO_FREE char *absolute = realpath(*directory ? directory : "/", NULL);

	if (!absolute)
		return error__system("cannot write to %s", directory);
	converter->directory = arena__strdup(&files->arena, streq(absolute, "/") ? "" : absolute);
	return NULL;
}

/* After an exec, the same pid counts from the start again. */
static const char *new_path(struct converter *converter, s32 pid, u64 index)
{
	struct jit_files *files = converter->files;
	const char *path = arena__printf(&files->arena, "%s/jitted-%d-%" PRIu64 ".so",
					 converter->directory, pid, index);
	u32 id;

	if (intern__insert(&files->paths, path, strlen(path), &id))
		return path;
	return arena__printf(&files->arena, "%.*s-%zu.so", (int)(strlen(path) - strlen(".so")),
			     path, files->mappings.len);
}

/* Whatever the specification says, runtimes put the header last. Returns the size to be mapped. */
static u64 take_unwinding(struct converter *converter, struct jit_function *function)
{
	struct cursor body = converter->unwinding;
	u64 size = cursor__u64(&body), header_size = cursor__u64(&body);
	u64 mapped_size = cursor__u64(&body);
	struct cursor eh_frame = cursor__take(&body, size - header_size);
	struct cursor header = cursor__take(&body, header_size);

	converter->damaged_records += converter->unwinding.next && body.overrun;
	converter->unwinding = (struct cursor){};
	if (body.overrun)
		return function->code.left;
	function->eh_frame = eh_frame;
	function->eh_frame_header = header;
	return mapped_size ? jit_function__eh_frame_offset(function) + min(mapped_size, size) :
			     function->code.left;
}

static void take_lines(struct converter *converter, const struct jitdump_record *load,
		       struct arena *names, jit_line_vec *lines)
{
	if (converter->lines.next &&
	    !jit_debug_info__parse(&converter->debug_info, converter->lines, load, names, lines))
		converter->bad_line_tables++;
	converter->lines = (struct cursor){};
}

static void add_mapping(struct converter *converter, const struct jitdump_record *record,
			struct jit_mapping mapping)
{
	mapping.time = time_of(converter, record->time);
	mapping.serial = converter->files->mappings.len;
	mapping.pid = pid_of(converter, record);
	mapping.start = record->start;
	vec__push(&converter->files->mappings, mapping);
}

/* The files serve without the cache, so its first failure is a warning, and the last attempt. */
static void add_to_cache(struct jit_files *files, const char *path)
{
	const struct cache *cache = &files->session->cache;
	AUTO_ELF struct elf_file *file = NULL;

	if (!cache->root || files->cache_has_failed)
		return;

	struct error *err =
		elf_file__open(path, &file) ?:
			cache__store_files(cache, path, &(struct entry_files){ .binary = file });

	files->cache_has_failed = err;
	log__warn_error(error__prefix(err, "the files of JIT code are not cached"));
}

static struct error *convert_load(struct converter *converter, const struct jitdump_record *load)
{
	struct jit_files *files = converter->files;
	struct jit_function function = { converter->header.machine, load->name,
					 .code = load->body };
	struct build_id_record build = { .cpumode = PERF_RECORD_MISC_USER };
	u64 size = take_unwinding(converter, &function);
	AUTO_ARENA struct arena names = {};

	take_lines(converter, load, &names, &function.lines);

	AUTO_FREE struct jit_line *lines = function.lines.items;

	if (!load->size)
		return NULL;
	build.path = new_path(converter, pid_of(converter, load), load->index);
	TRY(jit_function__write(&function, build.path, &build.id));
	log__debug("Adding %s %s", build_id__hex(&build.id), build.path);
	build_id_record__encode(files->build_ids, &build);
	add_mapping(converter, load,
		    (struct jit_mapping){ .code_size = load->size, size, build.path });
	hashmap__set(&converter->loads, load->index, files->mappings.len);
	converter->functions++;
	add_to_cache(files, build.path);
	return NULL;
}

static struct error *convert_record(struct converter *converter,
				    const struct jitdump_record *record)
{
	u64 moved = hashmap__get(&converter->loads, record->index);

	if (record->body.overrun || record->start + record->size < record->start ||
	    (record->kind == JIT_CODE_MOVE && !moved))
		converter->damaged_records++;
	else if (record->kind == JIT_CODE_LOAD)
		return convert_load(converter, record);
	else if (record->kind == JIT_CODE_MOVE)
		add_mapping(converter, record, converter->files->mappings.items[moved - 1]);
	else if (record->kind == JIT_CODE_DEBUG_INFO)
		converter->lines = record->body;
	else if (record->kind == JIT_CODE_UNWINDING_INFO)
		converter->unwinding = record->body;
	return NULL;
}

static void report(const struct converter *converter, u64 first_time)
{
	const char *path = converter->dso->key.path;

	if (converter->damaged_records)
		log__warn("%s: left out %" PRIu64 " damaged or incomplete record%s", path,
			  converter->damaged_records, plural(converter->damaged_records));
	if (converter->bad_line_tables)
		log__warn("%s: left out the damaged source lines of %" PRIu64 " function%s", path,
			  converter->bad_line_tables, plural(converter->bad_line_tables));
	if (!converter->functions)
		log__warn("%s has no code; it may have been emptied", path);
	else if (first_time > converter->files->session->recording.last_time)
		log__warn(
			"%s has only code from after the last sample; a later run may have overwritten it",
			path);
}

static struct error *convert_dump(struct jit_files *files, struct dso *dso)
{
	GUARD(converter__free) struct converter converter = { files, .dso = dso };
	AUTO_MAPPING struct mapping file = {};
	size_t first = files->mappings.len;
	struct jitdump_record record;

	jit__map_dump(dso, &files->session->machine.dsos.context, &file);

	struct cursor bytes = mapping__cursor(&file);

	if (!jitdump__read_header(&bytes, &converter.header) || bytes.swap) {
		log__warn("%s is missing or is no jitdump, so its code gets no names",
			  dso->key.path);
		return NULL;
	}
	TRY(check_clock(&converter));
	TRY(choose_directory(&converter));
	converter.debug_info = jit_debug_info__of(mapping__cursor(&file));
	while (jitdump__next(&bytes, &record))
		TRY(convert_record(&converter, &record));
	if (changed_files__saw_fault(mapping__cursor(&file)))
		return error__new("%s was cut short while it was read", dso->key.path);
	report(&converter, converter.functions ? files->mappings.items[first].time : 0);
	vec__push(&files->converted, dso);
	return NULL;
}

static int compare_mappings(const void *left, const void *right)
{
	const struct jit_mapping *a = left, *b = right;

	return compare(a->time, b->time) ?: compare(a->serial, b->serial);
}

struct error *jit_files__write(struct jit_files *files)
{
	AUTO_VEC dso_vec dumps = {};

	dsos__for_each(dso, &files->session->machine.dsos)
		if (dso->kind == DSO_JITDUMP)
			vec__push(&dumps, dso);
	vec__sort(&dumps, dso__compare_indexes);
	vec__for_each(dump, &dumps)
		TRY(convert_dump(files, *dump));
	vec__sort(&files->mappings, compare_mappings);
	if (!dumps.len)
		log__warn("no process in %s mapped a jit-PID.dump, so --jit adds nothing",
			  files->session->recording.path);
	else if (!files->converted.len)
		return error__new("none of the jitdumps that %s names can be read",
				  files->session->recording.path);
	return NULL;
}

void jit_files__free(struct jit_files *files)
{
	vec__free(&files->mappings);
	vec__free(&files->converted);
	intern__free(&files->paths);
	arena__free(&files->arena);
}
