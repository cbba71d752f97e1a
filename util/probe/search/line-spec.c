// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/line-spec.h"

#include <ctype.h>

#include "base/source-file.h"
#include "dwarf/lines.h"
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

static struct error *choose_lines(struct probe_target *target, const struct passage *passage,
				  const struct probe_spec *spec,
				  const struct probe_options *options, u32_vec *lines)
{
	AUTO_SOURCE struct source_file source = {};
	AUTO_VEC u32_vec probeable = {};

	if (!spec->pattern) {
		vec__push(lines, passage->first_line + spec->line);
		return NULL;
	}
	TRY(source_file__read(&source, passage->path, passage->folder, options->source_root));
	passage__lines(target, passage, &probeable);
	vec__for_each(line, &probeable)
		if (*line <= source.lines.len &&
		    line_matches(source.lines.items[*line - 1], spec->pattern))
			vec__push(lines, *line);
	return NULL;
}

static struct error *no_statement(struct probe_target *target, const struct probe_spec *spec,
				  const struct passage *passage, bool inlines)
{
	AUTO_VEC u32_vec lines = {};
	u32 wanted = passage->first_line + spec->line;
	const char *name = spec->function ?: spec->file, *lead = "; the nearest that can:";

	if (spec->pattern)
		return error__new(
			"no line of %s that has code matches '%s'; 'kperf probe -L' shows the lines",
			name, spec->pattern);
	passage__lines(target, passage, &lines);
	if (!inlines && vec__contains(&lines, wanted))
		return error__new(
			"'%s' has code only in inlined copies, which --no-inlines leaves out",
			spec->point);

	struct error *err = error__new("'%s' has no code, so it cannot be probed", spec->point);

	vec__for_each(line, &lines) {
		if (*line < wanted ? line != vec__last(&lines) && line[1] < wanted :
				     line != lines.items && line[-1] > wanted)
			continue;
		error__append(err, "%s %s:%u", lead, name, *line - passage->first_line);
		lead = ",";
	}
	return err;
}

struct error *statements__find(struct site_finder *finder, site_vec *sites)
{
	struct probe_target *target = finder->target;
	const struct probe_options *options = finder->options;
	GUARD(passages__free) passage_vec passages = {};

	TRY(passages__find(target, finder->spec, &passages));
	vec__for_each(passage, &passages) {
		AUTO_VEC u32_vec lines = {};

		TRY(choose_lines(target, passage, finder->spec, options, &lines));
		line_sites__find(finder, passage, &lines, sites);
	}
	return sites->len ? NULL :
			    no_statement(target, finder->spec, passages.items, options->inlines);
}
