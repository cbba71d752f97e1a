// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/run.h"

#include "elf/stable-names.h"
#include "print/dump.h"
#include "print/view.h"
#include "resolve/source.h"

struct reader {
	struct diff_run *run;
	struct session *session;
	struct view view;
	struct intern_table binary_names;
	struct buf text;
};

static void reader__free(struct reader *reader)
{
	buf__free(&reader->text);
	intern__free(&reader->binary_names);
	view__free(&reader->view);
}

static bool has_symbols(const struct dso *dso)
{
	const struct elf_file *file = dso->symbol_file ?: dso->binary;

	if (dso->kind != DSO_FILE)
		return dso->symbols.count;
	return file && (elf_file__has_symtab(file) || elf_file__section(file, ".gopclntab").left);
}

/* The name of generated code has the pid in it, which differs from run to run. */
static u32 find_binary(struct reader *reader, const struct dso *dso)
{
	struct diff_run *run = reader->run;
	bool is_generated = dso__is_generated(dso) || glob__matches("jitted-*.so", dso->short_name);
	struct buf *name = &reader->text;
	u32 id;

	name->len = 0;
	buf__text(name, is_generated ? "[JIT]" : dso->short_name);
	if (intern__insert(&reader->binary_names, name->data, name->len, &id))
		vec__push(&run->binaries,
			  { arena__strdup(&run->arena, buf__string(name)), dso->id,
			    dso->kind == DSO_FILE && !stable_name__is_library(dso->short_name),
			    dso->level == 'k',
			    dso->kind == DSO_FILE && !dso->binary && !dso->symbol_file,
			    .has_symbols = has_symbols(dso) });
	return id;
}

static void count_binaries(struct reader *reader, u32_vec *by_dso)
{
	const struct counts *counts = &reader->view.hist.counts;
	struct locations *locations = &reader->session->locations;

	vec__resize(by_dso, reader->session->machine.dsos.count);
	for (u32 i = 0; i < counts__size(counts); i++) {
		struct bucket bucket = counts__bucket(counts, i);
		const struct location *location = locations__resolve(locations, bucket.location);
		u32 *number = &by_dso->items[location->dso->index];

		*number = *number ?: 1 + find_binary(reader, location->dso);

		struct run_binary *binary = &reader->run->binaries.items[*number - 1];
		const char *name = location->name;

		binary->samples += bucket.weight.samples;
		if (!name) {
			binary->nameless += bucket.weight.samples;
			continue;
		}

		u64 key = hash__bytes(name, stable_name__function_length(name));

		hashmap__set(&binary->functions, key,
			     hashmap__get(&binary->functions, key) + bucket.weight.samples);
	}
}

static void add_rows(struct reader *reader)
{
	const struct table *table = &reader->view.table;
	struct diff_run *run = reader->run;
	struct buf *cells = &reader->text;
	AUTO_VEC u32_vec by_dso = {};

	count_binaries(reader, &by_dso);
	vec__for_each(row, &table->rows) {
		const struct location *location =
			locations__get(&reader->session->locations, row->location);

		cells->len = 0;
		vec__for_each(column, &reader->view.columns.all) {
			const char *text =
				column->type->metric ? NULL : table__text(table, row, column);

			if (text)
				buf__add(cells, text, strlen(text) + 1);
		}
		vec__push(&run->rows,
			  { row->event,
			    by_dso.items[location->dso->index] - 1,
			    !location->name,
			    arena__copy(&run->arena, cells->data, cells->len),
			    { row->metrics[METRIC_PERIOD], row->metrics[METRIC_SAMPLES] } });
	}
}

static const char *describe_range(struct reader *reader, const struct block *block)
{
	struct buf *text = &reader->text;

	text->len = 0;
	buf__putc(text, '[');
	locations__describe_source(&reader->session->locations, block->start, text);
	buf__puts(text, " -> ");
	locations__describe_source(&reader->session->locations, block->end, text);
	buf__putc(text, ']');
	return arena__strdup(&reader->run->arena, buf__string(text));
}

