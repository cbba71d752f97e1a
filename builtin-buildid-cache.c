// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/file.h"
#include "base/log.h"
#include "builtin.h"
#include "cache/store.h"

static struct error *add_file(const struct cache *cache, const char *path)
{
	AUTO_ELF struct elf_file *file = NULL;

	TRY(elf_file__open(path, &file));

	AUTO_FREE char *origin = realpath(path, NULL);

	if (!origin)
		return error__system("cannot resolve %s", path);

	struct error *err = cache__store_elf(cache, origin, file, false);

	log__debug("Adding %s %s: %s", build_id__hex(&file->build_id), path, err ? "FAIL" : "Ok");
	return err;
}

struct error *cmd_buildid_cache(const struct invocation *invocation)
{
	AUTO_VEC string_vec lists = {}, paths = {};
	AUTO_ARENA struct arena arena = {};
	AUTO_CACHE struct cache cache = {};
	unsigned int verbose = 0;
	int status = 0;
	const struct option options[] = {
		OPT_LIST('a', "add", &lists, "files", "store these binaries"),
		OPT_COUNT('v', "verbose", &verbose, "print a line for each file"),
		{},
	};

	TRY(options__parse(
		&(struct syntax){ "kperf buildid-cache [OPTIONS]", options, OPERANDS_NONE },
		invocation->args));
	log__set_level(verbose, false);
	vec__for_each(list, &lists)
		text__split_list(&arena, *list, &paths);
	if (!paths.len)
		return error__usage("nothing to do; -h lists the options");
	TRY(cache__open(&cache));
	vec__for_each(path, &paths) {
		struct error *err = add_file(&cache, *path);

		status |= err != NULL;
		log__error(err);
	}
	return status ? error__exit(STATUS_FAILURE) : NULL;
}
