/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes tracks for a trace viewer. Documentation/exports.md describes the two formats. */
#pragma once

#include "cli/options.h"
#include "output/sink.h"
#include "tracks/tracks.h"

/* The --format of a command that prints tables, or writes tracks in their place. */
enum output_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_FIREFOX,
	FORMAT_PERFETTO,
};

/* By that enum; it ends with NULL. */
extern const char *const output_format_names[];

#define OUTPUT_FORMAT_OPTION(format)                       \
	OPT_ENUM(0, "format", format, output_format_names, \
		 "print text or JSON, or write a file for that viewer")

static inline bool output_format__has_tracks(enum output_format format)
{
	return format >= FORMAT_FIREFOX;
}

/* Finds out, before any long work, whether @output can be written. NULL and "-" are stdout. */
struct error *viewers__check(enum output_format format, const char *output);
/* The output gets no wider permissions than @source. */
struct error *viewers__export(const struct tracks *tracks, enum output_format format,
			      const char *output, const struct stat *source);
/* The error for any binary format that would go to a terminal. */
struct error *refuse_terminal(const char *format);

/* The caller opens and finishes the sink. */
void firefox__write(const struct tracks *tracks, struct sink *sink);
void perfetto__write(const struct tracks *tracks, struct sink *sink);
/* Its flame graph counts samples alike, so it gets only the first event's, and none for a wait. */
bool perfetto__has_sample(const struct tracks *tracks, const struct track_sample *sample);
