// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/dso.h"

#include "base/text.h"
#include "data/format.h"
#include "elf/module.h"
#include "io/log.h"

static const char *short_name(struct dso *dso)
{
	const char *path = dso->key.path;

	if (dso->kind == DSO_KERNEL)
		return KERNEL_NAME;
	if (dso->kind == DSO_JIT)
		return arena__printf(&dso->arena, "[JIT] tid %" PRIu64, dso->key.instance);
	if ((dso->kind != DSO_MODULE && dso->kind != DSO_GUEST) || !module__is_path(path))
		return path__base(path);

	AUTO_FREE char *name = module__name_from_path(path);

	return arena__printf(&dso->arena, "[%s]", name);
}

struct dso *dso__new(const struct dso_key *key, enum dso_kind kind)
{
	struct dso *dso = xcalloc(1, sizeof(*dso));

	dso->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	dso->key = *key;
	dso->key.path = arena__strdup(&dso->arena, key->path);
	dso->id = key->id;
	dso->kind = kind;
	dso->level = dso__in_kernel(dso) ? 'k' : '.';
	dso->short_name = short_name(dso);
	return dso;
}

void dso__apply_build_id(struct dso *dso, const struct build_id_record *build)
{
	dso->has_build_id_record = true;
	if (!dso->id.size)
		dso->id = build->id;
	if (!build_id__matches(&build->id, &dso->id))
		return;
	dso->digest = build->digest;
	dso->sections = build->sections ? arena__strdup(&dso->arena, build->sections) : NULL;
}

void dso__unload_symbols(struct dso *dso)
{
	symbol_table__free(&dso->symbols);
	dso->symbols = (struct symbol_table){};
	elf_file__close(take(dso->binary));
	elf_file__close(take(dso->symbol_file));
	dso->id = dso->key.id;
	dso->loaded = dso->saw_other_build = false;
	dso->compiler_runtime = dso->has_runtime_symbol = 0;
}

void dso__free(struct dso *dso)
{
	debug__close(&dso->debug);
	frame_table__free(&dso->frames);
	jitdump__free(&dso->jitdump);
	if (!dso->lender) {
		symbol_table__free(&dso->symbols);
		kallsyms__free(&dso->kallsyms);
	}
	module_layout__free(&dso->layout);
	free(dso->kcore);
	elf_file__close(dso->code_file);
	elf_file__close(dso->binary);
	elf_file__close(dso->symbol_file);
	arena__free(&dso->arena);
	free(dso);
}

u64 dso__link_address(const struct dso *dso, u64 address)
{
	u64 linked;

	if (dso->layout.file)
		return module_layout__link_address(&dso->layout, address);
	if (dso->kind != DSO_FILE && dso->kind != DSO_VDSO)
		return address - dso->bias;
	if (dso->binary ? elf_file__offset_to_address(dso->binary, address, &linked) :
			  dso->symbol_file && elf_file__program_offset_to_address(dso->symbol_file,
										  address, &linked))
		return linked;
	return address;
}

u64 dso__bias_from(const struct dso *kernel, const struct elf_file *vmlinux)
{
	AUTO_VEC raw_symbol_vec symbols = {};

	symtab__read(vmlinux, SHT_SYMTAB, &symbols);

	const struct raw_symbol *ref_symbol = kallsyms__find(&symbols, kernel->ref_symbol);

	return ref_symbol && kernel->ref_address ? kernel->ref_address - ref_symbol->address : 0;
}

struct debuginfo *dso__debuginfo(struct dso *dso, const struct dso_context *context)
{
	LOCK_DSO(dso);

	if (dso->searched_for_debug)
		return dso->debug.info;
	dso->searched_for_debug = true;
	dso__load(dso, context);
	if (dso->kind == DSO_KSYMBOL || dso->kind == DSO_GUEST || dso__is_generated(dso) ||
	    (dso->kind == DSO_MODULE && !dso->layout.file) ||
	    (!dso->binary && !build_id__is_known(&dso->id)))
		return NULL;

	AUTO_SEARCH struct search search = dso__search(dso, context);

	search.skips_advice = !log__is_verbose();

	AUTO_ERROR struct error *err = debug__open(&dso->debug, &search, dso->binary);

	if (dso->debug.file)
		elf_file__watch(dso->debug.file);
	if (dso->debug.shared)
		elf_file__watch(dso->debug.shared);
	if (err)
		log__debug("No lines or inlines for %s. %s", dso->key.path, err->message);
	else if (dso->kind == DSO_KERNEL)
		dso->debug_bias = dso__bias_from(dso, dso->debug.file ?: dso->binary);
	return dso->debug.info;
}

const struct go_lines *dso__go_lines(struct dso *dso)
{
	LOCK_DSO(dso);

	if (!dso->searched_for_go_lines && dso->kind == DSO_FILE && dso->binary)
		go_lines__open(&dso->go_lines, dso->binary);
	dso->searched_for_go_lines = true;
	return &dso->go_lines;
}

u64 dso__debug_address(const struct dso *dso, u64 address)
{
	return dso->kind == DSO_KERNEL ? address - dso->debug_bias :
					 dso__link_address(dso, address);
}

struct search dso__search(const struct dso *dso, const struct dso_context *context)
{
	context = dso__context(dso, context);
	return (struct search){
		.paths = &context->paths,
		.kind = dso->kind == DSO_KERNEL ? BINARY_KERNEL :
			dso->kind == DSO_MODULE ? BINARY_MODULE :
						  BINARY_USER,
		.path = dso->key.path,
		.id = dso->id,
		.release = context->release,
		.binary = dso->binary,
		.digest = dso->digest,
	};
}
