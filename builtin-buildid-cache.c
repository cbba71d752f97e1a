// SPDX-License-Identifier: GPL-2.0-or-later
#include <time.h>

#include "archive/needed-dsos.h"
#include "buildid-cache/add.h"
#include "buildid-cache/remove.h"
#include "builtin.h"
#include "cache/kcore.h"
#include "cache/open.h"
#include "cache/privacy.h"
#include "cache/prune.h"
#include "io/log.h"
#include "output/stdout.h"

#define NO_LIMIT UINT64_MAX

struct cache_command {
	string_vec add, remove, purge, update;
	const char *missing, *kcore, *debuginfod;
	bool purge_all, list, stats, prune, force, dry_run, quiet;
	u64 max_size, max_age;
	unsigned int verbose;
	struct cache cache;
	struct cache_preview preview;
	struct path_view view;
	struct buf out;
	bool failed;
};

static void cache_command__free(struct cache_command *command)
{
	vec__free(&command->add);
	vec__free(&command->remove);
	vec__free(&command->purge);
	vec__free(&command->update);
	intern__free(&command->preview.lines);
	cache__close(&command->cache);
	buf__free(&command->out);
}

static struct error *parse_size(void *bytes, const char *text)
{
	return text__to_size(text, bytes) ?
		       NULL :
		       error__usage("--max-size takes a size such as 500M or 2G, not '%s'", text);
}

static struct error *parse_age(void *value, const char *text)
{
	u64 *seconds = value, nanoseconds;

	if (!text__to_duration(text, &nanoseconds))
		return error__usage("--max-age takes a time such as 30d, 12h, 10m or 5s, not '%s'",
				    text);
	*seconds = nanoseconds / 1000000000;
	return NULL;
}

static bool adds(const struct cache_command *command)
{
	return command->add.len || command->update.len || command->kcore;
}

static bool may_fetch(const struct cache_command *command)
{
	return command->add.len || command->update.len || command->missing;
}

static struct error *check(const struct cache_command *command)
{
	bool names_files = command->add.len || command->remove.len || command->purge.len ||
			   command->update.len;

	if (!names_files && !command->purge_all && !command->missing && !command->kcore &&
	    !command->prune && !command->list && !command->stats)
		return error__usage("nothing to do; -h lists the options");
	if (!command->prune && (command->max_size != NO_LIMIT || command->max_age != NO_LIMIT))
		return error__usage("--max-size and --max-age go with --prune");
	if (command->dry_run &&
	    !(names_files || command->kcore || command->prune || command->purge_all))
		return error__usage("--dry-run goes with an action that changes the cache");
	if (command->dry_run && command->debuginfod)
		return error__usage("--dry-run cannot tell what --debuginfod would fetch");
	if (command->view.namespace_pid && !names_files)
		return error__usage("--target-ns goes with --add, --remove, --purge or --update");
	if (command->view.root && !names_files && !command->missing)
		return error__usage(
			"--symfs goes with --add, --remove, --purge, --update or --missing");
	if (command->view.root && command->view.namespace_pid)
		return error__usage("--symfs and --target-ns each name a root; use one of them");
	if (command->debuginfod && !may_fetch(command))
		return error__usage("--debuginfod goes with --add, --update or --missing");
	return root__check(command->view.root);
}

