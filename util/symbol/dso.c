// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbol/dso.h"

#include "base/text.h"
#include "data/format.h"
#include "elf/module.h"

static const char *short_name(struct dso *dso)
{
	const char *path = dso->key.path;

	if (dso->kind == DSO_KERNEL)
		return KERNEL_NAME;
	if (dso->kind == DSO_JIT)
		return arena__printf(&dso->arena, "[JIT] tid %" PRIu64, dso->key.instance);
	if (dso->kind != DSO_MODULE || !module__is_path(path))
		return path__base(path);

	AUTO_FREE char *name = module__name_from_path(path);

	return arena__printf(&dso->arena, "[%s]", name);
}

struct dso *dso__new(const struct dso_key *key, enum dso_kind kind)
{
	struct dso *dso = xcalloc(1, sizeof(*dso));

	dso->key = *key;
	dso->key.path = arena__strdup(&dso->arena, key->path);
	dso->id = key->id;
	dso->kind = kind;
	dso->level = dso__in_kernel(dso) ? 'k' : '.';
	dso->short_name = short_name(dso);
	return dso;
}

void dso__free(struct dso *dso)
{
	symbol_table__free(&dso->symbols);
	kallsyms__free(&dso->kallsyms);
	free(dso->kcore);
	elf_file__close(dso->binary);
	elf_file__close(dso->symbol_file);
	hashmap__free(&dso->locations);
	arena__free(&dso->arena);
	free(dso);
}

u64 dso__link_address(const struct dso *dso, u64 address)
{
	u64 linked;

	if ((dso->kind == DSO_FILE || dso->kind == DSO_VDSO) && dso->binary &&
	    elf_file__offset_to_address(dso->binary, address, &linked))
		return linked;
	return address - dso->bias;
}

struct search dso__search(const struct dso *dso, const struct dso_context *context)
{
	return (struct search){
		.places = &context->places,
		.kind = dso->kind == DSO_KERNEL ? BINARY_KERNEL :
			dso->kind == DSO_MODULE ? BINARY_MODULE :
						  BINARY_USER,
		.path = dso->key.path,
		.id = dso->id,
		.release = context->release,
		.binary = dso->binary,
	};
}
