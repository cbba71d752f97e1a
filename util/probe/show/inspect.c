// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/show/inspect.h"

#include <errno.h>

#include "base/pattern.h"
#include "dwarf/scope/ranges.h"
#include "dwarf/scope/variables.h"
#include "elf/demangle.h"
#include "io/source-file.h"
#include "probe/arguments/variable-location.h"
#include "probe/search/line-range.h"
#include "probe/search/site-search.h"
#include "probe/target/patch-area.h"

static void add_source_line(const char *line, struct buf *out)
{
	for (const char *tab; (tab = strchr(line, '\t')); line = tab + 1) {
		buf__escape(out, line, tab - line);
		buf__putc(out, '\t');
	}
	buf__text(out, line);
	buf__putc(out, '\n');
}

/* A function ends at its last statement, or at a brace in the first column soon after that. */
static u32 last_line_of_function(const struct source_file *source, u32 last_statement)
{
	for (u32 line = last_statement; line && line <= source->lines.len; line++) {
		const char *text = source->lines.items[line - 1];

		if (*text == '}')
			return line;
		if (*text && !strchr(" \t#", *text))
			break;
	}
	return last_statement;
}

static struct error *show_range(struct probe_target *target, const struct line_range *range,
				const struct probe_spec *spec, const struct probe_options *options,
				struct buf *out)
{
	AUTO_SOURCE struct source_file source = {};
	AUTO_VEC u32_vec lines = {};
	u32 base = range->first_line, first = max(base + spec->line, 1);

	TRY(source_file__read(&source, range->path, range->comp_dir,
			      probe_options__source_dirs(options)));
	line_range__lines(target, range, &lines);

	u64 end = range->function ?
			  last_line_of_function(&source, lines.len ? *vec__last(&lines) : base) :
			  source.lines.len;
	u64 last = min(spec->last_line ? base + spec->last_line : end, source.lines.len);

	if (first > min(last, end))
		return error__new("'%s' starts after the last line, which is %" PRIu64, spec->point,
				  min(end, source.lines.len) - base);

	AUTO_FREE char *name = !range->function	     ? NULL :
			       target->keeps_mangled ? xstrdup(range->function) :
						       name__readable(range->function, false);
	AUTO_FREE char *title =
		xasprintf("<%s%s%s:%u>", name ?: "", name ? "@" : "", source.path, first - base);

	add_source_line(title, out);
	for (u32 line = first; line <= last; line++) {
		if (vec__contains(&lines, line) || (range->function && line == base))
			buf__printf(out, "%7u  ", line - base);
		else
			buf__fill(out, ' ', 9);
		add_source_line(source.lines.items[line - 1], out);
	}
	return NULL;
}

struct error *inspect__lines(struct probe_target *target, const char *text,
			     const struct probe_options *options, struct buf *out)
{
	GUARD(line_ranges__free) line_range_vec ranges = {};
	AUTO_SPEC struct probe_spec spec = {};

	TRY(probe_spec__parse_range(&spec, text));
	TRY(line_ranges__find(target, &spec, &ranges));
	vec__for_each(range, &ranges) {
		buf__puts(out, range == ranges.items ? "" : "\n");
		TRY(show_range(target, range, &spec, options, out));
	}
	return NULL;
}

static bool can_be_read(const struct variables *variables, const struct variable *variable)
{
	struct place place;
	AUTO_ERROR struct error *err = variable_location__find(variables, variable, 0, 1, &place);

	return err ? err->code == EAGAIN :
		     place.in_memory || !place.offset || place.base == BASE_CONSTANT;
}

