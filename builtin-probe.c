// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/log.h"
#include "builtin.h"
#include "probe/listing.h"
#include "probe/request.h"

#define USAGE                                                      \
	"kperf probe [OPTIONS] [--add] 'SPEC' [--add 'SPEC']...\n" \
	"kperf probe [OPTIONS] --definition 'SPEC'...\n"           \
	"kperf probe [OPTIONS] --del '[GROUP:]EVENT'...\n"         \
	"kperf probe --list ['[GROUP:]EVENT']\n"                   \
	"kperf probe [OPTIONS] --funcs [PATTERN]"

#define DEFAULT_FUNCTION_FILTER "!_*"

struct probe_command {
	struct probe_request request;
	string_vec deletions;
	const char *list, *functions, *filter;
	bool adding, defining, dry_run, quiet;
	unsigned int verbose;
	struct cache cache;
	struct buf operands, out;
};

static void probe_command__free(struct probe_command *command)
{
	probe_request__free(&command->request);
	vec__free(&command->deletions);
	cache__close(&command->cache);
	buf__free(&command->operands);
	buf__free(&command->out);
}

static struct error *check_actions(const struct probe_command *command)
{
	int actions = (command->adding || command->deletions.len) + command->defining +
		      !!command->list + !!command->functions;

	if (!actions)
		return error__usage("nothing to do: give a probe, or -h for the usage");
	if (actions > 1)
		return error__usage(
			"only --add and --del can be used together; choose one of them, -D, -l and -F");
	if (command->filter && !command->functions && !command->list)
		return error__usage("--filter goes with -F or -l");
	if (command->request.vmlinux && command->request.scopes.len &&
	    probe_request__scope(&command->request).executable)
		return error__usage("-k names a kernel and -x a program; use one of them");
	return NULL;
}

static struct error *parse(struct probe_command *command, const char **args)
{
	struct probe_request *request = &command->request;
	const struct option options[] = {
		OPT_CALLBACK('a', "add", probe_request__add, request, "spec",
			     "add [GROUP:][EVENT=]FUNC[+OFFSET][%return] [ARGUMENT]...",
			     .given = &command->adding),
		OPT_CALLBACK('D', "definition", probe_request__add, request, "spec",
			     "print what tracefs would be given; needs no root",
			     .given = &command->defining),
		OPT_LIST('d', "del", &command->deletions, "pattern",
			 "delete the probes that match"),
		OPT_STRING('l', "list", &command->list, "pattern", "list the probes there are",
			   .fallback = "*"),
		OPT_STRING('F', "funcs", &command->functions, "pattern",
			   "list the functions that can be probed", .fallback = ""),
		OPT_STRING(0, "filter", &command->filter, "pattern",
			   "what to list (default for -F: " DEFAULT_FUNCTION_FILTER ")"),
		OPT_CALLBACK('x', "exec", probe_request__set_executable, request, "path",
			     "probe this program or library"),
		OPT_CALLBACK('m', "module", probe_request__set_module, request, "name|path",
			     "probe this module, loaded or not"),
		OPT_STRING('k', "vmlinux", &request->vmlinux, "path", "the kernel's file"),
		OPT_FLAG(0, "merge", &request->options.merge,
			 "make one event of all the sites of a spec"),
		OPT_NUMBER(0, "max-probes", &request->options.max_probes, "n",
			   "the most sites for one spec (default: 128)"),
		OPT_FLAG('f', "force", &request->options.force,
			 "number an event whose name is taken"),
		OPT_FLAG('n', "dry-run", &command->dry_run,
			 "say what would be done, and change nothing"),
		OPT_FLAG('q', "quiet", &command->quiet, "print nothing but errors and listings"),
		OPT_COUNT('v', "verbose", &command->verbose,
			  "show each definition as it is written"),
		{},
	};

	TRY(options__parse(&(struct syntax){ USAGE, options, OPERANDS_ANYWHERE }, args));
	log__set_level(command->verbose, command->quiet);
	/* The words that are left make one spec, so that its arguments need no quotes. */
	for (; *args; args++)
		buf__printf(&command->operands, "%s%s", command->operands.len ? " " : "", *args);
	if (command->operands.len) {
		command->adding |= !command->defining;
		TRY(probe_request__add(request, buf__string(&command->operands)));
	}
	return check_actions(command);
}

static struct error *change_probes(struct probe_command *command)
{
	AUTO_PROBE_DEFS struct probe_defs defs = {};
	AUTO_BATCH struct batch batch = { .dry_run = command->dry_run,
					  .force = command->request.options.force };
	AUTO_BUF struct buf text = {};

	TRY(probe_request__resolve(&command->request, &command->cache, true, &defs));
	TRY(batch__open(&batch));
	vec__for_each(filter, &command->deletions)
		TRY(batch__delete(&batch, *filter));
	TRY(batch__add(&batch, &defs));
	batch.committed = true;
	listing__changes(&batch, &text);
	if (text.len)
		log__info("%.*s", (int)text.len - 1, text.data);
	return NULL;
}

static struct error *print_definitions(struct probe_command *command)
{
	AUTO_PROBE_DEFS struct probe_defs defs = {};

	TRY(probe_request__resolve(&command->request, &command->cache, false, &defs));
	return listing__definitions(&defs, command->request.options.force, &command->out);
}

/* The pattern after -l or -F and the one after --filter must both hold. The caller frees it. */
static char *join_filters(const char *pattern, const char *filter, const char *fallback)
{
	if (*pattern && filter)
		return xasprintf("(%s)&(%s)", pattern, filter);
	return xstrdup(*pattern ? pattern : filter ?: fallback);
}

static struct error *print_functions(struct probe_command *command)
{
	AUTO_FREE char *filter =
		join_filters(command->functions, command->filter, DEFAULT_FUNCTION_FILTER);
	struct probe_scope scope = probe_request__scope(&command->request);
	AUTO_PROBE_TARGET struct probe_target target = {};

	TRY(probe_target__open(&target, &scope, &command->cache));
	return listing__functions(&target, filter, &command->out);
}

static struct error *print_probes(struct probe_command *command)
{
	AUTO_FREE char *filter = join_filters(command->list, command->filter, "*");

	return listing__probes(filter, &command->cache, &command->out);
}

struct error *cmd_probe(const struct invocation *invocation)
{
	GUARD(probe_command__free)
	struct probe_command command = { .request.options = PROBE_OPTION_DEFAULTS };

	TRY(parse(&command, invocation->args));
	TRY(cache__open(&command.cache));
	if (command.list)
		TRY(print_probes(&command));
	else if (command.functions)
		TRY(print_functions(&command));
	else if (command.defining)
		TRY(print_definitions(&command));
	else
		TRY(change_probes(&command));
	return buf__flush(&command.out);
}
