// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/missing-build-ids.h"

#include "archive/needed-dsos.h"
#include "binary/vdso.h"
#include "cache/prune.h"
#include "elf/module.h"
#include "io/log.h"
#include "sys/kernel.h"

/* The build-id of the current file, unless its inode shows that it is not the one that ran. */
static struct build_id current_build_id(const struct dso *dso, bool same_machine)
{
	AUTO_FREE char *module = module__name_from_path(dso->key.path);
	AUTO_ELF struct elf_file *file = NULL;

	if (same_machine && dso__in_kernel(dso))
		return dso->kind == DSO_KERNEL ? kernel__build_id() :
						 kernel__module_build_id(module);
	if (dso->kind == DSO_VDSO && same_machine)
		file = vdso__open(dso);
	else if (dso->kind == DSO_FILE)
		error__free(elf_file__open(dso->key.path, &file));
	if (!file || (same_machine && dso->key.instance && dso->key.instance != file->stat.st_ino))
		return (struct build_id){};
	return file->build_id;
}

struct error *missing_build_ids__find(struct session *session, struct buf *records)
{
	bool same_machine = recording__is_from_this_host(&session->recording);
	AUTO_VEC dso_vec dsos = {};

	TRY(needed_dsos__find(session, true, &dsos));
	vec__for_each(it, &dsos) {
		struct dso *dso = *it;

		if (dso->id.size || dso__is_generated(dso))
			continue;
		dso->id = current_build_id(dso, same_machine);
		if (!dso->id.size) {
			log__warn("no build-id for %s: it has none, or what ran is no longer here",
				  dso->key.path);
			continue;
		}
		log__debug("Adding %s %s", build_id__hex(&dso->id), dso->key.path);

		struct build_id_record record = dso__build_id_record(dso, &dso->id);

		build_id_record__encode(records, &record);
		log__warn_error(session->cache.root ? needed_dsos__cache(session, dso, false) :
						      NULL);
	}
	cache__keep_limit(&session->cache);
	return NULL;
}
