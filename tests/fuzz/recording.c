// SPDX-License-Identifier: GPL-2.0-or-later
/* perf.data, through the commands that read it. The binaries that it names are in ./root. */
#include "../../builtin.h"
#include "base/hashmap.h"
#include "fuzz.h"

static struct error *run(struct error *(*command)(const struct invocation *), const char **args)
{
	struct global_options globals = {};
	struct error *err =
		command(&(struct invocation){ "fuzz", args, args, .globals = &globals });

	config__free(&globals.config);
	return err;
}

#define RUN(command, ...) run(command, (const char *[]){ "-i", path, __VA_ARGS__, NULL })
#define REPLAY(command, ...) RUN(command, "--symfs", "root", __VA_ARGS__)

struct error *fuzz(struct cursor input)
{
	const char *path = fuzz__file(input);
	static const char *const formats[] = { "folded", "json",    "svg",     "html",
					       "pprof",	 "firefox", "perfetto" };
	size_t choice = hash__bytes(input.next, input.left);

	/* One command for each input keeps the rate up, and a finding still repeats. */
	switch (choice % 8) {
	case 0:
		return REPLAY(cmd_report, "--header", "-g", "graph,0");
	case 1:
		return REPLAY(cmd_report, "--no-children", "-s", "pid,dso,sym,trace");
	case 2:
		return REPLAY(cmd_report, "-o", "/dev/null", "--format",
			      formats[choice / 8 % ARRAY_SIZE(formats)]);
	case 3:
		TRY(RUN(cmd_evlist, "-v"));
		TRY(RUN(cmd_report, "--stats"));
		return RUN(cmd_inject, "-o", "-");
	case 4:
		return REPLAY(cmd_script, "--format", "jsonl");
	default:
		return REPLAY(cmd_script, "--header");
	}
}
