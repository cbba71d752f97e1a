// SPDX-License-Identifier: GPL-2.0-or-later
#include <time.h>

#include "archive/create.h"
#include "archive/tarball-writer.h"
#include "builtin.h"
#include "io/log.h"
#include "output/stdout.h"
#include "print/check-table.h"
#include "reader/input.h"

#define STATUS_INCOMPLETE 2

struct archive_command {
	struct session_options input;
	struct archive_options archive;
	bool all, check, json, quiet;
	enum gap required;
	bool names_both;   /* a recording and an archive */
	bool is_for_check; /* an option was given that only --check takes */
};

static const char *default_output(struct arena *arena, const char *input, bool all,
				  time_t source_date)
{
	time_t now = time(NULL);
	struct tm parts;
	char date[32];

	strftime(date, sizeof(date), "%Y%m%d-%H%M%S",
		 source_date < 0 ? localtime_r(&now, &parts) : gmtime_r(&source_date, &parts));
	return all ? arena__printf(arena, "perf.all-%s.tar.bz2", date) :
		     arena__printf(arena, "%s.tar.bz2", input);
}

/* An archive without --all is for the recording that -i names, or that it is named after. */
static struct error *choose_input(struct archive_command *command, const char **args,
				  struct arena *arena)
{
	struct session_options *input = &command->input;
	bool is_archive = command->check && args[0] && input__kind(args[0]) == INPUT_ARCHIVE;

	if (args[0] && (args[1] || (input->input && !is_archive)))
		return error__usage("name one recording");
	command->names_both = is_archive && input->input;
	if (is_archive)
		input->archived = input->input ?: input__archived_name(args[0], arena);
	input->input = args[0] ?: input->input;
	return input->input ? NULL : input__choose(INPUT_NAMED, &input->input);
}

static struct error *parse(struct archive_command *command, const struct invocation *invocation)
{
	struct session_options *input = &command->input;
	struct archive_options *archive = &command->archive;
	bool *for_check = &command->is_for_check;
	unsigned int verbose = 0;
	const struct option options[] = {
		INPUT_OPTIONS(input),
		OPT_STRING('o', "output", &archive->output, "file",
			   "where to write (default: RECORDING.tar.bz2)"),
		OPT_FLAG(0, "all", &command->all, "include the recording itself"),
		OPT_FLAG(0, "allow-missing", &archive->allow_missing,
			 "write it even if binaries that have samples cannot be found"),
		OPT_FLAG(0, "kernel-debug", &archive->kernel_debug,
			 "include vmlinux and the debug files of modules (the default)"),
		OPT_FLAG(0, "check", &command->check,
			 "write nothing; list what this machine lacks to read it in full"),
		OPT_ENUM(0, "require", &command->required, gap_names,
			 "with --check: fail only for this and what comes before it",
			 .given = for_check),
		OPT_STRING('d', "dsos", &input->filter.dsos, "names",
			   "with --check: only these binaries", .given = for_check),
		OPT_ENUM(0, "format", &command->json, VALUES("text", "json"),
			 "with --check: how to print it", .given = for_check),
		OPT_STRING('k', "vmlinux", &input->paths.vmlinux, "file", "the kernel's image"),
		SYMFS_OPTION(&input->paths.root),
		DEBUGINFOD_OPTION(&input->debuginfod),
		OPT_FLAG('q', "quiet", &command->quiet, "print nothing but errors"),
		OPT_COUNT('v', "verbose", &verbose, "say where missing files were looked for"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX("kperf archive [OPTIONS] [RECORDING]\n"
					      "kperf archive --check [OPTIONS] [RECORDING|ARCHIVE]",
					      options, OPERANDS_ANYWHERE)));
	log__set_level(verbose, command->quiet);
	input->shows_progress = !command->quiet;
	if (*for_check && !command->check)
		return error__usage("--require, --dsos and --format go with --check");
	if (command->check &&
	    (archive->output || command->all || archive->allow_missing || !archive->kernel_debug))
		return error__usage(
			"--check writes no archive, so it takes no -o, --all, --allow-missing or --no-kernel-debug");
	return NULL;
}

static struct error *judge(const struct archive_command *command, const struct check *check)
{
	static const char *const what[] = { "a binary", "a binary or its symbols",
					    "a binary, its symbols or its debug information" };
	const struct recording *recording = &check->session->recording;
	u64 lacking = check->lacking[command->required].samples;
	struct error *err;

	if (session__is_cut_short(check->session))
		err = error__new("%s was cut short", recording->path);
	else if (lacking)
		err = error__new("%" PRIu64 " of %" PRIu64 " samples lack %s", lacking,
				 check->samples, what[command->required]);
	else
		return NULL;
	if (command->required == GAP_DEBUG && !check->lacking[GAP_SYMBOLS].samples && lacking)
		error__append(err,
			      "; '--require symbols' does without lines and inlined functions");
	err->status = STATUS_INCOMPLETE;
	return err;
}

static struct error *run_check(const struct archive_command *command)
{
	AUTO_SESSION struct session session = {};
	AUTO_CHECK struct check check = { .session = &session };
	AUTO_BUF struct buf out = {};

	TRY(session__open(&session, &command->input));
	if (command->names_both && !streq(session.archive.recording, command->input.archived))
		return error__usage("%s holds its own recording, so it takes no -i",
				    command->input.input);
	TRY(check__run(&check));
	if (command->input.filter.dsos && !check.binaries.len)
		return error__new("%s has no samples in %s", session.recording.path,
				  command->input.filter.dsos);

	AUTO_ERROR struct error *verdict = judge(command, &check);

	if (command->json)
		check__write_json(&check, !verdict, &out);
	else if (!command->quiet)
		check__print(&check, &out);
	return buf__flush(&out) ?: take(verdict);
}

static struct error *create(struct archive_command *command, struct arena *arena)
{
	struct archive_options *archive = &command->archive;
	const char *input = command->input.input;
	AUTO_SESSION struct session session = {};
	time_t source_date;

	if (streq(input, "-") && (command->all || !archive->output))
		return error__usage(
			"a recording from standard input needs -o, and cannot be included by --all");
	TRY(tarball__source_date(&source_date));

	const char *output = archive->output =
		archive->output ?: default_output(arena, input, command->all, source_date);

	if (input__is_at(input, output))
		return error__usage("the archive would replace the recording");
	TRY(session__open(&session, &command->input));
	archive->recording = command->all ? session.archive.recording ?: input : NULL;
	TRY(archive__create(&session, archive));
	if (streq(output, "-"))
		return NULL;
	if (command->all)
		log__info("Wrote %s. On any machine:\n\n\tkperf report -i %s\n", output,
			  path__base(output));
	else
		log__info(
			"Wrote %s. Where the report is to be made:\n\n\tmkdir -pm 700 ~/.debug && tar xf %s -C ~/.debug\n",
			output, path__base(output));
	return NULL;
}

struct error *cmd_archive(const struct invocation *invocation)
{
	struct archive_command command = { .input.globals = invocation->globals,
					   .archive.kernel_debug = true,
					   .required = GAP_DEBUG };
	AUTO_ARENA struct arena arena = {};

	TRY(parse(&command, invocation));
	TRY(choose_input(&command, invocation->args, &arena));
	return command.check ? run_check(&command) : create(&command, &arena);
}
