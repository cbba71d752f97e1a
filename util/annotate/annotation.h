/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One function as annotate shows it: its hottest lines, and then its instructions with their shares
 * and the source between them. It starts zeroed and owns its lines.
 */
#pragma once

#include "annotate/assembly.h"
#include "annotate/function-samples.h"
#include "io/source-file.h"

struct annotation_line {
	enum {
		LINE_SUMMARY,
		LINE_NOTE,
		LINE_SOURCE,
		LINE_INSTRUCTION
	} kind;
	const char *text;
	const struct weight *weights; /* for each member of the group; NULL for notes and source */
	u32 location;		      /* of an instruction */
	u32 target; /* where an instruction or a line of the summary leads, or NO_LOCATION */
};

struct annotation {
	const struct annotation_options *options;
	struct locations *locations;
	const struct dso *dso;
	const char *name;
	u32 members;
	struct weight *totals; /* of the function, for each member */
	struct weight *event_totals;
	struct assembly assembly;
	VEC(struct annotation_line) lines;
	struct arena arena;
};

#define AUTO_ANNOTATION GUARD(annotation__free)

/* For @function, which the location @id is in. */
struct error *annotation__make(struct annotation *annotation,
			       const struct function_samples *samples, struct hot_function function,
			       u32 id, const struct annotation_options *options);
/* The leader's share of a line, in percent of what --percent-type says. */
double annotation__share(const struct annotation *annotation, const struct annotation_line *line);
/* Appends a line without its end. */
void annotation__format(const struct annotation *annotation, const struct annotation_line *line,
			bool colour, struct buf *out);
/* "Percent", or what takes its place. */
const char *annotation__title(const struct annotation *annotation);
/* Appends all of it, as the text output has it. @events names the table; for the compact
 * layout it is the start of the first line. */
void annotation__print(const struct annotation *annotation, const char *events, bool colour,
		       struct buf *out);
void annotation__free(struct annotation *annotation);
