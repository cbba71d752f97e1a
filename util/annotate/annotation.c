// SPDX-License-Identifier: GPL-2.0-or-later
#include "annotate/annotation.h"

#include <stdio.h>

#include "base/text.h"
#include "output/terminal.h"
#include "resolve/source.h"

#define SUMMARY_PERCENT 0.5
#define PERCENT_WIDTH 8
#define COUNT_WIDTH 12
#define NUMBER_WIDTH 4 /* of a source line */
#define LABEL_WIDTH 3  /* the least, in the compact layout */

struct writer {
	struct annotation *annotation;
	struct intern_table paths;
	VEC(struct source_file) files; /* by path; no lines if it cannot be read */
	struct source_line last;
	const char *last_function;
	int label_width;
	struct buf text;
};

static struct annotation_line *add_line(struct writer *writer, int kind,
					const struct weight *weights)
{
	struct annotation *annotation = writer->annotation;
	const char *text = arena__copy(&annotation->arena, writer->text.data, writer->text.len);

	writer->text.len = 0;
	return vec__push(&annotation->lines, { kind, text, weights, NO_LOCATION, NO_LOCATION });
}

/* A sample counts for the instruction that it is in, since a kernel patches its own code. */
static struct weight *sum_by_instruction(struct annotation *annotation,
					 struct hot_function function)
{
	const struct assembly_line *lines = annotation->assembly.lines.items;
	size_t count = annotation->assembly.lines.len, at = 0;
	struct weight *weights = arena__alloc(&annotation->arena,
					      (count + 1) * annotation->members * sizeof(*weights));

	annotation->totals = weights + count * annotation->members;
	for (const struct offset_weight *entry = function.first; entry != function.end; entry++) {
		while (at + 1 < count && lines[at + 1].address - lines->address <= entry->offset)
			at++;
		weight__add(&weights[at * annotation->members + entry->member], entry->weight);
		weight__add(&annotation->totals[entry->member], entry->weight);
	}
	return weights;
}

static u64 amount_of(const struct annotation_options *options, struct weight weight)
{
	return options->percent_type & PERCENT_OF_HITS ? weight.samples : weight.period;
}

static double share_of(const struct annotation *annotation, const struct weight *weights,
		       u32 member)
{
	const struct annotation_options *options = annotation->options;
	const struct weight *totals = options->percent_type & PERCENT_GLOBAL ?
					      annotation->event_totals :
					      annotation->totals;

	return percent_of(amount_of(options, weights[member]), amount_of(options, totals[member]));
}

static struct weight *event_totals(struct annotation *annotation,
				   const struct function_samples *samples)
{
	const struct table *table = samples->table;
	struct weight *totals =
		arena__alloc(&annotation->arena, annotation->members * sizeof(*totals));

	vec__for_each(position, &table->groups)
		if (position->leader == samples->event)
			totals[position->member] =
				table->totals.items[position - table->groups.items];
	return totals;
}

static void describe_srcline(struct writer *writer, const struct assembly_line *in)
{
	struct annotation *annotation = writer->annotation;

	if (locations__source(annotation->locations, in->location).file)
		locations__describe_source(annotation->locations, in->location, &writer->text);
	else
		buf__printf(&writer->text, "%s[%" PRIx64 "]", annotation->name, in->address);
}

static int compare_lines(const void *left, const void *right, void *options)
{
	const struct annotation_line *a = left, *b = right;

	return compare(amount_of(options, *b->weights), amount_of(options, *a->weights)) ?:
		       strcmp(a->text, b->text);
}

static void summarise(struct writer *writer, const struct weight *weights)
{
	struct annotation *annotation = writer->annotation;
	AUTO_INTERN struct intern_table srclines = {};
	AUTO_VEC u64_vec peaks = {};
	size_t size = annotation->members * sizeof(*weights);
	u32 id;

	vec__for_each(in, &annotation->assembly.lines) {
		const struct weight *own =
			weights + (in - annotation->assembly.lines.items) * annotation->members;

		writer->text.len = 0;
		if (!own->period)
			continue;
		describe_srcline(writer, in);
		if (intern__insert(&srclines, writer->text.data, writer->text.len, &id)) {
			add_line(writer, LINE_SUMMARY, arena__alloc(&annotation->arena, size));
			vec__push(&peaks, 0);
		}
		for (u32 i = 0; i < annotation->members; i++)
			weight__add((struct weight *)annotation->lines.items[id].weights + i,
				    own[i]);
		if (own->period >= peaks.items[id]) {
			peaks.items[id] = own->period;
			annotation->lines.items[id].target = in->location;
		}
	}
	writer->text.len = 0;
	if (annotation->lines.len)
		qsort_r(annotation->lines.items, annotation->lines.len,
			sizeof(struct annotation_line), compare_lines, (void *)annotation->options);
	while (annotation->lines.len &&
	       annotation__share(annotation, vec__last(&annotation->lines)) <= SUMMARY_PERCENT)
		annotation->lines.len--;
}

