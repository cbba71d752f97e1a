// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/line-spec.h"

#include <ctype.h>

#include "dwarf/scope/statements.h"
#include "io/source-file.h"
#include "probe/search/line-sites.h"

static char *without_spaces(const char *text)
{
	char *copy = xstrdup(text), *end = copy;

	for (; *text; text++)
		if (!isspace((u8)*text))
			*end++ = *text;
	*end = '\0';
	return copy;
}

/* Matches a line against a glob, with the white space taken out of both. */
static bool line_matches(const char *line, const char *pattern)
{
	AUTO_FREE char *text = without_spaces(line);
	AUTO_FREE char *glob = without_spaces(pattern);

	return streq(glob, text) || glob__matches(glob, text);
}

static struct error *choose_lines(struct probe_target *target, const struct line_range *range,
				  const struct probe_spec *spec,
				  const struct probe_options *options, u32_vec *lines)
{
	AUTO_SOURCE struct source_file source = {};
	AUTO_VEC u32_vec probeable = {};

	if (!spec->pattern) {
		vec__push(lines, range->first_line + spec->line);
		return NULL;
	}
	TRY(source_file__read(&source, range->path, range->comp_dir,
			      probe_options__source_dirs(options)));
	line_range__lines(target, range, &probeable);
	vec__for_each(line, &probeable)
		if (*line <= source.lines.len &&
		    line_matches(source.lines.items[*line - 1], spec->pattern))
			vec__push(lines, *line);
	return NULL;
}

static struct error *no_statement(struct probe_target *target, const struct probe_spec *spec,
				  const struct line_range *range, bool inlines)
{
	AUTO_VEC u32_vec lines = {};
	u32 wanted = range->first_line + spec->line;
	const char *name = spec->function ?: spec->file, *separator = "; the nearest that can:";

	if (spec->pattern)
		return error__new(
			"no line of %s that has code matches '%s'; 'kperf probe -L' shows the lines",
			name, spec->pattern);
	line_range__lines(target, range, &lines);
	if (!inlines && vec__contains(&lines, wanted))
		return error__new(
			"'%s' has code only in inlined copies, which --no-inlines leaves out",
			spec->point);

	struct error *err = error__new("'%s' has no code, so it cannot be probed", spec->point);

	vec__for_each(line, &lines) {
		if (*line < wanted ? line != vec__last(&lines) && line[1] < wanted :
				     line != lines.items && line[-1] > wanted)
			continue;
		error__append(err, "%s %s:%u", separator, name, *line - range->first_line);
		separator = ",";
	}
	return err;
}

struct error *line_spec__find_sites(struct site_finder *finder, site_vec *sites)
{
	struct probe_target *target = finder->target;
	const struct probe_options *options = finder->options;
	GUARD(line_ranges__free) line_range_vec ranges = {};

	TRY(line_ranges__find(target, finder->spec, &ranges));
	vec__for_each(range, &ranges) {
		AUTO_VEC u32_vec lines = {};

		TRY(choose_lines(target, range, finder->spec, options, &lines));
		line_sites__find(finder, range, &lines, sites);
	}
	return sites->len ? NULL :
			    no_statement(target, finder->spec, ranges.items, options->inlines);
}
