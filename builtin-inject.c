// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/utsname.h>

#include "base/log.h"
#include "builtin.h"
#include "cache/inventory.h"
#include "elf/module.h"
#include "session/needs.h"
#include "session/rewrite.h"
#include "sys/kernel.h"

static bool was_recorded_here(const struct recording *recording)
{
	struct utsname names = {};

	uname(&names);
	return streq(recording__string(recording, FEATURE_HOSTNAME) ?: "", names.nodename) &&
	       streq(recording__string(recording, FEATURE_OS_RELEASE) ?: "", names.release);
}

/* The build that is there now, unless something shows that it is not the one that ran. */
static struct build_id identify(const struct dso *dso, bool same_machine)
{
	AUTO_FREE char *module = module__name_from_path(dso->key.path);
	AUTO_ELF struct elf_file *file = NULL;

	if (same_machine && dso__in_kernel(dso))
		return dso->kind == DSO_KERNEL ? kernel__build_id() :
						 kernel__module_build_id(module);
	if (dso->kind == DSO_VDSO && same_machine)
		error__free(elf_file__open_image(VDSO_NAME, kernel__vdso(), &file));
	else if (dso->kind == DSO_FILE)
		error__free(elf_file__open(dso->key.path, &file));
	if (!file || (same_machine && dso->key.instance && dso->key.instance != file->stat.st_ino))
		return (struct build_id){};
	return file->build_id;
}

static struct error *add_build_ids(struct session *session, struct buf *records)
{
	bool same_machine = was_recorded_here(&session->recording);
	AUTO_VEC dso_vec dsos = {};

	TRY(needs__find(session, true, &dsos));
	vec__for_each(it, &dsos) {
		struct dso *dso = *it;

		if (dso->id.size || dso__is_generated(dso))
			continue;
		dso->id = identify(dso, same_machine);
		if (!dso->id.size) {
			log__warn("no build-id for %s: it has none, or what ran is no longer here",
				  dso->key.path);
			continue;
		}
		log__debug("Adding %s %s", build_id__hex(&dso->id), dso->key.path);
		build_id_record__encode(records,
					&(struct build_id_record){ dso->id, dso->key.path,
								   dso__in_kernel(dso) ?
									   PERF_RECORD_MISC_KERNEL :
									   PERF_RECORD_MISC_USER });
		log__warn_error(session->cache.root ? needs__cache(session, dso) : NULL);
	}
	cache__keep_limit(&session->cache);
	return NULL;
}

struct error *cmd_inject(const struct invocation *invocation)
{
	struct session_options input = {};
	const char *output = NULL;
	unsigned int verbose = 0;
	bool build_ids = false;
	const struct option options[] = {
		INPUT_OPTIONS(&input),
		OPT_STRING('o', "output", &output, "file",
			   "where to write (default: standard output)"),
		OPT_FLAG('b', "build-ids", &build_ids,
			 "add the build-ids that the recording lacks"),
		OPT_COUNT('v', "verbose", &verbose, "show each build-id that is added"),
		{},
	};
	AUTO_SESSION struct session session = {};
	AUTO_BUF struct buf records = {};

	TRY(options__parse(&(struct syntax){ "kperf inject [OPTIONS]", options, OPERANDS_NONE },
			   invocation->args));
	log__set_level(verbose, false);
	TRY(session__open(&session, &input));
	TRY(build_ids ? add_build_ids(&session, &records) : NULL);
	return rewrite__recording(&session.recording, &records, output ?: "-");
}
