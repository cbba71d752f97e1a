/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options of the commands that replay a recording. They borrow their strings. */
#pragma once

#include "binary/guest-files.h"
#include "cache/search.h"
#include "cli/command.h"
#include "sample-filter/options.h"

struct session_options {
	struct global_options *globals; /* never NULL */
	const char *input;		/* NULL for the default */
	const char *
		archived; /* the recording that ->input is for, if that is an archive without one */
	bool force;
	const char *debuginfod;
	struct search_paths paths; /* where to find binaries; the session sets ->cache */
	struct guest_options guests;
	struct filter_options filter;
	enum choice inlines;
	enum choice hybrid_merge; /* see data/hybrid.h */
	bool keep_mangled, keep_kernel_mangled, full_paths;
	bool stitches_lbr;
	bool shows_progress;
	bool in_windows;     /* stream it: one replay, and its totals are only final after that */
	bool only_describes; /* session__open_recording() reads only the events and the features */
	bool in_file_order;  /* not in that of time */
	bool keeps_rounds;   /* with that, and not in windows: FINISHED_ROUND is replayed too */
	bool skips_hardware_trace; /* the user knows, so nothing is said of one */
	bool explains; /* session__finish() warns of missing symbols and broken stacks */
};

/* What a command with subcommands takes before them, and gives to command__dispatch(). */
struct reading_options {
	struct session_options input;
	unsigned int verbose;
	bool quiet, dumps, is_json;
};

/* Those of the command above, if there is one. */
static inline struct reading_options reading_options__inherit(const struct invocation *invocation)
{
	const struct reading_options *parent = invocation->parent;

	return parent ? *parent : (struct reading_options){ .input.globals = invocation->globals };
}

#define ONE_RECORDING "this command reads one recording; report, script and diff take several"

/* For every command that reads one recording. */
#define INPUT_OPTIONS(options)                                                                  \
	OPT_GROUP(                                                                              \
		OPT_STRING('i', "input", &(options)->input, "file",                             \
			   "the recording (default: perf.data)", .if_repeated = ONE_RECORDING), \
		OPT_FLAG('f', "force", &(options)->force, "read it even if another user owns it"))

/* For every command that resolves addresses to functions. */
#define FUNCTION_OPTIONS(options)                                                                  \
	OPT_GROUP(OPT_STRING('k', "vmlinux", &(options)->paths.vmlinux, "file",                    \
			     "the kernel's image"),                                                \
		  OPT_STRING(0, "kallsyms", &(options)->paths.kallsyms, "file",                    \
			     "the kernel's symbols"),                                              \
		  SYMFS_OPTION(&(options)->paths.root), DEBUGINFOD_OPTION(&(options)->debuginfod), \
		  OPT_FLAG(0, "demangle", &(options)->keep_mangled,                                \
			   "show C++ and Rust names as in the source (the default)",               \
			   .inverted = true))

#define MODULES_OPTION(options)                                     \
	OPT_FLAG('m', "modules", &(options)->paths.ignores_modules, \
		 "load the symbols of modules (the default)", .inverted = true)

#define STITCH_OPTION(options)                              \
	OPT_FLAG(0, "stitch-lbr", &(options)->stitches_lbr, \
		 "lengthen LBR call stacks with those of earlier samples")

/* For one that may show source lines too. */
#define SYMBOL_OPTIONS(options)                                                         \
	OPT_GROUP(FUNCTION_OPTIONS(options),                                            \
		  OPT_FLAG(0, "demangle-kernel", &(options)->keep_kernel_mangled,       \
			   "also those of the kernel (the default)", .inverted = true), \
		  OPT_FLAG(0, "ignore-vmlinux", &(options)->paths.ignores_vmlinux,      \
			   "use no image of the kernel, even if one is found"),         \
		  OPT_FLAG(0, "full-source-path", &(options)->full_paths,               \
			   "show source files with their folders"))

#define INLINE_OPTION(options)                       \
	OPT_CHOICE(0, "inline", &(options)->inlines, \
		   "show inlined functions in all stacks (default: in DWARF stacks)")

#define HYBRID_MERGE_OPTION(options)                            \
	OPT_CHOICE(0, "hybrid-merge", &(options)->hybrid_merge, \
		   "sum each event over a hybrid CPU's kinds of core")

#define GUEST_FILE_OPTIONS(guests)                                            \
	OPT_GROUP(OPT_STRING(0, "guestkallsyms", &(guests)->kallsyms, "file", \
			     "a copy of the guest's /proc/kallsyms"),         \
		  OPT_STRING(0, "guestmodules", &(guests)->modules, "file",   \
			     "a copy of the guest's /proc/modules"),          \
		  OPT_STRING(0, "guestvmlinux", &(guests)->vmlinux, "file",   \
			     "the guest kernel's image"),                     \
		  OPT_STRING(0, "guestmount", &(guests)->mount, "dir",        \
			     "a folder with each guest's root, named by its process's pid"))