static const char *read_line(struct writer *writer, struct source_line source)
{
	const struct annotation *annotation = writer->annotation;
	u32 id;

	if (intern__insert(&writer->paths, source.file, strlen(source.file), &id))
		failed(source_file__read(
			vec__push(&writer->files, {}), source.file, source.comp_dir,
			(struct source_dirs){ annotation->options->source_root,
					      annotation->locations->dsos->context.paths.root,
					      annotation->options->source_strip }));

	const string_vec *lines = &writer->files.items[id].lines;

	return source.line && source.line <= lines->len ? lines->items[source.line - 1] : NULL;
}

/* Leaves room for a line's number, or in the compact layout for a label. */
static void indent(struct writer *writer)
{
	buf__fill(&writer->text, ' ',
		  writer->annotation->options->compact ? writer->label_width + 2 :
							 NUMBER_WIDTH + 1);
}

/* Adds the function and the line that an instruction comes from, where they are new. */
static void add_source(struct writer *writer, u32 id)
{
	struct locations *locations = writer->annotation->locations;
	struct source_line source = locations__source(locations, id);

	if (!source.file ||
	    (source.line == writer->last.line && streq(source.file, writer->last.file ?: "")))
		return;
	writer->last = source;

	const char *function =
		locations__resolve(locations, locations__frames(locations, id).first)->name;
	const char *text = read_line(writer, source);

	if (function && !streq(function, writer->last_function)) {
		indent(writer);
		buf__printf(&writer->text, "%s():", writer->last_function = function);
		add_line(writer, LINE_SOURCE, NULL);
	}
	if (writer->annotation->options->compact)
		indent(writer);
	else
		buf__printf(&writer->text, "%-*u ", NUMBER_WIDTH, source.line);
	if (text)
		source_file__add_line(&writer->text, text);
	else
		locations__describe_source(locations, id, &writer->text);
	add_line(writer, LINE_SOURCE, NULL);
}

/* The offset of an instruction that is jumped to, and an arrow for where it leads. */
static void add_label(struct writer *writer, const struct assembly_line *in)
{
	if (in->is_jump_target)
		buf__printf(&writer->text, "%*" PRIx64 ": ", writer->label_width,
			    in->address - writer->annotation->assembly.lines.items->address);
	else
		indent(writer);
	buf__puts(&writer->text,
		  in->direction > 0	  ? "↓ " :
		  in->direction < 0	  ? "↑ " :
		  in->flow == FLOW_RETURN ? "← " :
		  in->flow == FLOW_CALL || in->flow == FLOW_JUMP || in->flow == FLOW_BRANCH ? "→ " :
											      "  ");
}

static void add_instruction(struct writer *writer, const struct assembly_line *in,
			    const struct weight *weights)
{
	struct annotation *annotation = writer->annotation;

	if (annotation->options->source)
		add_source(writer, in->location);
	if (annotation->options->compact) {
		add_label(writer, in);
	} else {
		buf__puts(&writer->text, "  ");
		buf__hex(&writer->text, in->address, 0);
		buf__puts(&writer->text, ":   ");
	}
	buf__puts(&writer->text, in->text);
	if (annotation->options->print_lines &&
	    share_of(annotation, weights, 0) > SUMMARY_PERCENT) {
		buf__puts(&writer->text, " // ");
		describe_srcline(writer, in);
	}

	struct annotation_line *line = add_line(writer, LINE_INSTRUCTION, weights);

	line->location = in->location;
	line->target = in->target;
}

