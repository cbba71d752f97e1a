// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The source and the instructions of the hottest functions. A site is a sampled address, with its
 * line and its instruction. The page sums Self by site, and Total by the lines of frames.
 */
#include "export/html/profile-page.h"

#include <stdio.h>
#include <sys/stat.h>

#include "annotate/assembly.h"
#include "io/source-file.h"
#include "resolve/source.h"

#define MAX_FUNCTIONS 500 /* by Self, and as many by Total */
#define CONTEXT_LINES 2
/* Lines of the function itself that are no further apart are shown with all between them. */
#define LONGEST_GAP 40

struct function {
	u32 label;
	double self,
		total;	   /* an event's periods may dwarf another's, so these are sums of shares */
	size_t last_stack; /* plus one */
	u32_vec locations; /* that were sampled */
	u32_vec lines;	   /* among the flame's */
};

typedef VEC(struct function) function_vec;

struct page_file {
	struct source_line source;
	u32_vec lines; /* those to embed, in any order */
};

struct embedder {
	const struct profile_page *page;
	const struct flame *flame;
	struct session *session;
	struct json *json;
	struct intern_table paths;
	VEC(struct page_file) files; /* by those */
	struct hashmap sites;	     /* by location, plus one */
	u32 site_count;
	struct buf text;
};

static void embedder__free(struct embedder *embedder)
{
	vec__for_each(file, &embedder->files)
		vec__free(&file->lines);
	vec__free(&embedder->files);
	intern__free(&embedder->paths);
	hashmap__free(&embedder->sites);
	buf__free(&embedder->text);
}

static void functions__free(function_vec *functions)
{
	vec__for_each(function, functions) {
		vec__free(&function->locations);
		vec__free(&function->lines);
	}
	vec__free(functions);
}

static void weigh_stack(const struct profile *profile, const struct flame *flame, size_t index,
			function_vec *functions, struct hashmap *sampled)
{
	const struct flame_stack *stack = &flame->stacks.items[index];
	const struct flame_series *series = flame__series(flame, stack->series);
	double share = (double)max(stack->weight.period, 1) /
		       (double)max(profile->totals.items[series->event].period, 1);
	struct function *own = NULL;

	for (const u32 *frame = stack->labels; frame < stack->labels + stack->depth; frame++) {
		if (*frame < flame->labels.len)
			continue;

		u32 label = flame->lines.items[*frame - flame->labels.len].label;
		struct function *function = &functions->items[label];

		function->total += function->last_stack == index + 1 ? 0 : share;
		function->last_stack = index + 1;
		own = flame->labels.items[label].location->is_inlined ? own : function;
	}
	if (!own)
		return;
	own->self += share;
	if (!hashmap__get(sampled, series->location))
		vec__push(&own->locations, series->location);
	hashmap__set(sampled, series->location, true);
}

static int compare_selves(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return compare(b->self, a->self)	   ?:
		       compare(b->total, a->total) ?:
						     compare(a->label, b->label);
}

static int compare_totals(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return compare(b->total, a->total) ?: compare(a->label, b->label);
}

/* Those that have a name: the hottest by Self, and then the others by Total. */
static void list_functions(const struct profile *profile, const struct flame *flame,
			   function_vec *functions)
{
	AUTO_HASHMAP struct hashmap sampled = {};

	for (u32 label = 0; label < flame->labels.len; label++)
		vec__push(functions, { .label = label });
	for (u32 line = 0; line < flame->lines.len; line++)
		vec__push(&functions->items[flame->lines.items[line].label].lines, line);
	for (size_t i = 0; i < flame->stacks.len; i++)
		weigh_stack(profile, flame, i, functions, &sampled);
	vec__for_each(function, functions)
		if (function->lines.len && !flame->labels.items[function->label].location->name)
			function->self = function->total = 0;
	vec__sort(functions, compare_selves);
	if (functions->len > MAX_FUNCTIONS)
		qsort(functions->items + MAX_FUNCTIONS, functions->len - MAX_FUNCTIONS,
		      sizeof(struct function), compare_totals);
}

/* Returns the index of the line's file, or -1 if it has none. */
static s64 find_file(struct embedder *embedder, struct source_line source)
{
	u32 id;

	if (!source.file || !source.line)
		return -1;
	embedder->text.len = 0;
	if (*source.file != '/' && source.comp_dir)
		buf__printf(&embedder->text, "%s/", source.comp_dir);
	buf__puts(&embedder->text, source.file);
	if (intern__insert(&embedder->paths, embedder->text.data, embedder->text.len, &id))
		vec__push(&embedder->files, { .source = source });
	return id;
}