/* As offsets in @function. What lies in its cold part is left out. */
static void add_ranges(const struct variables *variables, const struct variable *variable,
		       const struct raw_symbol *function, const char *name, struct buf *row)
{
	u64 described = max(variables->site->address, patch_area__end(variables->target, function));
	u64 start = function->address - (described - scope__address(variables->scope));
	u64 size = probe_target__size_of(variables->target, function) ?: UINT64_MAX;
	AUTO_VEC variable_range_vec ranges = {};
	AUTO_BUF struct buf list = {};

	scope__variable_ranges(variables->scope, variable, &ranges);
	vec__for_each(range, &ranges)
		if (range->start - start < size)
			buf__printf(&list, "%s%" PRIu64 "-%" PRIu64, list.len ? "," : "",
				    range->start - start, range->end - start);
	if (list.len)
		buf__printf(row, "\t@<%s+[%s]>", name, buf__string(&list));
}

static void show_site(const struct variables *variables, const struct variable_choice *choice,
		      struct buf *out)
{
	const struct raw_symbol *function =
		probe_target__function_at(variables->target, variables->site->address);
	const char *name = variables->site->symbol ? variables->site->symbol->name :
			   function		   ? function->name :
						     "";
	AUTO_FREE char *readable =
		variables->target->keeps_mangled ? NULL : demangle(name, DEMANGLE_NAME);
	AUTO_VEC variable_vec all = {};
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec rows = {};

	buf__puts(out, "\t@<");
	buf__text(out, readable ?: name);
	buf__printf(out, "+%" PRIu64 ">\n",
		    variables->site->address - (function ? function->address : 0));
	if (variables->scope)
		scope__variables(variables->scope, choice->globals, &all);
	vec__for_each(variable, variables->scope ? &all : &variables->locals) {
		AUTO_BUF struct buf row = {};

		if (!*variable->name || !pattern__matches(choice->filter, variable->name, NULL))
			continue;

		bool is_readable = can_be_read(variables, variable);

		if (!is_readable && (!choice->ranges || variable->is_global))
			continue;
		if (choice->ranges)
			buf__puts(&row, variable->is_global ? "[EXT]\t" :
					is_readable	    ? "[VAL]\t" :
							      "[INV]\t");
		variable->type.reader->name(&variable->type, &row);
		buf__printf(&row, "\t%s", variable->name);
		if (choice->ranges && !variable->is_global && function && variables->scope)
			add_ranges(variables, variable, function, readable ?: name, &row);
		vec__push(&rows, arena__printf(&arena, "\t\t%s", buf__string(&row)));
	}
	vec__sort(&rows, text__compare_pointers);
	vec__for_each(row, &rows)
		if (row == rows.items || !streq(*row, row[-1]))
			add_source_line(*row, out);
	if (!rows.len)
		buf__puts(out, "\t\t(none can be read)\n");
}

struct error *inspect__variables(struct probe_target *target, const char *point,
				 const struct probe_options *options,
				 const struct variable_choice *choice, struct buf *out)
{
	AUTO_ERROR struct error *failure = NULL;
	AUTO_SPEC struct probe_spec spec = {};
	AUTO_VEC site_vec sites = {};
	size_t shown = 0;

	TRY(pattern__check(choice->filter));
	TRY(probe_spec__parse(&spec, point));
	if (spec.arguments.len || spec.is_return)
		return error__usage(
			"-V takes a place such as FUNC or FUNC:LINE, without arguments or %%return");

	AUTO_SITE_FINDER struct site_finder finder = site_finder__new(target, &spec, options);

	TRY(site_search__find(&finder, &sites));
	buf__puts(out, "Available variables at ");
	add_source_line(spec.point, out);
	vec__for_each(site, &sites) {
		AUTO_VARIABLES struct variables variables = {};
		struct error *err = site->is_unplaced ?
					    error__new("is not possible: %s", site->reject_reason) :
					    variables__open(&variables, target, site);

		if (!err && (choice->globals || choice->ranges) && !variables.scope)
			err = probe_target__need_debug(target);
		if (err) {
			error__free(failure);
			failure = err;
			continue;
		}
		show_site(&variables, choice, out);
		shown++;
	}
	return shown ? NULL :
		       error__new("listing the variables at %s %s", spec.point, failure->message);
}
