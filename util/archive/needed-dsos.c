// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/needed-dsos.h"

#include "binary/store.h"
#include "cache/variants.h"
#include "replay/replay.h"
#include "sys/kernel.h"

/* Walking a stack gives each dso on it a location. */
static struct error *walk_stack(void *state UNUSED, const struct hit *hit)
{
	hit__physical_stack(hit);
	return NULL;
}

struct error *needed_dsos__find(struct session *session, bool only_hit, dso_vec *dsos)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = walk_stack }, {} };
	AUTO_INTERN struct intern_table seen = {};
	u32 id;

	TRY(replay__run(session, (struct consumer){ .handlers = handlers }));
	dsos__for_each(dso, &session->machine.dsos) {
		AUTO_FREE char *key = xasprintf("%s %s", build_id__hex(&dso->id), dso->key.path);

		if (dso__is_binary(dso) &&
		    (locations__count_in(&session->locations, dso) ||
		     (!only_hit && build_id__is_known(&dso->id))) &&
		    (dso__is_generated(dso) || intern__insert(&seen, key, strlen(key), &id)))
			vec__push(dsos, dso);
	}
	vec__sort(dsos, dso__compare_indexes);
	return session__finish(session);
}

bool needed_dsos__is_available(struct session *session, struct dso *dso)
{
	dso__load(dso, &session->machine.dsos.context);
	return dso->binary || dso->symbols.count;
}

/* A debug file alone still gives symbols and lines. */
static struct elf_file *find_file(struct search *search)
{
	return search__find(search, NEED_CODE)		?:
		       search__find(search, NEED_DWARF) ?:
							  search__find(search, NEED_SYMBOLS);
}

static struct error *cache_file(struct session *session, struct dso *dso, bool in_full)
{
	const struct search_paths *paths = &session->machine.dsos.context.paths;
	AUTO_SEARCH struct search search = dso__search(dso, &session->machine.dsos.context);
	AUTO_ELF struct elf_file *file = find_file(&search);
	AUTO_ARENA struct arena arena = {};

	if (!file)
		return NULL;

	AUTO_FREE char *entry = variants__find(paths->cache, dso->key.path, &dso->id,
					       &(struct known_binary){ .file = file });
	AUTO_FREE char *found = search_paths__origin(paths, file);
	const char *recorded = *dso->key.path == '/' ? dso->key.path : NULL;

	/* Storing one that is cached already adds the debug files that a report would find. */
	return cache__store_elf(paths,
				entry	 ? cache__entry_origin(entry, &arena) :
				recorded ?:
					   found,
				file, (struct store_options){ in_full, .path = recorded });
}

struct error *needed_dsos__cache(struct session *session, struct dso *dso, bool in_full)
{
	const struct search_paths *paths = &session->machine.dsos.context.paths;
	struct build_id running = kernel__build_id();

	if (dso->kind == DSO_KERNEL && build_id__matches(&dso->id, &running)) {
		TRY(cache__store_kallsyms(paths->cache, &running));
		if (!in_full)
			return NULL;
	}
	if (dso->kind == DSO_VDSO)
		return needed_dsos__is_available(session, dso) && dso->binary &&
				       streq(dso->binary->path, dso->key.path) ?
			       cache__store_bytes(paths->cache, dso->key.path,
						  &dso->binary->build_id, CACHE_VDSO,
						  dso->binary->bytes) :
			       NULL;
	return build_id__is_known(&dso->id) && !dso__is_generated(dso) ?
		       cache_file(session, dso, in_full) :
		       NULL;
}