static void add_line(struct embedder *embedder, struct source_line source)
{
	json__s64(embedder->json, NULL, find_file(embedder, source));
	json__u64(embedder->json, NULL, source.line);
}

/* A sample counts for the instruction that it is in, since a kernel patches its own code. */
static s64 find_instruction(const struct assembly *assembly, u64 offset)
{
	const struct assembly_line *lines = assembly->lines.items;
	size_t low = 0, high = assembly->lines.len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (lines[middle].address - lines->address <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return (s64)low - 1;
}

static void add_sites(struct embedder *embedder, const struct function *function,
		      const struct assembly *assembly)
{
	struct locations *locations = &embedder->session->locations;

	json__begin_array(embedder->json, "sites");
	vec__for_each(id, &function->locations) {
		const struct location *location = locations__resolve(locations, *id);

		hashmap__set(&embedder->sites, *id, ++embedder->site_count);
		json__begin_array(embedder->json, NULL);
		add_line(embedder, locations__source(locations, *id));
		/* Another build, in a series, has other instructions. */
		json__s64(embedder->json, NULL,
			  location->dso == locations__dso(locations, *function->locations.items) ?
				  find_instruction(assembly, location->offset) :
				  -1);
		json__end_array(embedder->json);
	}
	json__end_array(embedder->json);
}

static void add_instructions(struct embedder *embedder, const struct assembly *assembly)
{
	json__begin_array(embedder->json, "instructions");
	vec__for_each(in, &assembly->lines) {
		json__begin_array(embedder->json, NULL);
		json__hex(embedder->json, NULL, in->address);
		json__string(embedder->json, NULL, in->text);
		add_line(embedder, locations__source(&embedder->session->locations, in->location));
		json__end_array(embedder->json);
	}
	json__end_array(embedder->json);
}

/* A line to show, as a number that sorts by file and then by line. */
static void want_line(struct embedder *embedder, u64_vec *wanted, struct source_line source)
{
	s64 file = find_file(embedder, source);

	if (file >= 0)
		vec__push(wanted, (u64)file << 32 | source.line);
}

static int compare_words(const void *left, const void *right)
{
	return compare(*(const u64 *)left, *(const u64 *)right);
}

/* Each block of lines that lie within @gap of each other, with those around it. */
static void add_blocks(struct embedder *embedder, const char *key, u64_vec *wanted, u64 gap)
{
	vec__sort(wanted, compare_words);
	json__begin_array(embedder->json, key);
	for (size_t first = 0, last = 0; first < wanted->len; first = ++last) {
		while (last + 1 < wanted->len &&
		       wanted->items[last + 1] - wanted->items[last] <= gap)
			last++;

		u32 file = wanted->items[first] >> 32;
		u32 from = max((u32)wanted->items[first], CONTEXT_LINES + 1) - CONTEXT_LINES;
		u32 to = min((u32)wanted->items[last], UINT32_MAX - 1 - CONTEXT_LINES) +
			 CONTEXT_LINES;

		json__begin_array(embedder->json, NULL);
		json__u64(embedder->json, NULL, file);
		json__u64(embedder->json, NULL, from);
		json__u64(embedder->json, NULL, to);
		json__end_array(embedder->json);
		for (u32 line = from; line <= to; line++)
			vec__push(&embedder->files.items[file].lines, line);
	}
	json__end_array(embedder->json);
}

/* The function's own lines, and of what is inlined in it only those that were sampled. */
static void add_listing(struct embedder *embedder, const struct function *function,
			const struct assembly *assembly)
{
	struct locations *locations = &embedder->session->locations;
	AUTO_VEC u64_vec own = {};
	AUTO_VEC u64_vec sampled = {};

	vec__for_each(line, &function->lines)
		want_line(embedder, &own, embedder->flame->lines.items[*line].source);
	vec__for_each(in, &assembly->lines)
		want_line(embedder, &own, locations__outer_source(locations, in->location));
	vec__for_each(id, &function->locations)
		want_line(embedder, &sampled, locations__source(locations, *id));
	add_blocks(embedder, "blocks", &own, LONGEST_GAP);
	add_blocks(embedder, "sampledBlocks", &sampled, 2 * CONTEXT_LINES + 1);
}

static void add_function(struct embedder *embedder, const struct function *function)
{
	const struct profile_page *page = embedder->page;
	GUARD(assembly__free) struct assembly assembly = {};
	AUTO_ERROR struct error *err =
		function->locations.len ?
			assembly__read(&assembly, &embedder->session->resolver,
				       *function->locations.items, page->annotation) :
			NULL;

	json__begin_object(embedder->json, NULL);
	json__u64(embedder->json, "label", function->label);
	add_sites(embedder, function, &assembly);
	add_listing(embedder, function, &assembly);
	if (page->embedded & EMBED_ASM && err)
		json__text(embedder->json, "problem", err->message, strcspn(err->message, "\n"));
	else if (page->embedded & EMBED_ASM)
		add_instructions(embedder, &assembly);
	json__end_object(embedder->json);
}

static void add_frame_lines(struct embedder *embedder)
{
	json__begin_array(embedder->json, "lines");
	vec__for_each(line, &embedder->flame->lines) {
		json__begin_array(embedder->json, NULL);
		json__u64(embedder->json, NULL, line->label);
		add_line(embedder, line->source);
		json__end_array(embedder->json);
	}
	json__end_array(embedder->json);
}

static void add_text(struct embedder *embedder, u32 number, const char *line)
{
	char key[16];

	snprintf(key, sizeof(key), "%u", number);
	embedder->text.len = 0;
	source_file__add_line(&embedder->text, line);
	json__string(embedder->json, key, buf__string(&embedder->text));
}

/* Returns false if it cannot be read. The page may be no more readable than the file. */
static bool add_file_text(struct embedder *embedder, const struct page_file *file,
			  struct sink *sink)
{
	const struct annotation_options *options = embedder->page->annotation;
	const struct source_dirs dirs = { options->source_root,
					  embedder->session->machine.dsos.context.paths.root,
					  options->source_strip };
	AUTO_SOURCE struct source_file source = {};
	struct stat status;

	if (failed(source_file__read(&source, file->source.file, file->source.comp_dir, dirs)) ||
	    stat(source.path, &status) < 0)
		return false;

	AUTO_FREE bool *is_added = xcalloc(source.lines.len + 1, sizeof(bool));

	vec__push(&sink->sources, status);
	json__begin_object(embedder->json, "lines");
	vec__for_each(line, &file->lines) {
		if (*line > source.lines.len || is_added[*line])
			continue;
		is_added[*line] = true;
		add_text(embedder, *line, source.lines.items[*line - 1]);
	}
	json__end_object(embedder->json);
	return true;
}

static void add_files(struct embedder *embedder, struct sink *sink)
{
	const char *first_missing = NULL;
	size_t missing = 0;

	json__begin_array(embedder->json, "files");
	vec__for_each(file, &embedder->files) {
		const char *path = intern__get(&embedder->paths, file - embedder->files.items);

		json__begin_object(embedder->json, NULL);
		json__string(embedder->json, "path", path);
		if (embedder->page->embedded & EMBED_SOURCE && file->lines.len &&
		    !add_file_text(embedder, file, sink) && !missing++)
			first_missing = path;
		json__end_object(embedder->json);
	}
	json__end_array(embedder->json);
	if (missing)
		log__warn("cannot find %zu source file%s, such as %s. Name the tree with --prefix.",
			  missing, plural(missing), first_missing);
}

void page_source__add(const struct profile_page *page, const struct flame *flame, u32_vec *sites,
		      struct json *json, struct sink *sink)
{
	GUARD(embedder__free)
	struct embedder embedder = { page, flame, page->profiles[0]->session, .json = json };
	GUARD(functions__free) function_vec functions = {};

	list_functions(page->profiles[0], flame, &functions);
	json__begin_object(json, "source");
	json__bool(json, "hasText", page->embedded & EMBED_SOURCE);
	json__bool(json, "hasInstructions", page->embedded & EMBED_ASM);
	json__begin_array(json, "functions");
	for (size_t i = 0; i < min(functions.len, 2 * MAX_FUNCTIONS); i++)
		if (functions.items[i].total > 0)
			add_function(&embedder, &functions.items[i]);
	json__end_array(json);
	add_frame_lines(&embedder);
	add_files(&embedder, sink);
	json__end_object(json);
	for (u32 id = 0; id < intern__count(&flame->series); id++)
		vec__push(sites, hashmap__get(&embedder.sites, flame__series(flame, id)->location));
}
