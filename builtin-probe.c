// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "cache/open.h"
#include "elf/module.h"
#include "io/file.h"
#include "io/log.h"
#include "output/stdout.h"
#include "probe/definition/cached-probes.h"
#include "probe/definition/module-files.h"
#include "probe/definition/request.h"
#include "probe/events/persistent.h"
#include "probe/show/inspect.h"
#include "probe/show/listing.h"

#define USAGE                                                                        \
	"kperf probe [OPTIONS] [--add] 'SPEC' [--add 'SPEC']...\n"                   \
	"kperf probe [OPTIONS] --definition 'SPEC'...\n"                             \
	"kperf probe [OPTIONS] --del '[GROUP:]EVENT'...\n"                           \
	"kperf probe --list ['[GROUP:]EVENT']\n"                                     \
	"kperf probe [OPTIONS] --line 'FUNC[:FIRST[-LAST]]' | 'FILE:FIRST[-LAST]'\n" \
	"kperf probe [OPTIONS] --vars 'PLACE'\n"                                     \
	"kperf probe [OPTIONS] --funcs [PATTERN]"

#define DEFAULT_FUNCTION_FILTER "!_*"
/* Hides the variables that EXPORT_SYMBOL() and MODULE_INFO() generate. */
#define DEFAULT_VARIABLE_FILTER "!__k???tab*&!__crc_*&!__UNIQUE_ID*"

struct probe_command {
	struct probe_request request;
	string_vec deletions, places;
	const char *list, *functions, *range, *filter;
	bool adding, defining, globals, ranges, bootconfig, dry_run, quiet;
	unsigned int verbose;
	struct cache cache;
	struct buf operands, out;
};

static void probe_command__free(struct probe_command *command)
{
	probe_request__free(&command->request);
	vec__free(&command->deletions);
	vec__free(&command->places);
	cache__close(&command->cache);
	buf__free(&command->operands);
	buf__free(&command->out);
}

static struct error *check_targets(const struct probe_command *command)
{
	const struct probe_request *request = &command->request;
	struct probe_scope scope = probe_request__scope(request);

	/* Only specs can have several targets. */
	if (request->probes.len)
		return NULL;
	if (request->scopes.len > 1)
		return error__usage("only --add and -D take more than one of -x, -m and --kernel");
	if (request->scopes.len && !scope.executable && !scope.module &&
	    (command->list || command->deletions.len))
		return error__usage("--kernel does not apply to -l or -d");
	if (scope.vmlinux && scope.executable)
		return error__usage("-k names a kernel and -x a program; use one of them");
	return NULL;
}

static struct error *check_actions(const struct probe_command *command)
{
	int actions = (command->adding || command->deletions.len) + command->defining +
		      !!command->list + !!command->functions + !!command->range +
		      !!command->places.len;

	if (!actions)
		return error__usage("nothing to do: give a probe, or -h for the usage");
	if (actions > 1)
		return error__usage(
			"only --add and --del can be used together; choose one of them, -D, -l, -L, -V and -F");
	if (command->filter && !command->functions && !command->list && !command->places.len)
		return error__usage("--filter goes with -F, -V or -l");
	if ((command->list || command->functions || (command->deletions.len && !command->adding)) &&
	    probe_request__has_options(&command->request))
		return error__usage(
			"--merge, --max-probes, --no-inlines, --inexact, --uretprobe and -s do not apply to -l, -F or -d");
	if (command->dry_run && !command->adding && !command->deletions.len && !command->defining)
		return error__usage("-n goes with --add or --del");
	if (command->request.options.force && !command->adding && !command->defining)
		return error__usage("-f goes with --add or -D");
	if (command->request.store &&
	    (command->functions || command->range || command->places.len || command->dry_run))
		return error__usage(
			"--cache goes with --add, -D, --del or --list, and not with -n");
	if ((command->globals || command->ranges) && !command->places.len)
		return error__usage("%s goes with -V", command->globals ? "--externs" : "--range");
	if (command->bootconfig && !command->defining)
		return error__usage("--bootconfig goes with -D");
	return check_targets(command);
}

/* As in perf, an absolute path needs no -x or -m before it. /DIR/FILE.c:LINE is a spec. */
static struct error *take_target(struct probe_request *request, const char ***words)
{
	const char *path = **words;

	if (!path || *path != '/' || request->scopes.len ||
	    (strpbrk(path, ":;") && !file__exists(path)))
		return NULL;
	++*words;
	return module__is_path(path) ? probe_request__set_module(request, path) :
				       probe_request__set_executable(request, path);
}

