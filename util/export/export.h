/* SPDX-License-Identifier: GPL-2.0-or-later */
/* report's formats other than text. Documentation/exports.md describes them. */
#pragma once

#include "cli/options.h"
#include "output/sink.h"
#include "profile/profile.h"

enum export_format_id {
	EXPORT_NONE, /* the text report */
	EXPORT_HTML,
	EXPORT_SVG,
	EXPORT_FOLDED,
	EXPORT_JSON,
	EXPORT_PPROF,
	EXPORT_FIREFOX,
	EXPORT_PERFETTO,
};

/* By that enum; it ends with NULL. */
extern const char *const export_format_names[];

struct export_options {
	enum export_format_id format;
	const char *output; /* NULL for standard output */
	const char *event;  /* NULL for all that the format can hold */
	bool relative;	    /* shares are of what the filters leave */
	bool with_callers;  /* a filter of code keeps the stacks that pass through it */
};

#define EXPORT_OPTIONS(chosen)                                                  \
	OPT_GROUP(OPT_ENUM(0, "format", &(chosen)->format, export_format_names, \
			   "export in this format", .replaces_text = true),     \
		  OPT_STRING('o', "output", &(chosen)->output, "file",          \
			     "write the export to this file"),                  \
		  OPT_STRING(0, "event", &(chosen)->event, "name", "export only this event"))

/* Refuses options that do not go together. */
struct error *export__check(const struct export_options *options);
/* Refuses output that cannot be made. @output may be NULL. No @inputs stand for the default. */
struct error *export__check_output(const char *output, const string_vec *inputs);
/*
 * Call it before @sink is opened. If the profile may be sensitive, the output gets no wider
 * permissions than the recording.
 */
void export__protect(const struct profile *profile, bool has_addresses, struct sink *sink);
/* The same whatever it holds. */
void export__limit_mode(const struct session *session, struct sink *sink);
/* Replays the session into a profile whose optional members are set. */
struct error *export__collect(struct profile *profile, struct session *session,
			      const struct export_options *options, size_t max_stack);
/* Replays the session and writes it out, in any format but html. */
struct error *export__run(struct session *session, const struct export_options *options,
			  size_t max_stack);
