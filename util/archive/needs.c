// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/needs.h"

#include "cache/store.h"
#include "cache/variants.h"
#include "sys/kernel.h"

static int compare_dsos(const void *a, const void *b)
{
	return compare((*(struct dso *const *)a)->index, (*(struct dso *const *)b)->index);
}

struct error *needs__find(struct session *session, bool only_hit, dso_vec *dsos)
{
	AUTO_INTERN struct intern_table seen = {};
	struct hit hit;
	u32 id;

	while (session__next(session, &hit))
		session__stack(session, &hit);
	rb__for_each(node, &session->machine.dsos) {
		struct dso *dso = container_of(node, struct dso, node);
		AUTO_FREE char *key = xasprintf("%s %s", build_id__hex(&dso->id), dso->key.path);
		bool is_binary = dso->kind != DSO_UNKNOWN && dso->kind != DSO_ANONYMOUS &&
				 dso->kind != DSO_KSYMBOL;

		if (is_binary &&
		    (dso->locations.len || (!only_hit && build_id__is_known(&dso->id))) &&
		    (dso__is_generated(dso) || intern__insert(&seen, key, strlen(key), &id)))
			vec__push(dsos, dso);
	}
	vec__sort(dsos, compare_dsos);
	return session__finish(session);
}

bool needs__is_met(struct session *session, struct dso *dso)
{
	dso__load(dso, &session->machine.context);
	return dso->binary || dso->symbols.count;
}

struct error *needs__cache(struct session *session, struct dso *dso)
{
	const struct places *places = &session->machine.context.places;
	struct build_id running = kernel__build_id();

	if (dso->kind == DSO_KERNEL && build_id__matches(&dso->id, &running))
		return cache__store_kallsyms(places->cache, &running);
	if (dso->kind == DSO_VDSO && needs__is_met(session, dso) && dso->binary &&
	    streq(dso->binary->path, dso->key.path))
		return cache__store_bytes(places->cache, dso->key.path, &dso->binary->build_id,
					  CACHE_VDSO, dso->binary->bytes);
	if (!dso->id.size || *dso->key.path != '/' || dso__is_generated(dso))
		return NULL;

	AUTO_SEARCH struct search search = dso__search(dso, &session->machine.context);
	AUTO_ELF struct elf_file *binary = search__find(&search, NEED_CODE);
	AUTO_FREE char *entry = binary ? variants__find(places->cache, dso->key.path, &dso->id,
							&(struct known_binary){ .file = binary }) :
					 NULL;
	AUTO_ARENA struct arena arena = {};

	/* Storing one that is cached already adds a debug file that has been installed since. */
	return binary ? cache__store_elf(places,
					 entry ? cache__entry_origin(entry, &arena) : dso->key.path,
					 binary, false) :
			NULL;
}
