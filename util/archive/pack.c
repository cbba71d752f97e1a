// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/pack.h"

#include "archive/needs.h"
#include "binary/jit.h"
#include "cache/kcore.h"
#include "cache/lock.h"
#include "cache/prune.h"
#include "cache/tarball.h"
#include "io/log.h"
#include "io/trust.h"

struct pack {
	struct session *session;
	const struct cache *cache; /* the user's, or that of the session's bundle */
	tarball_member_vec members;
	struct intern_table names;
	struct arena arena;
};

static void pack__free(struct pack *pack)
{
	tarball_members__free(&pack->members);
	intern__free(&pack->names);
	arena__free(&pack->arena);
}

/* A NULL @source is what the cache has under that name. Says whether the member exists. */
static bool add_member(struct pack *pack, const char *name, const char *source)
{
	u32 id;

	source = source ? arena__strdup(&pack->arena, source) :
			  arena__printf(&pack->arena, "%s/%s", pack->cache->root, name);
	if (!file__exists(source))
		return false;
	if (intern__insert(&pack->names, name, strlen(name), &id))
		vec__push(&pack->members, { intern__get(&pack->names, id), .source = source });
	return true;
}

/* The cache's own link may lead to another program with the same build-id. */
static bool add_link(struct pack *pack, const struct build_id *id, const char *entry)
{
	AUTO_FREE char *link = cache__link_name(id);
	size_t before = pack->members.len;
	bool exists = add_member(pack, link, NULL);

	if (pack->members.len > before)
		vec__last(&pack->members)->link_target =
			arena__printf(&pack->arena, "../../%s", entry);
	return exists;
}

static bool add_kernel_extras(struct pack *pack, const struct dso *kernel)
{
	const struct cache *cache = pack->cache;
	AUTO_FREE char *kcore = kcore__find(cache, &kernel->id, kernel->anchor_address);
	bool has_kallsyms = add_member(
		pack, arena__printf(&pack->arena, KERNEL_NAME "/%s", build_id__hex(&kernel->id)),
		NULL);

	return (kcore && add_member(pack, kcore + strlen(cache->root) + 1, NULL)) || has_kallsyms;
}

static bool add_generated(struct pack *pack, const struct dso *dso)
{
	const struct dso_context *context = &pack->session->machine.dsos.context;
	AUTO_FREE char *map = jit__saved(dso, context);

	return map && add_member(pack,
				 arena__printf(&pack->arena, "%s/%s", context->jit_folder,
					       path__base(map)),
				 map);
}

static bool add_binary(struct pack *pack, struct dso *dso)
{
	AUTO_SEARCH struct search search = dso__search(dso, &pack->session->machine.dsos.context);
	AUTO_FREE char *entry = search__entry(&search);
	bool found = entry && !strstr(entry, "../") && add_member(pack, entry, NULL) &&
		     add_link(pack, &dso->id, entry);

	return (dso->kind == DSO_KERNEL && add_kernel_extras(pack, dso)) || found;
}

/* What is gone may be left out, but not what is there and only could not be cached. */
static struct error *add_dso(struct pack *pack, struct dso *dso, bool warns)
{
	struct session *session = pack->session;
	bool is_generated = dso__is_generated(dso);
	struct error *err = is_generated ? jit__save(dso, &session->machine.dsos.context) :
					   needs__cache(session, dso);

	if (is_generated ? add_generated(pack, dso) : add_binary(pack, dso))
		log__warn_error(err);
	else if (err)
		return error__append(error__prefix(err, "cannot pack %s", dso->key.path),
				     "\nName another cache: kperf --buildid-dir DIR archive");
	else if (warns)
		log__warn("leaving out %s: %s", dso->key.path,
			  dso->id.size || is_generated ?
				  "it cannot be found" :
				  "the recording has no build-id for it; see kperf inject -b");
	return NULL;
}

static struct error *add_dsos(struct pack *pack, const dso_vec *dsos)
{
	struct dso *kernel = pack->session->machine.dsos.context.kernel;

	/* A module that perf recorded may have its symbols only in the kernel's list. */
	vec__for_each(dso, dsos)
		TRY((*dso)->kind == DSO_MODULE && kernel ? add_dso(pack, kernel, false) : NULL);
	vec__for_each(dso, dsos)
		TRY(add_dso(pack, *dso, true));
	return NULL;
}

/*
 * The lock keeps others from pruning an entry between its storing and its loading. It is not held
 * while the archive is written, since the reader of a pipe may be waiting for one of them.
 */
static struct error *collect(struct pack *pack)
{
	struct session *session = pack->session;
	u64 max_size = session->cache.max_size;
	AUTO_VEC dso_vec dsos = {};
	AUTO_CLOSE int lock = -1;

	TRY(needs__find(session, true, &dsos));
	/* If the cache can be neither opened nor made, a temporary one will do. */
	if (failed(cache__lock(pack->cache, false, &lock)) && !session->bundle.recording) {
		TRY(bundle__open_empty(&session->bundle));
		pack->cache = session->machine.dsos.context.places.cache = &session->bundle.cache;
	}
	/* Our own pruning would wait for that lock for ever. */
	session->cache.max_size = 0;
	TRY(add_dsos(pack, &dsos));
	/* A cache that could not be opened has nothing to prune. */
	session->cache.max_size = lock < 0 ? 0 : max_size;
	return tarball_members__load(&pack->members, &pack->arena);
}

/* As in perf's, the entries are an archive inside the one that has the recording. */
static struct error *write_all(struct pack *pack, const char *recording, struct sink *sink)
{
	GUARD(tarball_members__free) tarball_member_vec outer = {};
	AUTO_SINK struct sink inner = { .name = sink->name };

	TRY(file__open_temp(&inner.fd));
	TRY(signals__hold(&inner.signals));
	TRY(tarball__write(&inner, TARBALL_SYMBOLS, &pack->members));
	vec__push(&outer, { TARBALL_RECORDING, .source = recording });
	vec__push(&outer, { TARBALL_SYMBOLS,
			    .source = arena__printf(&pack->arena, "/proc/self/fd/%d", inner.fd) });
	TRY(tarball_members__load(&outer, &pack->arena));
	return tarball__write(sink, sink->name, &outer);
}

struct error *pack__write(struct session *session, const char *output, const char *recording)
{
	GUARD(pack__free)
	struct pack pack = { session, .cache = session->machine.dsos.context.places.cache };
	AUTO_SINK struct sink sink = {};

	TRY(sink__check(output));
	TRY(collect(&pack));
	if (!pack.members.len && !recording)
		return error__new("none of the binaries that %s needs can be found",
				  session->recording.path);
	TRY(sink__open(&sink, output));
	if (sink__is_terminal(&sink))
		return error__usage("an archive is not written to a terminal");
	/* It may hold private binaries and the kernel's addresses, even if the shell created it. */
	trust__narrow_mode(sink.fd, 0600, sink.name);
	TRY(recording ? write_all(&pack, recording, &sink) :
			tarball__write(&sink, sink.name, &pack.members));
	cache__keep_limit(&session->cache);
	return NULL;
}
