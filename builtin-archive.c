// SPDX-License-Identifier: GPL-2.0-or-later
#include <time.h>

#include "base/log.h"
#include "builtin.h"
#include "cache/inventory.h"
#include "cache/kcore.h"
#include "cache/tarball.h"
#include "session/needs.h"
#include "symbol/jit.h"
#include "base/new-file.h"

struct archive {
	struct session session;
	tarball_member_vec members;
	struct intern_table names;
	struct arena arena;
};

static void archive__free(struct archive *archive)
{
	session__close(&archive->session);
	vec__free(&archive->members);
	intern__free(&archive->names);
	arena__free(&archive->arena);
}

/* With a NULL @source the member is what the cache has under that name. Says whether that exists.
 */
static bool add_member(struct archive *archive, const char *name, const char *source)
{
	u32 id;

	source = source ?
			 arena__strdup(&archive->arena, source) :
			 arena__printf(&archive->arena, "%s/%s", archive->session.cache.root, name);
	if (!file__exists(source))
		return false;
	if (intern__insert(&archive->names, name, strlen(name), &id))
		vec__push(&archive->members, { intern__get(&archive->names, id), source });
	return true;
}

static bool add_kernel_extras(struct archive *archive, const struct dso *kernel)
{
	const struct cache *cache = &archive->session.cache;
	AUTO_FREE char *kcore = kcore__find(cache, &kernel->id, kernel->anchor_address);
	bool has_kallsyms = add_member(
		archive,
		arena__printf(&archive->arena, KERNEL_NAME "/%s", build_id__hex(&kernel->id)),
		NULL);

	return (kcore && add_member(archive, kcore + strlen(cache->root) + 1, NULL)) ||
	       has_kallsyms;
}

static bool add_dso(struct archive *archive, struct dso *dso)
{
	struct session *session = &archive->session;
	const struct dso_context *context = &session->machine.context;

	if (dso__is_generated(dso)) {
		log__warn_error(jit__save(dso, context));

		AUTO_FREE char *map = jit__saved(dso, context);

		return map && add_member(archive,
					 arena__printf(&archive->arena, "%s/%s",
						       context->jit_folder, path__base(map)),
					 map);
	}
	log__warn_error(needs__cache(session, dso));

	AUTO_FREE char *entry = cache__linked_entry(&session->cache, &dso->id);
	AUTO_FREE char *link = cache__link_name(&dso->id);
	bool found = entry && !strstr(entry, "../") && add_member(archive, entry, NULL) &&
		     add_member(archive, link, NULL);

	return (dso->kind == DSO_KERNEL && add_kernel_extras(archive, dso)) || found;
}

static struct error *collect(struct archive *archive)
{
	AUTO_VEC dso_vec dsos = {};

	if (!archive->session.cache.root)
		return error__new("an archive is made from the build-id cache, and there is none");
	TRY(needs__find(&archive->session, true, &dsos));
	/* A module that perf recorded may have its symbols only in the kernel's list. */
	vec__for_each(dso, &dsos)
		if ((*dso)->kind == DSO_MODULE && archive->session.machine.context.kernel)
			add_dso(archive, archive->session.machine.context.kernel);
	vec__for_each(dso, &dsos)
		if (!add_dso(archive, *dso))
			log__warn(
				"leaving out %s: %s", (*dso)->key.path,
				(*dso)->id.size || dso__is_generated(*dso) ?
					"it cannot be found" :
					"the recording has no build-id for it; see kperf inject -b");
	return NULL;
}

/* As in perf's, the entries are an archive inside the one that has the recording. */
static struct error *write_all(struct archive *archive, const char *input, int fd,
			       const char *output)
{
	AUTO_VEC tarball_member_vec outer = {};
	AUTO_CLOSE int inner = -1;

	TRY(file__open_scratch(&inner));
	TRY(tarball__write(inner, TARBALL_SYMBOLS, &archive->members));
	vec__push(&outer, { TARBALL_RECORDING, input });
	vec__push(&outer,
		  { TARBALL_SYMBOLS, arena__printf(&archive->arena, "/proc/self/fd/%d", inner) });
	return tarball__write(fd, output, &outer);
}

static const char *default_output(struct arena *arena, const char *input, bool all)
{
	time_t now = time(NULL);
	struct tm local;
	char date[32];

	strftime(date, sizeof(date), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	return all ? arena__printf(arena, "perf.all-%s.tar.bz2", date) :
		     arena__printf(arena, "%s.tar.bz2", input);
}

struct error *cmd_archive(const struct invocation *invocation)
{
	struct session_options input = {};
	const char *output = NULL, **args = invocation->args;
	bool all = false;
	const struct option options[] = {
		INPUT_OPTIONS(&input),
		OPT_STRING('o', "output", &output, "file",
			   "where to write (default: RECORDING.tar.bz2)"),
		OPT_FLAG(0, "all", &all, "include the recording itself"),
		{},
	};
	GUARD(archive__free) struct archive archive = {};
	AUTO_NEW_FILE struct new_file file = {};

	TRY(options__parse(&(struct syntax){ "kperf archive [OPTIONS] [RECORDING]", options,
					     OPERANDS_ANYWHERE },
			   args));
	if (args[0] && (args[1] || input.input))
		return error__usage("name one recording");
	input.input = args[0] ?: input.input ?: "perf.data";
	output = output ?: default_output(&archive.arena, input.input, all);
	if (file__is_same(output, input.input))
		return error__usage("the archive would replace the recording");
	TRY(session__open(&archive.session, &input));
	TRY(collect(&archive));
	if (!archive.members.len && !all)
		return error__new("none of the binaries that %s needs can be found", input.input);
	TRY(new_file__open(&file, output));
	TRY(all ? write_all(&archive, input.input, file.fd, output) :
		  tarball__write(file.fd, output, &archive.members));
	TRY(new_file__publish(&file));
	cache__keep_limit(&archive.session.cache);
	if (all)
		log__info("Wrote %s. On any machine:\n\n\tkperf report -i %s\n", output,
			  path__base(output));
	else
		log__info(
			"Wrote %s. Where the report is to be made:\n\n\tmkdir -p ~/.debug && tar xf %s -C ~/.debug\n",
			output, path__base(output));
	return NULL;
}
