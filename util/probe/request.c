// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/request.h"

struct error *probe_request__add(void *value, const char *text)
{
	struct probe_request *request = value;
	AUTO_SPEC struct probe_spec spec = {};

	/* A mistake in any spec is reported before the first file is read. */
	TRY(probe_spec__parse(&spec, text));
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

static struct probe_scope scope_at(const struct probe_request *request, size_t index)
{
	struct probe_scope scope =
		index < request->scopes.len ? request->scopes.items[index] : (struct probe_scope){};

	scope.vmlinux = request->vmlinux;
	return scope;
}

bool probe_request__has_options(const struct probe_request *request)
{
	const struct probe_options usual = PROBE_OPTION_DEFAULTS, *options = &request->options;

	return options->max_probes != usual.max_probes || !options->inlines || options->merge ||
	       options->source_root;
}

struct probe_scope probe_request__scope(const struct probe_request *request)
{
	return scope_at(request, request->scopes.len - 1);
}

static struct error *resolve_scope(const struct probe_request *request, size_t index,
				   const struct cache *cache, bool for_running,
				   struct probe_defs *defs)
{
	struct probe_scope scope = scope_at(request, index);
	AUTO_PROBE_TARGET struct probe_target target = {};

	TRY(probe_target__open(&target, &scope, cache));
	target.is_offline = !for_running;
	TRY(for_running ? probe_target__check_running(&target) : NULL);
	vec__for_each(probe, &request->probes) {
		AUTO_SPEC struct probe_spec spec = {};

		if (probe->scope != index)
			continue;
		TRY(probe_spec__parse(&spec, probe->text));
		TRY(probe_defs__add(defs, &target, &spec, &request->options));
	}
	return NULL;
}

struct error *probe_request__resolve(const struct probe_request *request, const struct cache *cache,
				     bool for_running, struct probe_defs *defs)
{
	if (!request->options.max_probes)
		return error__usage("--max-probes must be at least 1");
	vec__for_each(probe, &request->probes)
		if (probe == request->probes.items || probe[-1].scope != probe->scope)
			TRY(resolve_scope(request, probe->scope, cache, for_running, defs));
	return NULL;
}

void probe_request__free(struct probe_request *request)
{
	vec__free(&request->probes);
	vec__free(&request->scopes);
}