static void add_block(struct reader *reader, const struct block *block)
{
	struct diff_run *run = reader->run;
	const struct location *start = locations__get(&reader->session->locations, block->start),
			      *end = locations__get(&reader->session->locations, block->end);
	struct run_row row = { block->event, .binary = find_binary(reader, start->dso) };
	struct buf *cells = &reader->text;

	cells->len = 0;
	vec__for_each(key, &run->keys) {
		if (streq(key->name, "dso"))
			buf__text(cells, start->dso->short_name);
		else
			buf__printf(cells, "[%c] %s", start->dso->level, start->name);
		buf__putc(cells, '\0');
	}
	row.cells = arena__copy(&run->arena, cells->data, cells->len);
	vec__push(&run->blocks,
		  { row, arena__strdup(&run->arena, start->symbol->name),
		    describe_range(reader, block), start->offset, end->offset, block->cycles });
}

static struct error *add_blocks(struct reader *reader)
{
	AUTO_VEC block_vec blocks = {};

	vec__for_each(key, &reader->run->keys)
		if (!streq(key->name, "dso") && !streq(key->name, "symbol"))
			return error__usage("-c cycles matches by dso and sym, not by %s",
					    key->name);
	if (!columns__find(&reader->view.columns, "symbol"))
		return error__usage("-c cycles needs sym among the keys of -s");
	TRY(blocks__read(&blocks, reader->session, NULL));
	vec__for_each(block, &blocks)
		add_block(reader, block);
	return NULL;
}

static void copy_keys(struct diff_run *run, const struct columns *columns)
{
	vec__for_each(column, &columns->all) {
		const char *title = arena__strdup(&run->arena, column->title);

		if (!column->type->metric)
			vec__push(&run->keys, { column->type->name ?: title, title });
		run->may_show_hidden |= column->type->field != PERF_SAMPLE_TIME &&
					column->type->value_kind == VALUE_OF_TEXT;
	}
}

/* A C++ name may have commas of its own, and then its pieces need not match. */
static void copy_filter_names(struct diff_run *run, const char *option,
			      const struct name_filter *filter)
{
	size_t count = filter->has_matched.len - filter->ends_with_list;
	bool is_one_name = filter->ends_with_list && filter->has_matched.items[count];

	for (u32 id = 0; id < count; id++)
		vec__push(&run->filter_names,
			  { option, arena__strdup(&run->arena, intern__get(&filter->names, id)),
			    is_one_name || filter->has_matched.items[id] });
}

static void copy_facts(struct diff_run *run, struct session *session)
{
	const struct recording *recording = &session->recording;
	struct filter *filter = &session->filter;

	run->path = arena__strdup(&run->arena, recording->path);
	run->stat = recording->stat;
	vec__for_each(event, &recording->events.all)
		event__set_name(event_list__add(&run->events, &(*event)->attr), (*event)->name);
	run->has_filter = filter->is_active;
	run->is_cut_short = session__is_cut_short(session);
	run->was_interrupted = session__was_interrupted(session);
	run->samples = recording->counts[PERF_RECORD_SAMPLE];
	run->lost = recording__lost(recording);
	if (vec__contains(&filter->symbols.has_matched, false))
		filter__match_all_symbols(filter, &session->locations);
	copy_filter_names(run, "--comms", &filter->comms);
	copy_filter_names(run, "--dsos", &filter->dsos);
	copy_filter_names(run, "--symbols", &filter->symbols);
}

struct error *diff_run__read(struct diff_run *run, struct session *session,
			     const struct run_options *options)
{
	GUARD(reader__free)
	struct reader reader = { run, session,
				 .view = { .choice.sort = options->sort,
					   .text.callgraph.style = CALLGRAPH_NONE,
					   .grouping = CHOICE_NO,
					   .branches = CHOICE_NO,
					   .relative = options->relative } };

	TRY(view__open(&reader.view, session));
	copy_keys(run, &reader.view.columns);
	if (!run->keys.len)
		return error__usage("-s names no key to match rows by");
	TRY(view__read(&reader.view));
	vec__for_each(total, &reader.view.table.totals)
		vec__push(&run->totals, *total);
	add_rows(&reader);
	copy_facts(run, session);
	TRY(options->reads_blocks ? add_blocks(&reader) : NULL);
	return options->dumps ? dump__print(session) : NULL;
}

void diff_run__free(struct diff_run *run)
{
	vec__for_each(binary, &run->binaries)
		hashmap__free(&binary->functions);
	event_list__free(&run->events);
	vec__free(&run->totals);
	vec__free(&run->keys);
	vec__free(&run->rows);
	vec__free(&run->blocks);
	vec__free(&run->binaries);
	vec__free(&run->filter_names);
	arena__free(&run->arena);
}

void diff_runs__free(diff_run_vec *runs)
{
	vec__for_each(run, runs)
		diff_run__free(run);
	vec__free(runs);
}
