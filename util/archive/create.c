// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/create.h"

#include "archive/needed-dsos.h"
#include "archive/tarball-writer.h"
#include "binary/jit.h"
#include "cache/kcore.h"
#include "cache/lock.h"
#include "cache/prune.h"
#include "io/log.h"
#include "io/trust.h"

struct archive_builder {
	struct session *session;
	const struct cache *cache; /* the user's, or that of an unpacked archive */
	tarball_member_vec members;
	struct intern_table names;
	struct arena arena;
};

static void archive_builder__free(struct archive_builder *builder)
{
	tarball_members__free(&builder->members);
	intern__free(&builder->names);
	arena__free(&builder->arena);
}

/* A NULL @source is what the cache has under that name. Says whether the member exists. */
static bool add_member(struct archive_builder *builder, const char *name, const char *source)
{
	u32 id;

	source = source ? arena__strdup(&builder->arena, source) :
			  arena__printf(&builder->arena, "%s/%s", builder->cache->root, name);
	if (!file__exists(source))
		return false;
	if (intern__insert(&builder->names, name, strlen(name), &id))
		vec__push(&builder->members,
			  { intern__get(&builder->names, id), .source = source });
	return true;
}

/* The cache's own .build-id symlink may lead to another program with the same build-id. */
static bool add_link(struct archive_builder *builder, const struct build_id *id, const char *entry)
{
	AUTO_FREE char *link = cache__link_name(id);
	size_t before = builder->members.len;
	bool exists = add_member(builder, link, NULL);

	if (builder->members.len > before)
		vec__last(&builder->members)->link_target =
			arena__printf(&builder->arena, "../../%s", entry);
	return exists;
}

static bool add_kernel_extras(struct archive_builder *builder, const struct dso *kernel)
{
	const struct cache *cache = builder->cache;
	AUTO_FREE char *kcore = kcore__find(cache, &kernel->id, kernel->ref_address);
	bool has_kallsyms = add_member(
		builder,
		arena__printf(&builder->arena, KERNEL_NAME "/%s", build_id__hex(&kernel->id)),
		NULL);

	return (kcore && add_member(builder, kcore + strlen(cache->root) + 1, NULL)) ||
	       has_kallsyms;
}

static bool add_generated(struct archive_builder *builder, const struct dso *dso)
{
	const struct dso_context *context = &builder->session->machine.dsos.context;
	AUTO_FREE char *map = jit__saved(dso, context);

	return map && add_member(builder,
				 arena__printf(&builder->arena, "%s/%s", context->jit_dir,
					       path__base(map)),
				 map);
}

static bool add_binary(struct archive_builder *builder, struct dso *dso)
{
	AUTO_SEARCH struct search search =
		dso__search(dso, &builder->session->machine.dsos.context);
	AUTO_FREE char *entry = search__entry(&search);
	bool found = entry && !strstr(entry, "../") && add_member(builder, entry, NULL) &&
		     add_link(builder, &dso->id, entry);

	return (dso->kind == DSO_KERNEL && add_kernel_extras(builder, dso)) || found;
}

/* A missing binary is skipped with a warning. One that exists but cannot be cached is an error. */
static struct error *add_dso(struct archive_builder *builder, struct dso *dso, bool warns)
{
	struct session *session = builder->session;
	bool is_generated = dso__is_generated(dso);
	struct error *err = is_generated ? jit__save(dso, &session->machine.dsos.context) :
					   needed_dsos__cache(session, dso);

	if (is_generated ? add_generated(builder, dso) : add_binary(builder, dso))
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

static struct error *add_dsos(struct archive_builder *builder, const dso_vec *dsos)
{
	struct dso *kernel = builder->session->machine.dsos.context.kernel;

	/* A module that perf recorded may have its symbols only in the kernel's kallsyms. */
	vec__for_each(dso, dsos)
		TRY((*dso)->kind == DSO_MODULE && kernel ? add_dso(builder, kernel, false) : NULL);
	vec__for_each(dso, dsos)
		TRY(add_dso(builder, *dso, true));
	return NULL;
}

/*
 * The lock keeps others from pruning an entry between its storing and its loading. It is not held
 * while the archive is written, since the reader of a pipe may be waiting for one of them.
 */
static struct error *collect(struct archive_builder *builder)
{
	struct session *session = builder->session;
	u64 max_size = session->cache.max_size;
	AUTO_VEC dso_vec dsos = {};
	AUTO_CLOSE int lock = -1;

	TRY(needed_dsos__find(session, true, &dsos));
	/* If the cache can be neither opened nor made, a temporary one will do. */
	if (failed(cache__lock(builder->cache, false, &lock)) && !session->archive.recording) {
		TRY(unpacked_archive__open_empty(&session->archive));
		builder->cache = session->machine.dsos.context.paths.cache =
			&session->archive.cache;
	}
	/* Our own pruning would wait for that lock for ever. */
	session->cache.max_size = 0;
	TRY(add_dsos(builder, &dsos));
	/* A cache that could not be opened has nothing to prune. */
	session->cache.max_size = lock < 0 ? 0 : max_size;
	return tarball_members__load(&builder->members, &builder->arena);
}

/* As in perf archive --all, the cache entries are a tarball nested beside the recording. */
static struct error *write_all(struct archive_builder *builder, const char *path, struct sink *sink)
{
	struct recording *recording = &builder->session->recording;
	GUARD(tarball_members__free) tarball_member_vec outer = {};
	AUTO_SINK struct sink inner = { .name = sink->name };
	struct arena *arena = &builder->arena;

	TRY(file__open_temp(&inner.fd));
	TRY(signals__hold(&inner.signals));
	TRY(tarball__write(&inner, TARBALL_SYMBOLS, &builder->members,
			   recording__progress(recording)));
	/* perf does not read a recording that was compressed whole. */
	if (recording->is_unpacked)
		path = arena__printf(arena, "/proc/self/fd/%d", recording->unpacked_fd);
	vec__push(&outer, { TARBALL_RECORDING, .source = path });
	vec__push(&outer,
		  { TARBALL_SYMBOLS, .source = arena__printf(arena, "/proc/self/fd/%d", inner.fd),
		    .is_compressed = true });
	TRY(tarball_members__load(&outer, arena));
	return tarball__write(sink, sink->name, &outer, recording__progress(recording));
}

struct error *archive__create(struct session *session, const char *output, const char *recording)
{
	GUARD(archive_builder__free)
	struct archive_builder builder = { session,
					   .cache = session->machine.dsos.context.paths.cache };
	AUTO_SINK struct sink sink = {};

	TRY(sink__check(output));
	TRY(collect(&builder));
	if (!builder.members.len && !recording)
		return error__new("none of the binaries that %s needs can be found",
				  session->recording.path);
	TRY(sink__open(&sink, output));
	if (sink__is_terminal(&sink))
		return error__usage("an archive is not written to a terminal");
	/* It may hold private binaries and the kernel's addresses, even if the shell created it. */
	trust__narrow_mode(sink.fd, 0600, sink.name);
	TRY(recording ? write_all(&builder, recording, &sink) :
			tarball__write(&sink, sink.name, &builder.members,
				       recording__progress(&session->recording)));
	cache__keep_limit(&session->cache);
	return NULL;
}
