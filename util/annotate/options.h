/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a function is annotated, by annotate and in the browser of report and top. */
#pragma once

#include "cli/options.h"

/* Its strings are borrowed. */
struct annotation_options {
	const char *symbol;   /* the function that the user named, or NULL */
	bool source;	      /* show source lines */
	bool print_lines;     /* -l: show FILE:LINE beside each hot instruction */
	bool samples, period; /* either replaces the percentages */
	bool raw_bytes, intel_syntax;
	bool compact;	 /* --stdio2: labels and arrows in place of addresses */
	bool full_paths; /* name the binary by its path */
	enum {
		PERCENT_OF_HITS = 1, /* else of the period */
		PERCENT_GLOBAL = 2,  /* of the whole event; else of the function */
	} percent_type;
	const char *source_root; /* may be NULL */
	bool shapes_code; /* an option was given that a page with source or instructions takes too
			   */
	u64 source_strip; /* see struct source_dirs */
};

#define ANNOTATION_DEFAULTS    \
	{                      \
		.source = true \
	}

#define ANNOTATION_OPTIONS(options)                                                              \
	OPT_GROUP(OPT_FLAG(0, "source", &(options)->source,                                      \
			   "annotate with source lines (the default)",                           \
			   .key = "annotate.hide_src_code", .key_inverted = true,                \
			   .text_only = true),                                                   \
		  OPT_FLAG(0, "asm-raw", &(options)->raw_bytes,                                  \
			   "annotate with the bytes of each instruction",                        \
			   .given = &(options)->shapes_code),                                    \
		  OPT_ENUM('M', "disassembler-style", &(options)->intel_syntax,                  \
			   VALUES("att", "intel"), "the syntax of x86 code (default: att)",      \
			   .key = "annotate.disassembler_style",                                 \
			   .given = &(options)->shapes_code),                                    \
		  OPT_ENUM(0, "percent-type", &(options)->percent_type,                          \
			   VALUES("local-period", "local-hits", "global-period", "global-hits"), \
			   "what an instruction's share is of (default: local-period)",          \
			   .text_only = true),                                                   \
		  OPT_STRING(0, "prefix", &(options)->source_root, "dir",                        \
			     "where the source tree is", .given = &(options)->shapes_code),      \
		  OPT_NUMBER(0, "prefix-strip", &(options)->source_strip, "n",                   \
			     "how many leading folders --prefix replaces",                       \
			     .given = &(options)->shapes_code),                                  \
		  OPT_REFUSED(0, "objdump", NO_OBJDUMP),                                         \
		  OPT_SETTING(FLAG, "annotate.show_nr_samples", &(options)->samples,             \
			      .text_only = true),                                                \
		  OPT_SETTING(FLAG, "annotate.show_total_period", &(options)->period,            \
			      .text_only = true))

/* Once they are parsed. */
static inline struct error *annotation_options__check(const struct annotation_options *options)
{
	if (options->source_strip && !options->source_root)
		return error__usage("--prefix-strip needs --prefix");
	return NULL;
}

/* Such as "local period". */
static inline const char *annotation_options__percent_name(const struct annotation_options *options)
{
	return VALUES("local period", "local hits", "global period",
		      "global hits")[options->percent_type];
}
