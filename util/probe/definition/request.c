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
	AUTO_SPEC struct probe_spec spec = { .is_timed = request->options.timing.is_on };

	/* A mistake in any spec is reported before the first file is read. */
	TRY(probe_spec__parse(&spec, text));
	request->has_cached_name |= spec.cached_name != NULL;
	vec__push(&request->probes, { text, .scopes_before = request->scopes.len });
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

struct error *probe_request__set_kernel(void *value, const char *unused UNUSED)
{
	vec__push(&((struct probe_request *)value)->scopes, {});
	return NULL;
}

static bool is_module_file(const char *module)
{
	return module && (strchr(module, '/') || module__is_path(module));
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
		else if (is_module_file(scope->module))
			TRY(move_into_root(root, &scope->module, &request->arena));
	}
	return NULL;
}

/* An @index past the last scope gives the kernel. */
static struct probe_scope scope_at(const struct probe_request *request, size_t index)
{
	struct probe_scope scope =
		index < request->scopes.len ? request->scopes.items[index] : (struct probe_scope){};

	scope.vmlinux = request->vmlinux;
	scope.root = request->options.symfs;
	scope.namespace_pid = request->namespace_pid;
	scope.pids = request->pids;
	scope.keeps_mangled = request->demangles == CHOICE_NO;
	scope.keeps_kernel_mangled = request->demangles_kernel == CHOICE_NO;
	return scope;
}

static size_t scope_index(const struct requested_probe *probe)
{
	return probe->scopes_before ? probe->scopes_before - 1 : 0;
}

struct probe_scope probe_request__scope_of(const struct probe_request *request,
					   const struct requested_probe *probe)
{
	return scope_at(request, probe->is_in_kernel ? request->scopes.len : scope_index(probe));
}

bool probe_request__has_options(const struct probe_request *request)
{
	const struct probe_options usual = PROBE_OPTION_DEFAULTS, *options = &request->options;

	return options->max_probes != usual.max_probes || !options->inlines || options->merge ||
	       options->inexact || options->uretprobe || options->source_root;
}

struct probe_scope probe_request__scope(const struct probe_request *request)
{
	return scope_at(request, request->scopes.len - 1);
}

static struct error *try_program(const struct probe_request *request, const char *path,
				 const struct probe_spec *spec, const struct cache *cache,
				 struct hashmap *seen, struct probe_defs *defs)
{
	AUTO_PROBE_TARGET struct probe_target target = {};
	struct stat st;

	if (path && (stat(path, &st) || hashmap__get(seen, file__key(&st))))
		return NULL;
	if (path)
		hashmap__set(seen, file__key(&st), true);
	if (failed(probe_target__open(&target, &(struct probe_scope){ .executable = path }, cache)))
		return NULL;
	target.may_defer = request->may_defer;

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
		TRY(try_program(request, *path, spec, cache, &seen, defs));
	cached_probes__find_binaries(cache, spec, &arena, &cached);
	vec__for_each(path, &cached)
		TRY(try_program(request, *path, spec, cache, &seen, defs));
	if (defs->all.len == before && !starts_with(spec->cached_name, "sdt_"))
		TRY(try_program(request, NULL, spec, cache, &seen, defs));
	if (defs->all.len > before)
		return NULL;
	return error__new(
		"no SDT marker or cached probe '%s' in %sthe cache. Name its binary with -x, or add that with "
		"'kperf buildid-cache --add'.",
		spec->cached_name, request->programs.len ? "the program, its libraries or " : "");
}

/* One target is open at a time, and is kept for the next probe. */
struct resolution {
	const struct probe_request *request;
	const struct cache *cache;
	bool for_running;
	struct probe_defs *defs;

	struct probe_target target;
	size_t index;	  /* of its scope */
	bool used_kernel; /* or a module */
};

static void resolution__close(struct resolution *resolution)
{
	probe_target__close(&resolution->target);
}