struct error *annotation__make(struct annotation *annotation,
			       const struct function_samples *samples, struct hot_function function,
			       u32 id, const struct annotation_options *options)
{
	struct locations *locations = &table__session(samples->table)->locations;
	const struct location *location = locations__resolve(locations, id);

	*annotation =
		(struct annotation){ options, locations, location->dso,
				     locations__display_name(locations, location->dso,
							     location->symbol->name),
				     .members = samples->table->groups.items[samples->event].size };
	TRY(assembly__read(&annotation->assembly, &table__session(samples->table)->resolver, id,
			   options));
	annotation->event_totals = event_totals(annotation, samples);

	struct writer writer = { annotation, .last_function = annotation->name };
	const struct weight *weights = sum_by_instruction(annotation, function);

	writer.label_width =
		max(LABEL_WIDTH,
		    snprintf(NULL, 0, "%" PRIx64, location->symbol->end - location->symbol->start));
	if (!options->compact || options->print_lines)
		summarise(&writer, weights);
	indent(&writer);
	buf__printf(&writer.text, "%016" PRIx64 " <%s>:", annotation->assembly.lines.items->address,
		    annotation->name);
	add_line(&writer, LINE_NOTE, NULL);
	vec__for_each(in, &annotation->assembly.lines) {
		add_instruction(&writer, in, weights);
		weights += annotation->members;
	}
	vec__for_each(file, &writer.files)
		source_file__free(file);
	vec__free(&writer.files);
	intern__free(&writer.paths);
	buf__free(&writer.text);
	return NULL;
}

double annotation__share(const struct annotation *annotation, const struct annotation_line *line)
{
	return line->weights ? share_of(annotation, line->weights, 0) : 0;
}

static int value_width(const struct annotation *annotation)
{
	return annotation->options->period ? COUNT_WIDTH : PERCENT_WIDTH;
}

void annotation__format(const struct annotation *annotation, const struct annotation_line *line,
			bool colour, struct buf *out)
{
	const struct annotation_options *options = annotation->options;
	int width = value_width(annotation);

	buf__fill(out, ' ', line->weights ? 0 : (size_t)width * annotation->members);
	for (u32 i = 0; line->weights && i < annotation->members; i++) {
		struct weight weight = line->weights[i];
		double share = share_of(annotation, line->weights, i);
		const char *code = colour ? colour__of_percent(share) : NULL;

		if (options->compact && !weight.samples) {
			buf__fill(out, ' ', width);
			continue;
		}
		buf__puts(out, code ?: "");
		if (options->period || options->samples) {
			buf__decimal(out, (s64)(options->period ? weight.period : weight.samples),
				     width, ' ');
		} else {
			buf__percent(out, share, width + 1);
			out->len--; /* drop the % sign */
		}
		buf__puts(out, code ? COLOUR_RESET : "");
	}
	buf__puts(out, line->kind == LINE_SUMMARY || options->compact ? " " : " : ");
	buf__puts(out, line->text);
}

const char *annotation__title(const struct annotation *annotation)
{
	const struct annotation_options *options = annotation->options;

	return options->period ? "Period" : options->samples ? "Samples" : "Percent";
}

static void print_compact_heading(const struct annotation *annotation, const char *summary,
				  struct buf *out)
{
	buf__printf(out, "%s, [percent: %s]\n%s() ", summary,
		    annotation_options__percent_name(annotation->options), annotation->name);
	buf__text(out, annotation->dso->key.path);
	buf__printf(out, "\n%s\n", annotation__title(annotation));
}

static void print_heading(const struct annotation *annotation, const char *events, struct buf *out)
{
	const struct annotation_options *options = annotation->options;
	size_t start = out->len;

	if (options->compact) {
		print_compact_heading(annotation, events, out);
		return;
	}
	buf__printf(out, " %-*s|\tSource code & Disassembly of ",
		    value_width(annotation) * (int)annotation->members,
		    annotation__title(annotation));
	buf__text(out,
		  options->full_paths ? annotation->dso->key.path : annotation->dso->short_name);
	buf__printf(out, " for %s (%" PRIu64 " samples, percent: %s)\n", events,
		    annotation->totals->samples, annotation_options__percent_name(options));
	buf__fill(out, '-', out->len - start + 3);
	buf__putc(out, '\n');
}

void annotation__print(const struct annotation *annotation, const char *events, bool colour,
		       struct buf *out)
{
	if (annotation->lines.items->kind == LINE_SUMMARY)
		buf__printf(out, "Hottest lines of %s\n\n", annotation->name);
	vec__for_each(line, &annotation->lines) {
		if (line->kind == LINE_NOTE) {
			buf__puts(out, line == annotation->lines.items ? "" : "\n");
			print_heading(annotation, events, out);
		}
		annotation__format(annotation, line, colour, out);
		buf__putc(out, '\n');
	}
	buf__putc(out, '\n');
}

void annotation__free(struct annotation *annotation)
{
	assembly__free(&annotation->assembly);
	vec__free(&annotation->lines);
	arena__free(&annotation->arena);
}
