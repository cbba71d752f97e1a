// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "builtin.h"
#include "io/file.h"
#include "io/log.h"
#include "list/sources.h"
#include "list/tables.h"
#include "output/output-file.h"
#include "output/stdout.h"

#define USAGE \
	"kperf list [OPTIONS] [hw | sw | tool | cache | pmu | tracepoint | sdt | vendor | metric | metricgroup | GLOB]..."

static struct error *write_list(const char *path, struct buf *text)
{
	GUARD(output_file__close) struct output_file file = {};

	if (!path || streq(path, "-"))
		return buf__flush(text);
	TRY(output_file__open(&file, path, 0666, false));
	TRY(output_file__start(&file));
	return file__write_all(file.fd, text->data, text->len, path);
}

struct error *cmd_list(const struct invocation *invocation)
{
	GUARD(lister__free) struct lister lister = { .wanted = invocation->args };
	enum choice describes = CHOICE_DEFAULT;
	const char *executable = NULL, *cpu_type = NULL, *output = NULL;
	unsigned int debug = 0;
	const struct option options[] = {
		OPT_CHOICE('d', "desc", &describes,
			   "say what events count (the default on a terminal and in JSON)"),
		OPT_FLAG('v', "long-desc", &lister.long_descriptions,
			 "say more, and name the fields of tracepoints"),
		OPT_FLAG(0, "details", &lister.details, "show what each name stands for"),
		OPT_FLAG(0, "deprecated", &lister.deprecated,
			 "list deprecated events and older spellings too"),
		OPT_STRING(0, "cputype", &cpu_type, "type",
			   "on a hybrid CPU, leave out the other types of core",
			   .values = VALUES("core", "atom")),
		OPT_STRING(0, "unit", &lister.unit, "pmu", "list only the events of this PMU"),
		OPT_STRING('x', "exec", &executable, "path",
			   "list only the SDT markers of this binary"),
		OPT_FLAG(0, "raw-dump", &lister.names_only, "print just the names"),
		OPT_FLAG('j', "json", &lister.is_json, "print JSON"),
		OPT_STRING('o', "output", &output, "file", "write there"),
		OPT_COUNT(0, "debug", &debug, "say why an event is left out"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX(USAGE, options, OPERANDS_ANYWHERE)));
	if (lister.names_only && (lister.is_json || lister.long_descriptions || lister.details))
		return error__usage(
			"--raw-dump prints just the names, so -j, -v and --details do not apply");
	/* A script that reads the text expects one line for each event. */
	lister.descriptions = lister.long_descriptions ||
			      (describes ? describes == CHOICE_YES :
					   lister.is_json || (!output && isatty(STDOUT_FILENO)));
	log__set_level(debug, false);
	TRY(lister__choose_pmus(&lister, cpu_type));
	lister__start(&lister);
	if (!executable) {
		lister__add_kernel_events(&lister);
		TRY(lister__add_tables(&lister));
	}
	if (lister__wants(&lister, KIND_SDT, NULL))
		TRY(lister__add_markers(&lister, executable, invocation->globals));
	lister__finish(&lister);
	return write_list(output, &lister.out);
}