static struct error *parse(struct cache_command *command, const struct invocation *invocation)
{
	const char *servers = "";
	const struct option options[] = {
		OPT_LIST('a', "add", &command->add, "files",
			 "store these binaries, or those in these folders", .takes_more = true),
		OPT_LIST('r', "remove", &command->remove, "files",
			 "remove the entries of these builds, or of these build-ids",
			 .takes_more = true),
		OPT_LIST('p', "purge", &command->purge, "files",
			 "remove every entry ever stored for these paths", .takes_more = true),
		OPT_FLAG('P', "purge-all", &command->purge_all, "remove everything"),
		OPT_LIST('u', "update", &command->update, "files",
			 "store these in place of what has their build-ids", .takes_more = true),
		OPT_FLAG('l', "list", &command->list, "list the entries"),
		OPT_STRING('M', "missing", &command->missing, "recording",
			   "list its binaries that cannot be found"),
		OPT_STRING('k', "kcore", &command->kcore, "file",
			   "store the running kernel's code, from /proc/kcore"),
		OPT_FLAG(0, "stats", &command->stats, "show how large the cache is"),
		OPT_FLAG(0, "prune", &command->prune, "remove the least recently used entries"),
		OPT_CALLBACK(0, "max-size", parse_size, &command->max_size, "size",
			     "with --prune: until this much is left"),
		OPT_CALLBACK(0, "max-age", parse_age, &command->max_age, "time",
			     "with --prune: all unused for this long"),
		OPT_FLAG('n', "dry-run", &command->dry_run,
			 "list what would change, and change nothing"),
		SYMFS_OPTION(&command->view.root),
		OPT_PID(0, "target-ns", &command->view.namespace_pid,
			"take paths as this process sees them"),
		OPT_STRING(0, "buildid-dir", &invocation->globals->buildid_dir, "dir",
			   "where the cache is (default: ~/.debug)"),
		DEBUGINFOD_OPTION(&command->debuginfod),
		OPT_FLAG('f', "force", &command->force,
			 "read another user's recording; copy kcore again"),
		OPT_FLAG('q', "quiet", &command->quiet, "print nothing but errors and listings"),
		OPT_COUNT('v', "verbose", &command->verbose, "print a line for each file"),
		OPT_SETTING(STRING, "buildid-cache.debuginfod", &servers),
		{},
	};

	TRY(command__parse(invocation,
			   SYNTAX("kperf buildid-cache [OPTIONS]", options, OPERANDS_NONE)));
	log__set_level(command->verbose, command->quiet);
	TRY(check(command));
	if (!command->debuginfod && *servers && !command->dry_run && may_fetch(command))
		command->debuginfod = streq(servers, "system") ? "" : servers;
	return NULL;
}

/* Prints and frees @err, if any. The command goes on, and fails at its end. */
static void log_failure(struct cache_command *command, struct error *err)
{
	command->failed |= err != NULL;
	log__error(err);
}

static void print_entry(const char *id, const char *path, struct buf *out)
{
	buf__printf(out, "%s ", id);
	buf__text(out, path);
	buf__putc(out, '\n');
}

static struct error *list_missing(struct cache_command *command, struct global_options *globals)
{
	AUTO_SESSION struct session session = {};
	AUTO_VEC dso_vec dsos = {};

	TRY(session__open(&session, &(struct session_options){ .globals = globals,
							       .input = command->missing,
							       .force = command->force,
							       .debuginfod = command->debuginfod,
							       .paths.root = command->view.root }));
	TRY(needed_dsos__find(&session, false, &dsos));
	vec__for_each(dso, &dsos)
		if (build_id__is_known(&(*dso)->id) && !needed_dsos__is_available(&session, *dso))
			print_entry(build_id__hex(&(*dso)->id), (*dso)->key.path, &command->out);
	return NULL;
}

static struct error *store_kcore(const struct cache_command *command)
{
	AUTO_FREE char *directory = NULL;
	bool is_new = false;

	TRY(kcore__store(&command->cache, command->kcore, command->force, &directory, &is_new));
	if (!command->dry_run)
		log__debug("Adding %s as %s: Ok%s", command->kcore, directory,
			   is_new ? "" : " (it was there already)");
	return NULL;
}

static struct error *prune(struct cache_command *command, struct buf *total)
{
	if (command->max_size == NO_LIMIT && command->max_age == NO_LIMIT) {
		if (!command->cache.max_size)
			return error__usage(
				"--prune needs --max-size or --max-age, or buildid.max-size in ~/.perfconfig");
		command->max_size = command->cache.max_size;
	}
	return buildid_cache__prune(&command->cache, command->max_size, command->max_age, total);
}