static struct error *open_target(struct resolution *resolution, size_t index)
{
	const struct probe_request *request = resolution->request;
	struct probe_scope scope = scope_at(request, index);
	struct probe_target *target = &resolution->target;

	if (target->release && resolution->index == index)
		return NULL;
	probe_target__close(target);
	*target = (struct probe_target){};
	resolution->index = index;
	resolution->used_kernel |= !scope.executable;
	TRY(probe_target__open(target, &scope, resolution->cache));
	target->may_defer = request->may_defer;
	target->is_offline = !resolution->for_running && !request->store;
	/* The definitions are then for a machine whose root that is. */
	if (target->is_offline && scope.root)
		target->access_path = target->path;
	return resolution->for_running ? probe_target__check_running(target) : NULL;
}

static struct error *generate(struct resolution *resolution, const struct probe_spec *spec)
{
	struct probe_defs *defs = resolution->defs;
	size_t first = defs->all.len;

	TRY(probe_defs__generate(defs, &resolution->target, spec, &resolution->request->options));
	return resolution->request->store ?
		       cached_probes__store(&resolution->target, spec, defs, first) :
		       NULL;
}

static bool is_followed_by_probe(const struct probe_request *request, size_t index)
{
	vec__for_each(probe, &request->probes)
		if (probe->scopes_before == index + 1)
			return true;
	return false;
}

static struct error *resolve_probe(struct resolution *resolution, struct requested_probe *probe)
{
	const struct probe_request *request = resolution->request;
	AUTO_SPEC struct probe_spec spec = { .is_timed = request->options.timing.is_on };

	TRY(probe_spec__parse(&spec, probe->text));
	resolution->defs->spec_count++;
	if (spec.cached_name && !request->scopes.len && !request->vmlinux)
		return resolve_anywhere(request, &spec, resolution->cache, resolution->defs);
	TRY(open_target(resolution, scope_index(probe)));

	AUTO_ERROR struct error *err = generate(resolution, &spec);

	if (!err || err->code != ENOENT || probe->scopes_before ||
	    resolution->target.kind == BINARY_KERNEL || !is_followed_by_probe(request, 0))
		return take(err);

	AUTO_ERROR struct error *in_kernel =
		open_target(resolution, request->scopes.len) ?: generate(resolution, &spec);

	probe->is_in_kernel = !in_kernel;
	if (!in_kernel)
		return NULL;
	return error__append(take(err), "\nNor can it be probed in the kernel: %s",
			     in_kernel->message);
}

/* A module's file needs no probe: it also gives the module's symbols to a recording. */
static struct error *check_scopes(const struct probe_request *request)
{
	bool has_program = false;

	for (size_t i = 0; i < request->scopes.len; i++) {
		const struct probe_scope *scope = &request->scopes.items[i];

		has_program |= scope->executable != NULL;
		if (i && request->probes.len && !is_followed_by_probe(request, i) &&
		    !is_module_file(scope->module))
			return error__usage(
				"no probe follows '%s'; each target comes before its probes",
				scope->executable     ?:
					scope->module ?:
							"--kernel");
	}
	return request->namespace_pid && !has_program ? error__usage("--target-ns goes with -x") :
							NULL;
}

struct error *probe_request__resolve(struct probe_request *request, const struct cache *cache,
				     bool for_running, struct probe_defs *defs)
{
	GUARD(resolution__close)
	struct resolution resolution = { request, cache, for_running, .defs = defs };
	bool has_other_specs = defs->spec_count;

	TRY(check_scopes(request));
	if (!request->options.max_probes)
		return error__usage("--max-probes must be at least 1");
	vec__for_each(probe, &request->probes)
		TRY(resolve_probe(&resolution, probe));
	if (request->vmlinux && request->probes.len && !resolution.used_kernel && !has_other_specs)
		return error__usage("--vmlinux names a kernel, but every probe is in a program");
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
