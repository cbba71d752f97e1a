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
	const struct archive_options *options;
	const struct cache *cache; /* the user's, or that of an unpacked archive */
	tarball_member_vec members;
	struct intern_table names;
	struct buf missing; /* a line for each binary that is left out */
	bool has_kallsyms;
	struct arena arena;
};

static void archive_builder__free(struct archive_builder *builder)
{
	tarball_members__free(&builder->members);
	intern__free(&builder->names);
	buf__free(&builder->missing);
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

static bool add_file_of(struct archive_builder *builder, const char *entry, const char *file)
{
	return add_member(builder, arena__printf(&builder->arena, "%s/%s", entry, file), NULL);
}

static bool add_entry(struct archive_builder *builder, const struct build_id *id, const char *entry)
{
	return entry && !strstr(entry, "../") && add_member(builder, entry, NULL) &&
	       add_link(builder, id, entry);
}

static void add_shared_file(struct archive_builder *builder, const char *entry)
{
	const char *dir = arena__printf(&builder->arena, "%s/%s", builder->cache->root, entry),
		   *hex;
	AUTO_VEC string_vec files = {};
	struct build_id id;

	error__free(file__list_directory(dir, &builder->arena, &files));
	vec__for_each(file, &files) {
		if (skip_prefix(*file, CACHE_NEEDS_SHARED, &hex) && build_id__parse(hex, &id)) {
			AUTO_FREE char *shared = cache__linked_entry(builder->cache, &id);

			add_entry(builder, &id, shared);
		}
	}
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

	if (entry && dso->kind == DSO_MODULE && !builder->options->kernel_debug &&
	    !strstr(entry, "../") &&
	    add_file_of(builder, entry, CACHE_ELF) + add_file_of(builder, entry, CACHE_KALLSYMS))
		return add_link(builder, &dso->id, entry);
	if (!add_entry(builder, &dso->id, entry))
		return false;
	add_shared_file(builder, entry);
	return true;
}

static bool add_kernel(struct archive_builder *builder, struct dso *kernel)
{
	const struct cache *cache = builder->cache;
	AUTO_FREE char *kcore = kcore__find(cache, &kernel->id, kernel->ref_address);
	AUTO_FREE char *entry = cache__entry_name(KERNEL_NAME, &kernel->id);

	if (builder->options->kernel_debug)
		builder->has_kallsyms = add_member(builder, entry, NULL);
	else if ((builder->has_kallsyms = add_file_of(builder, entry, CACHE_KALLSYMS)))
		add_link(builder, &kernel->id, entry);
	builder->has_kallsyms |=
		kcore && add_member(builder, kcore + strlen(cache->root) + 1, NULL);
	if (builder->has_kallsyms && !builder->options->kernel_debug)
		return true;
	return add_binary(builder, kernel) || builder->has_kallsyms;
}

/* Why a reader of the archive will not have a dso, or NULL. */
static const char *why_missing(struct archive_builder *builder, struct dso *dso, bool is_packed)
{
	bool is_here = needed_dsos__is_available(builder->session, dso);

	if (dso__is_generated(dso))
		return is_packed ? NULL : "it cannot be found";
	if (dso->kind == DSO_MODULE && is_here && !dso->binary && builder->has_kallsyms)
		return NULL;
	if (!dso->has_build_id_record && !dso->key.id.size)
		return "the recording has no build-id for it; see kperf inject -b";
	if (is_packed && (dso__in_kernel(dso) || dso->binary))
		return NULL;
	return dso->saw_other_build ? "only another build is here" :
	       is_packed && is_here ? "only its debug file is here" :
				      "it cannot be found";
}

/* Most generated code never had a map, and a kernel whose address was hidden has no symbols. */
static bool is_optional(const struct dso *dso)
{
	return dso->kind == DSO_JIT || (dso->kind == DSO_KERNEL && !dso->ref_address);
}

/* Before 4.8, perf stored the file itself where the directory is now. It is packed as it is. */
static bool is_old_entry(const struct archive_builder *builder, const struct dso *dso)
{
	AUTO_FREE char *link = cache__link_path(builder->cache, &dso->id);
	struct stat st;

	return stat(link, &st) == 0 && S_ISREG(st.st_mode);
}

static struct error *add_dso(struct archive_builder *builder, struct dso *dso, bool has_samples)
{
	struct session *session = builder->session;
	bool in_full = builder->options->kernel_debug || !dso__in_kernel(dso);
	AUTO_ERROR struct error *err =
		dso__is_generated(dso) ? jit__save(dso, &session->machine.dsos.context) :
					 needed_dsos__cache(session, dso, in_full && has_samples);

	if (err && !is_old_entry(builder, dso))
		return error__append(error__prefix(take(err), "cannot pack %s", dso->key.path),
				     "\nName another cache: kperf --buildid-dir DIR archive");

	bool is_packed = dso__is_generated(dso)	 ? add_generated(builder, dso) :
			 dso->kind == DSO_KERNEL ? add_kernel(builder, dso) :
						   add_binary(builder, dso);
	const char *reason = has_samples ? why_missing(builder, dso, is_packed) : NULL;

	if (reason && (builder->options->allow_missing || is_optional(dso)))
		log__warn("leaving out %s: %s", dso->key.path, reason);
	else if (reason)
		buf__printf(&builder->missing, "\n  %s: %s", dso->key.path, reason);
	return NULL;
}

static struct error *add_dsos(struct archive_builder *builder, const dso_vec *dsos)
{
	struct recording *recording = &builder->session->recording;
	struct dso *kernel = builder->session->machine.dsos.context.kernel;
	bool has_modules = false;

	vec__for_each(dso, dsos)
		has_modules |= (*dso)->kind == DSO_MODULE;
	/* A module that perf recorded may have its symbols only in the kernel's kallsyms. */
	if (kernel && (has_modules || vec__contains(dsos, kernel)))
		TRY(add_dso(builder, kernel, vec__contains(dsos, kernel)));
	if (recording->shows_progress)
		progress__start(&recording->progress, "Collecting", dsos->len);
	vec__for_each(dso, dsos) {
		TRY(*dso == kernel ? NULL : add_dso(builder, *dso, true));
		progress__add(&recording->progress, 1);
	}
	progress__end(&recording->progress);
	if (!builder->missing.len)
		return NULL;
	return error__new(
		"%s was not written, since it would lack binaries that have samples:%s\n"
		"Supply them with 'kperf buildid-cache --add', --symfs or --debuginfod, or accept that with --allow-missing.",
		streq(builder->options->output, "-") ? "the archive" : builder->options->output,
		buf__string(&builder->missing));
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
	bool is_plain = ends_with(sink->name, "zst");
	const char *symbols = is_plain ? TARBALL_PLAIN_SYMBOLS : TARBALL_SYMBOLS;

	TRY(file__open_temp(&inner.fd));
	TRY(signals__hold(&inner.signals));
	TRY(tarball__write(&inner, symbols, &builder->members, recording__progress(recording)));
	/* perf does not read a recording that was compressed whole. */
	if (recording->is_unpacked)
		path = arena__printf(arena, "/proc/self/fd/%d", recording->unpacked_fd);
	vec__push(&outer, { TARBALL_RECORDING, .source = path });
	vec__push(&outer, { symbols, .source = arena__printf(arena, "/proc/self/fd/%d", inner.fd),
			    .is_compressed = !is_plain });
	TRY(tarball_members__load(&outer, arena));
	return tarball__write(sink, sink->name, &outer, recording__progress(recording));
}

struct error *archive__create(struct session *session, const struct archive_options *options)
{
	const char *output = options->output, *recording = options->recording;
	GUARD(archive_builder__free)
	struct archive_builder builder = { session, options,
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