static void print_stats(const struct cache_list *list, struct buf *out)
{
	const struct cache *cache = list->cache;
	u64 entries = 0, derived_size = 0;
	time_t oldest = 0;
	char date[32] = "-";
	struct tm local;

	vec__for_each(item, &list->items) {
		entries += item->origin != NULL;
		derived_size += item->origin ? 0 : item->size;
		oldest = oldest ? min(oldest, item->used.tv_sec) : item->used.tv_sec;
	}
	if (oldest)
		strftime(date, sizeof(date), "%F %T", localtime_r(&oldest, &local));
	buf__puts(out, "Folder:          ");
	buf__text(out, cache->root ?: "none");
	buf__printf(out, "\nEntries:         %" PRIu64 "\nSize:            ", entries);
	buf__size(out, list->size);
	buf__printf(out, " (%" PRIu64 " bytes)\nIndexes and JIT: ", list->size);
	buf__size(out, derived_size);
	buf__puts(out, cache->max_size ? "\nSize limit:      " : "\nSize limit:      none");
	if (cache->max_size)
		buf__size(out, cache->max_size);
	buf__printf(out, "\nOldest use:      %s\n", date);
}

static struct error *print_inventory(struct cache_command *command)
{
	AUTO_CACHE_LIST struct cache_list list = {};

	TRY(cache_list__read(&list, &command->cache));
	vec__for_each(item, &list.items)
		if (command->list && item->origin)
			print_entry(item->id, item->origin, &command->out);
	if (command->stats)
		print_stats(&list, &command->out);
	return NULL;
}

static void change_entries(struct cache_command *command)
{
	const struct path_view *view = &command->view;

	command->failed |= !buildid_cache__add(view, &command->add, false);
	command->failed |= !buildid_cache__remove(view, &command->remove);
	command->failed |= !buildid_cache__purge(view, &command->purge);
	log_failure(command, command->purge_all ? buildid_cache__purge_all(view->cache) : NULL);
	command->failed |= !buildid_cache__add(view, &command->update, true);
	log_failure(command, command->kcore ? store_kcore(command) : NULL);
}

struct error *cmd_buildid_cache(const struct invocation *invocation)
{
	GUARD(cache_command__free)
	struct cache_command command = { .max_size = NO_LIMIT, .max_age = NO_LIMIT };
	AUTO_BUF struct buf total = {};

	TRY(parse(&command, invocation));
	command.cache.preview = command.dry_run ? &command.preview : NULL;
	/* The modes of old entries are slow to check, so those that are to be pruned go first. */
	command.cache.skips_privacy = command.dry_run || (command.prune && !adds(&command));
	TRY(cache__open(&command.cache, invocation->globals, command.debuginfod));
	command.view.cache = &command.cache;
	change_entries(&command);
	log_failure(&command, command.missing ? list_missing(&command, invocation->globals) : NULL);
	if (adds(&command))
		log_failure(&command, cache__enforce_limit(&command.cache));

	AUTO_ERROR struct error *err = command.prune ? prune(&command, &total) : NULL;

	command.cache.skips_privacy = command.dry_run;
	privacy__protect_cache(&command.cache, false);
	if (err)
		return take(err);
	for (u32 i = 0; i < intern__count(&command.preview.lines); i++) {
		buf__text(&command.out, intern__get(&command.preview.lines, i));
		buf__putc(&command.out, '\n');
	}
	buf__puts(&command.out, command.quiet ? "" : buf__string(&total));
	log_failure(&command, command.list || command.stats ? print_inventory(&command) : NULL);
	TRY(buf__flush(&command.out));
	return command.failed ? error__exit(STATUS_FAILURE) : NULL;
}