static struct error *parse(struct probe_command *command, const struct invocation *invocation)
{
	const char **args = invocation->args;
	struct probe_request *request = &command->request;
	const struct option options[] = {
		OPT_CALLBACK('a', "add", probe_request__add, request, "spec",
			     "add a probe: [GROUP:][EVENT=]PLACE [ARGUMENT]...",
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
		OPT_STRING('L', "line", &command->range, "range",
			   "show the source lines that can be probed"),
		OPT_LIST('V', "vars", &command->places, "place",
			 "show the variables that can be read there"),
		OPT_FLAG(0, "externs", &command->globals, "with -V, show global variables too"),
		OPT_FLAG(0, "range", &command->ranges,
			 "with -V, show where each variable can be read"),
		OPT_FLAG(0, "bootconfig", &command->bootconfig,
			 "with -D, print settings for boot-time tracing"),
		OPT_CHOICE(0, "demangle", &request->demangles,
			   "show and match a program's names as in its source (the default)"),
		OPT_CHOICE(0, "demangle-kernel", &request->demangles_kernel,
			   "the same for the kernel and modules (the default)"),
		OPT_STRING(0, "filter", &command->filter, "pattern",
			   "what to list (default for -F: " DEFAULT_FUNCTION_FILTER ")"),
		PROBE_OPTIONS(request, 'x', 'm', 'k', 's'),
		SYMFS_OPTION(&request->options.symfs),
		OPT_FLAG(0, "cache", &request->store,
			 "store added probes in the cache; with -l or -d, act on the cache"),
		OPT_FLAG('f', "force", &request->options.force,
			 "number an event whose name is taken"),
		OPT_FLAG('n', "dry-run", &command->dry_run,
			 "say what would be done, and change nothing"),
		OPT_FLAG('q', "quiet", &command->quiet, "print nothing but errors and listings"),
		OPT_COUNT('v', "verbose", &command->verbose,
			  "show each definition as it is written; with -l, each site"),
		{},
	};

	TRY(command__parse(invocation, SYNTAX(USAGE, options, OPERANDS_ANYWHERE)));
	log__set_level(command->verbose, command->quiet);
	TRY(take_target(request, &args));
	/* The words that are left make one spec, so that its arguments need no quotes. */
	for (; *args; args++)
		buf__printf(&command->operands, "%s%s", command->operands.len ? " " : "", *args);
	if (command->operands.len) {
		command->adding |= !command->defining;
		TRY(probe_request__add(request, buf__string(&command->operands)));
	}
	TRY(check_actions(command));
	return probe_request__apply_symfs(request);
}

/* --cache with -d or -l. With -x, -m or -k, only the probes cached for that build-id count. */
static struct error *act_on_cache(struct probe_command *command, const char *listed)
{
	struct probe_scope scope = probe_request__scope(&command->request);
	bool narrow = scope.executable || scope.module || scope.vmlinux;
	AUTO_PROBE_TARGET struct probe_target target = {};

	TRY(narrow ? probe_target__open(&target, &scope, &command->cache) : NULL);
	vec__for_each(filter, &command->deletions)
		TRY(cached_probes__drop(&command->cache, *filter, narrow ? &target : NULL));
	command->deletions.len = 0;
	return listed ? cached_probes__list(&command->cache, listed, narrow ? &target : NULL,
					    &command->out) :
			NULL;
}

static struct error *change_probes(struct probe_command *command)
{
	AUTO_PROBE_DEFS struct probe_defs defs = {};
	AUTO_BATCH struct batch batch = { .dry_run = command->dry_run,
					  .force = command->request.options.force };
	struct probe_scope scope = probe_request__scope(&command->request);
	AUTO_BUF struct buf text = {};

	if (command->request.store && command->deletions.len)
		TRY(act_on_cache(command, NULL));
	if (!command->adding && !command->deletions.len)
		return NULL;
	TRY(probe_request__resolve(&command->request, &command->cache, true, &defs));
	TRY(batch__open(&batch));
	if (!command->adding)
		registry__filter(&batch.registry, scope.executable, scope.module,
				 scope.namespace_pid);
	TRY(persistent_probes__change(&batch, &command->deletions, &command->request, &defs));
	listing__changes(&batch, &text);
	if (text.len)
		log__info("%.*s", (int)text.len - 1, text.data);
	if (command->adding && !batch.dry_run)
		module_files__cache(&command->request, &command->cache);
	return NULL;
}

static struct error *print_definitions(struct probe_command *command)
{
	AUTO_PROBE_DEFS struct probe_defs defs = {};

	TRY(probe_request__resolve(&command->request, &command->cache, false, &defs));
	if (command->bootconfig)
		return listing__bootconfig(&defs, command->request.options.force, &command->out);
	return listing__definitions(&defs, command->request.options.force, &command->out);
}

/* The pattern after -l or -F and the one after --filter must both hold. The caller frees it. */
static char *join_filters(const char *pattern, const char *filter, const char *fallback)
{
	if (*pattern && filter)
		return xasprintf("(%s)&(%s)", pattern, filter);
	return xstrdup(*pattern ? pattern : filter ?: fallback);
}

static struct error *inspect_target(struct probe_command *command)
{
	const struct probe_options *options = &command->request.options;
	const struct variable_choice choice = { command->filter ?: DEFAULT_VARIABLE_FILTER,
						command->globals, command->ranges };
	struct probe_scope scope = probe_request__scope(&command->request);
	AUTO_PROBE_TARGET struct probe_target target = {};

	TRY(probe_target__open(&target, &scope, &command->cache));
	if (command->range)
		return inspect__lines(&target, command->range, options, &command->out);
	vec__for_each(place, &command->places)
		TRY(inspect__variables(&target, *place, options, &choice, &command->out));
	if (!command->functions)
		return NULL;

	AUTO_FREE char *filter =
		join_filters(command->functions, command->filter, DEFAULT_FUNCTION_FILTER);

	return listing__functions(&target, filter, &command->out);
}

static struct error *print_probes(struct probe_command *command)
{
	AUTO_FREE char *filter = join_filters(command->list, command->filter, "*");

	struct probe_scope scope = probe_request__scope(&command->request);

	if (command->request.store)
		return act_on_cache(command, filter);
	return listing__probes(filter, &scope, &command->cache, &command->out);
}

struct error *cmd_probe(const struct invocation *invocation)
{
	GUARD(probe_command__free)
	struct probe_command command = { .request.options = PROBE_OPTION_DEFAULTS };

	TRY(parse(&command, invocation));
	TRY(cache__open(&command.cache, invocation->globals, command.request.debuginfod));
	if (command.list)
		TRY(print_probes(&command));
	else if (command.functions || command.range || command.places.len)
		TRY(inspect_target(&command));
	else if (command.defining)
		TRY(print_definitions(&command));
	else
		TRY(change_probes(&command));
	return buf__flush(&command.out);
}
