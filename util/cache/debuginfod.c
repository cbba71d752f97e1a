// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/debuginfod.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/library.h"
#include "base/text.h"
#include "cache/entry-writer.h"
#include "cache/lock.h"
#include "cache/staging.h"
#include "io/log.h"

/* clang-format off */
#define DEBUGINFOD_FUNCTIONS(X) \
	X(debuginfod_begin) \
	X(debuginfod_end) \
	X(debuginfod_find_debuginfo) \
	X(debuginfod_find_executable) \
	X(debuginfod_set_progressfn) \
	X(debuginfod_set_user_data)
/* clang-format on */
DEFINE_LIBRARY(libdebuginfod, DEBUGINFOD_FUNCTIONS, "libdebuginfod.so.1", "libdebuginfod1")

#define DEFAULT_TIMEOUT "30"

struct fetcher {
	struct libdebuginfod library;
	debuginfod_client *client;
	char *urls;
	struct intern_table asked;
	bool gave_up; /* after one failure, so that a timeout is waited for only once */
};

static int show_progress(debuginfod_client *client UNUSED, long done, long total)
{
	if (total > 0)
		fprintf(stderr, "\r  %ld of %ld KiB\033[K", done / 1024, total / 1024);
	return 0;
}

struct error *fetcher__check(void)
{
	struct libdebuginfod library;

	return libdebuginfod__load(&library);
}

struct error *fetcher__open(const char *urls, struct fetcher **result)
{
	AUTO_FREE struct fetcher *fetcher = xcalloc(1, sizeof(*fetcher));

	urls = *urls ? urls : getenv("DEBUGINFOD_URLS") ?: "";
	if (!*urls)
		return error__usage(
			"--debuginfod needs a server: give --debuginfod=URL, or set DEBUGINFOD_URLS");
	TRY(libdebuginfod__load(&fetcher->library));
	fetcher->client = fetcher->library.debuginfod_begin();
	if (!fetcher->client)
		return error__new("cannot start a debuginfod client");
	if (isatty(STDERR_FILENO))
		fetcher->library.debuginfod_set_progressfn(fetcher->client, show_progress);
	fetcher->urls = xstrdup(urls);
	*result = take(fetcher);
	return NULL;
}

void fetcher__close(struct fetcher *fetcher)
{
	if (!fetcher)
		return;
	fetcher->library.debuginfod_end(fetcher->client);
	intern__free(&fetcher->asked);
	free(fetcher->urls);
	free(fetcher);
}

static struct error *download_error(struct fetcher *fetcher, int code)
{
	const char *urls = fetcher->urls;

	if (code == ENOENT)
		return error__coded(ENOENT, "%s: not there", urls);
	fetcher->gave_up = true;
	log__warn("giving up on the debuginfod server %s: %s", urls,
		  code == ETIME ? "it timed out" : strerror(code));
	return error__coded(code, "%s: %s", urls, strerror(code));
}

/* libdebuginfod takes its settings from the environment, which a workload must not inherit. */
struct variable {
	const char *name;
	char *old_value;
};

#define AUTO_VARIABLE GUARD(variable__restore) struct variable

static struct variable variable__set(const char *name, const char *value, bool replaces)
{
	const char *old = getenv(name);
	struct variable variable = { name, old ? xstrdup(old) : NULL };

	setenv(name, value, replaces);
	return variable;
}

static void variable__restore(struct variable *variable)
{
	if (variable->old_value)
		setenv(variable->name, variable->old_value, true);
	else
		unsetenv(variable->name);
	free(variable->old_value);
}

/*
 * libdebuginfod's own cache is put in a staging directory, so ours has the only copy and no miss is
 * remembered.
 */
static struct error *download(struct fetcher *fetcher, const struct search *search, bool debug_file,
			      struct elf_file **file)
{
	const struct cache *cache = search->paths->cache;
	AUTO_CLOSE int lock = -1;
	AUTO_STAGING struct staging staging = STAGING_NONE;
	AUTO_FREE char *path = NULL;

	TRY(cache__lock(cache, false, &lock));
	TRY(staging__open(&staging, cache));

	AUTO_FREE char *dir = xasprintf("/proc/self/fd/%d/download", staging.fd);
	AUTO_VARIABLE path_setting = variable__set("DEBUGINFOD_CACHE_PATH", dir, true);
	AUTO_VARIABLE urls = variable__set("DEBUGINFOD_URLS", fetcher->urls, true);
	AUTO_VARIABLE timeout = variable__set("DEBUGINFOD_TIMEOUT", DEFAULT_TIMEOUT, false);
	AUTO_VARIABLE retries = variable__set("DEBUGINFOD_RETRY_LIMIT", "0", false);

	log__info("Fetching %s%s (%s)", debug_file ? "the debug file of " : "", search->path,
		  build_id__hex(&search->id));

	AUTO_CLOSE int fd = (debug_file ? fetcher->library.debuginfod_find_debuginfo :
					  fetcher->library.debuginfod_find_executable)(
		fetcher->client, search->id.bytes, search->id.size, &path);

	if (isatty(STDERR_FILENO))
		fputs("\r\033[K", stderr);
	return fd < 0 ? download_error(fetcher, -fd) : elf_file__open(path, file);
}

struct error *fetcher__get(const struct search *search, bool debug_file)
{
	const struct cache *cache = search->paths->cache;
	struct fetcher *fetcher = cache->fetcher;
	AUTO_FREE char *request = xasprintf("%s %d", build_id__hex(&search->id), debug_file);
	AUTO_ELF struct elf_file *file = NULL;
	u32 id;

	if (fetcher->gave_up || !intern__insert(&fetcher->asked, request, strlen(request), &id))
		return error__coded(ENOENT, "debuginfod: %s",
				    fetcher->gave_up ? "no server answers" : "not there");
	TRY(download(fetcher, search, debug_file, &file));
	if (!build_id__matches(&search->id, &file->build_id))
		return error__new("debuginfod: the server sent another build");

	/* The path comes from a recording, and need not be one that the cache can file it under. */
	const char *origin = strstr(search->path, "/.") ? "[debuginfod]" : search->path;

	if (!elf_file__has_code(file))
		return cache__store_files(cache, origin, &(struct entry_files){ .debug = file });

	AUTO_SEARCH struct search local = { &(struct search_paths){ .cache = cache },
					    .path = origin, .id = file->build_id, .binary = file };
	AUTO_ELF struct elf_file *debug =
		elf_file__is_kernel_code(file) ?
			NULL :
			search__find_debug_file(&local, search__find_local);

	return cache__store_files(cache, origin, &(struct entry_files){ file, .debug = debug });
}
