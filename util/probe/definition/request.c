// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/definition/request.h"

#include <errno.h>

#include "cache/prune.h"
#include "elf/module.h"
#include "io/root.h"
#include "probe/definition/cached-probes.h"
#include "probe/definition/generate.h"

struct error *probe_request__add(void *value, const char *text)
{
	struct probe_request *request = value;
	AUTO_SPEC struct probe_spec spec = {};

	/* A mistake in any spec is reported before the first file is read. */
	TRY(probe_spec__parse(&spec, text));
	request->has_cached_name |= spec.cached_name != NULL;
	vec__push(&request->probes, { text, request->scopes.len - !!request->scopes.len });
	return NULL;
}

struct error *probe_request__set_executable(void *value, const char *path)
{
	vec__push(&((struct probe_request *)value)->scopes, { .executable = path });
	return NULL;
}

struct error *probe_request__set_module(void *value, const char *module)
{
	vec__push(&((struct probe_request *)value)->scopes, { .module = module });
	return NULL;
}

static bool is_program(const char *root, const char *path)
{
	AUTO_FREE char *outer = root__resolve(root, path);
	struct stat st;

	return outer && stat(outer, &st) == 0 && S_ISREG(st.st_mode);
}

/* As a shell would, after a chroot. Returns NULL if there is none. */
static const char *find_in_path(const char *root, const char *name, struct arena *arena)
{
	for (char *rest = arena__strdup(arena, getenv("PATH") ?: ""), *dir;
	     (dir = strsep(&rest, ":"));) {
		const char *path = arena__printf(arena, "%s/%s", dir, name);

		if (*dir == '/' && is_program(root, path))
			return path;
	}
	return NULL;
}

/* A relative path to a file that lies outside the root stays as it is. */
static struct error *move_into_root(const char *root, const char **path, struct arena *arena)
{
	AUTO_FREE char *typed = root__typed_path(root, *path);
	AUTO_LOCATED struct located_file file = {};
	const char *inner = typed;

	if (!is_program(root, inner) && **path != '/' && is_program(NULL, *path))
		return NULL;
	if (!is_program(root, inner) && !strchr(*path, '/'))
		inner = find_in_path(root, *path, arena) ?: inner;
	errno = root__locate(root, inner, false, &file);
	if (errno)
		return error__system("cannot open %s under %s", inner, root);
	*path = arena__strdup(arena, file.outer);
	return NULL;
}

struct error *probe_request__apply_symfs(struct probe_request *request)
{
	const char *root = request->options.symfs;

	if (!root)
		return NULL;
	if (request->namespace_pid)
		return error__usage("--symfs and --target-ns each name a root; use one of them");
	TRY(root__check(root));
	vec__for_each(scope, &request->scopes) {
		if (scope->executable)
			TRY(move_into_root(root, &scope->executable, &request->arena));
		else if (strchr(scope->module, '/') || module__is_path(scope->module))
			TRY(move_into_root(root, &scope->module, &request->arena));
	}
	return NULL;
}

struct probe_scope probe_request__scope_at(const struct probe_request *request, size_t index)
{
	struct probe_scope scope =
		index < request->scopes.len ? request->scopes.items[index] : (struct probe_scope){};

	scope.vmlinux = request->vmlinux;
	scope.root = request->options.symfs;
	scope.namespace_pid = request->namespace_pid;
	scope.pids = request->pids;
	return scope;
}

bool probe_request__has_options(const struct probe_request *request)
{
	const struct probe_options usual = PROBE_OPTION_DEFAULTS, *options = &request->options;

	return options->max_probes != usual.max_probes || !options->inlines || options->merge ||
	       options->inexact || options->uretprobe || options->source_root;
}

struct probe_scope probe_request__scope(const struct probe_request *request)
{
	return probe_request__scope_at(request, request->scopes.len - 1);
}

static struct error *try_program(const char *path, const struct probe_spec *spec,
				 const struct cache *cache, struct hashmap *seen,
				 struct probe_defs *defs)
{
	AUTO_PROBE_TARGET struct probe_target target = {};
	struct stat st;

	if (path && (stat(path, &st) || hashmap__get(seen, file__key(&st))))
		return NULL;
	if (path)
		hashmap__set(seen, file__key(&st), true);
	if (failed(probe_target__open(&target, &(struct probe_scope){ .executable = path }, cache)))
		return NULL;

	AUTO_ERROR struct error *err = cached_probes__add_named(defs, &target, spec);

	return err && err->code != ENOENT ? take(err) : NULL;
}

/* An SDT marker without -x is probed in every known binary that has it. */
static struct error *resolve_anywhere(const struct probe_request *request,
				      const struct probe_spec *spec, const struct cache *cache,
				      struct probe_defs *defs)
{
	AUTO_HASHMAP struct hashmap seen = {};
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec cached = {};
	size_t before = defs->all.len;

	vec__for_each(path, &request->programs)
		TRY(try_program(*path, spec, cache, &seen, defs));
	cached_probes__find_binaries(cache, spec, &arena, &cached);
	vec__for_each(path, &cached)
		TRY(try_program(*path, spec, cache, &seen, defs));
	if (defs->all.len == before && !starts_with(spec->cached_name, "sdt_"))
		TRY(try_program(NULL, spec, cache, &seen, defs));
	if (defs->all.len > before)
		return NULL;
	return error__new(
		"no SDT marker or cached probe '%s' in %sthe cache. Name its binary with -x, or add that with "
		"'kperf buildid-cache --add'.",
		spec->cached_name, request->programs.len ? "the program, its libraries or " : "");
}

static struct error *resolve_scope(const struct probe_request *request, size_t index,
				   const struct cache *cache, bool for_running,
				   struct probe_defs *defs)
{
	struct probe_scope scope = probe_request__scope_at(request, index);
	AUTO_PROBE_TARGET struct probe_target target = {};

	vec__for_each(probe, &request->probes) {
		AUTO_SPEC struct probe_spec spec = {};
		size_t first = defs->all.len;

		if (probe->scope != index)
			continue;
		TRY(probe_spec__parse(&spec, probe->text));
		defs->spec_count++;
		if (spec.cached_name && !request->scopes.len && !request->vmlinux) {
			TRY(resolve_anywhere(request, &spec, cache, defs));
			continue;
		}
		if (!target.release) {
			TRY(probe_target__open(&target, &scope, cache));
			target.may_defer = request->may_defer;
			target.is_offline = !for_running && !request->store;
			/* The definitions are then for a machine whose root that is. */
			if (target.is_offline && scope.root)
				target.access_path = target.path;
			TRY(for_running ? probe_target__check_running(&target) : NULL);
		}
		TRY(probe_defs__generate(defs, &target, &spec, &request->options));
		TRY(request->store ? cached_probes__store(&target, &spec, defs, first) : NULL);
	}
	return NULL;
}

struct error *probe_request__resolve(const struct probe_request *request, const struct cache *cache,
				     bool for_running, struct probe_defs *defs)
{
	if (request->namespace_pid && !probe_request__scope(request).executable)
		return error__usage("--target-ns goes with -x");
	if (!request->options.max_probes)
		return error__usage("--max-probes must be at least 1");
	vec__for_each(probe, &request->probes)
		if (probe == request->probes.items || probe[-1].scope != probe->scope)
			TRY(resolve_scope(request, probe->scope, cache, for_running, defs));
	if (request->store || cache->fetcher)
		cache__keep_limit(cache);
	return NULL;
}

void probe_request__free(struct probe_request *request)
{
	vec__free(&request->probes);
	vec__free(&request->scopes);
	vec__free(&request->programs);
	arena__free(&request->arena);
}
