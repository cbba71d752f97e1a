// SPDX-License-Identifier: GPL-2.0-or-later
/* Where each kind of dso gets its symbols. A file with another build-id is never used. */
#include "binary/dso.h"

#include "base/clock.h"
#include "binary/jit-map.h"
#include "binary/jit.h"
#include "binary/vdso.h"
#include "cache/kcore.h"
#include "cache/links.h"
#include "elf/module.h"
#include "elf/plt.h"
#include "io/changed-files.h"
#include "io/file.h"
#include "io/log.h"
#include "sys/kernel.h"

#define MAX_COPY_SIZE (128 << 20)
/*
 * vm.max_map_count is about 65,000. Past this many dsos, small files are read instead of mmapped.
 */
#define MAX_MAPPED_DSOS 16384
#define SMALL_FILE (1 << 20)
/* A longer mapping is from a recorder that did not know where the kernel ends. */
#define MAX_KERNEL_SIZE (1 << 28)

static void drop_hidden_labels(raw_symbol_vec *symbols)
{
	size_t kept = 0;

	vec__for_each(symbol, symbols)
		if (symbol->type != STT_NOTYPE || !symbol->is_hidden)
			symbols->items[kept++] = *symbol;
	symbols->len = kept;
}

bool dso_context__is_since_boot(const struct dso_context *context)
{
	return context->recording_ended >=
	       clock__read(CLOCK_REALTIME) - clock__read(CLOCK_BOOTTIME);
}

/*
 * perf records no build-ids with -z, -B or -o -. Its kernel is then the running one if the
 * recording was made on this host since it booted, and has the kernel where it is now, from start
 * to end.
 */
static bool is_from_this_boot(const struct dso_context *context)
{
	const struct dso *kernel = context->kernel;

	if (!kernel || kernel->id.size || !kernel->ref_address ||
	    !dso_context__is_since_boot(context) ||
	    kallsyms__peek(KALLSYMS_PATH, kernel->ref_symbol) != kernel->ref_address)
		return false;

	u64 end = kernel->ref_address + kernel->mapped_size;

	return kallsyms__peek(KALLSYMS_PATH, "_etext") == end ||
	       kallsyms__peek(KALLSYMS_PATH, "_edata") == end;
}

static bool is_running_kernel(const struct dso *kernel)
{
	struct build_id running = kernel__build_id();

	return kernel && build_id__matches(&kernel->id, &running);
}

/*
 * perf 7 puts build-ids in the mapping records, where the vdso has none. The vdso is a part of the
 * kernel, whose build-id tells as much. A recording of user space alone may not name the kernel.
 */
static bool has_running_vdso(const struct dso_context *context)
{
	if (!context->kernel)
		return dso_context__is_since_boot(context);
	return is_running_kernel(context->kernel) || is_from_this_boot(context);
}

static void open_own_vdso(struct dso *dso, const struct dso_context *context)
{
	bool is_ours = context->open_mapped || (!dso->id.size && has_running_vdso(context));
	AUTO_ELF struct elf_file *own = is_ours || dso->id.size ? vdso__open(dso) : NULL;

	if (own && (is_ours || build_id__matches(&dso->id, &own->build_id)))
		dso->binary = take(own);
}

/*
 * Symbol names point into the mmapped file, so one that may be overwritten is copied or watched.
 * Returns false if it has already changed.
 */
static bool guard_against_changes(struct elf_file *file, const struct dso *dso,
				  const struct dso_context *context)
{
	const struct cache *cache = context->paths.cache;
	bool is_in_cache = cache && cache->root && starts_with(file->path, cache->root);
	/* perf's entries are hard links to the originals. */
	bool is_cached = is_in_cache && file->stat.st_nlink == 1;
	bool is_packaged =
		file__is_packaged(file->path) ||
		((is_in_cache || context->open_mapped) && file__is_packaged(dso->key.path));
	bool may_change = !is_cached && !is_packaged;

	if (may_change ? file->bytes.left <= MAX_COPY_SIZE :
			 dso->index > MAX_MAPPED_DSOS && file->bytes.left <= SMALL_FILE)
		return elf_file__copy_to_memory(file);
	if (!elf_file__is_unchanged(file))
		return false;
	elf_file__release_fd(file);
	if (!is_cached)
		elf_file__watch(file);
	return true;
}

bool dso_context__predates(const struct dso_context *context, const struct stat *file)
{
	u64 written = clock__from_timespec(file->st_mtim);

	return context->recording_ended && !context->paths.root &&
	       written > context->recording_ended && written <= clock__read(CLOCK_REALTIME);
}

/* Without a build-id, only the mtime shows that a file was rebuilt. */
static bool is_newer_than_recording(const struct dso *dso, const struct dso_context *context)
{
	return !dso->id.size && dso_context__predates(context, &dso->binary->stat);
}

static void read_elf(struct dso *dso, const struct dso_context *context, raw_symbol_vec *symbols)
{
	AUTO_SEARCH struct search search = dso__search(dso, context);

	/* The path is that of the process's own mount namespace, so it proves nothing here. */
	if (context->open_mapped && dso->kind == DSO_FILE && !dso->binary && !dso->id.size)
		return;
	dso->binary = dso->binary ?: search__find(&search, NEED_CODE);
	if (dso->binary && ((dso->kind == DSO_FILE && is_newer_than_recording(dso, context)) ||
			    !guard_against_changes(dso->binary, dso, context))) {
		elf_file__close(take(dso->binary));
		dso->saw_other_build = true;
		return;
	}
	if (!dso->binary && dso->kind == DSO_VDSO)
		open_own_vdso(dso, context);
	if (!dso->binary)
		log__debug("Cannot find %s:%s", dso->key.path, buf__string(&search.tried));
	else if (!dso->id.size)
		search.id = dso->id = dso->binary->build_id;
	search.binary = dso->binary;
	search__read_symbols(&search, symbols, &dso->symbol_file);
	if (dso->symbol_file && !guard_against_changes(dso->symbol_file, dso, context)) {
		elf_file__close(take(dso->symbol_file));
		symbols->len = 0;
		search.saw_other_build = true;
	}
	drop_hidden_labels(symbols);
	dso->saw_other_build = search.saw_other_build && !symbols->len;
}

static void load_user(struct dso *dso, const struct dso_context *context, raw_symbol_vec *symbols)
{
	read_elf(dso, context, symbols);
	if (dso->binary)
		plt__read_symbols(dso->binary, &dso->arena, symbols);
	else if (dso->symbol_file)
		symtab__read_stub_labels(dso->symbol_file, &dso->arena, symbols);
	elf_file__drop_pages(dso->binary);
	elf_file__drop_pages(dso->symbol_file);
}

static bool read_kallsyms(struct kallsyms *kallsyms, const char *path)
{
	kallsyms__free(kallsyms);
	if (path && !failed(kallsyms__read(kallsyms, path)) && !kallsyms->hidden)
		return true;
	kallsyms__free(kallsyms);
	return false;
}

static bool read_cached_kallsyms(struct dso *dso, const struct dso_context *context)
{
	const struct cache *cache = context->paths.cache;
	AUTO_FREE char *path = cache ? cache__find(cache, &dso->id, CACHE_KALLSYMS) : NULL;

	/* A module's list has offsets, where a lone 0 is its only function and hides nothing. */
	if (dso->kind == DSO_MODULE)
		return path && !failed(kallsyms__read(&dso->kallsyms, path));
	return read_kallsyms(&dso->kallsyms, path);
}

/* Appends the symbols of one module, or of the kernel proper if @module is NULL. */
static void select_symbols(const struct kallsyms *kallsyms, const char *module, raw_symbol_vec *out)
{
	vec__reserve(out, module ? 0 : kallsyms->symbols.len);
	vec__for_each(symbol, &kallsyms->symbols)
		if (symbol->type != STT_NOTYPE && *symbol->name != '$' &&
		    (module ? symbol->qualifier && streq(symbol->qualifier, module) :
			      !symbol->qualifier))
			vec__push(out, *symbol);
}

static bool is_kcore_of_boot(const char *kcore, const struct dso *dso)
{
	AUTO_FREE char *kallsyms = xasprintf("%s/kallsyms", kcore);

	return kallsyms__peek(kallsyms, dso->ref_symbol) == dso->ref_address;
}

/*
 * The kallsyms beside a kcore of the recorded boot is preferred: its module addresses are right
 * too.
 */
static bool find_kallsyms(struct dso *dso, const struct dso_context *context)
{
	const struct search_paths *paths = &context->paths;
	AUTO_FREE char *kcore =
		paths->cache ? kcore__find(paths->cache, &dso->id, dso->ref_address) : NULL;
	AUTO_FREE char *beside_kcore = kcore ? xasprintf("%s/kallsyms", kcore) : NULL;

	if (kcore && is_kcore_of_boot(kcore, dso))
		dso->kcore = take(kcore);
	return read_kallsyms(&dso->kallsyms, paths->kallsyms) ||
	       (dso->kcore && read_kallsyms(&dso->kallsyms, beside_kcore)) ||
	       read_cached_kallsyms(dso, context) ||
	       ((is_running_kernel(dso) || is_from_this_boot(context)) &&
		read_kallsyms(&dso->kallsyms, KALLSYMS_PATH)) ||
	       read_kallsyms(&dso->kallsyms, beside_kcore);
}

static void check_vmlinux(const struct dso *dso, const char *path)
{
	AUTO_ELF struct elf_file *vmlinux = NULL;

	if (build_id__is_known(&dso->id) && !failed(elf_file__open(path, &vmlinux)) &&
	    !build_id__matches(&dso->id, &vmlinux->build_id))
		log__warn("ignoring %s, which is not the recorded kernel (build-id %s)", path,
			  build_id__hex(&dso->id));
}

static bool has_own_kcore(const struct dso *dso, const struct cache *cache)
{
	AUTO_FREE char *kcore = cache ? kcore__find(cache, &dso->id, dso->ref_address) : NULL;

	return kcore && is_kcore_of_boot(kcore, dso);
}

/* Another boot of a kernel has the same symbols, at another KASLR offset. */
static bool borrow_symbols(struct dso *dso, const struct dso_context *context)
{
	const struct dso *lender = take(dso->lender);

	if (!lender ||
	    !streq(context->paths.kallsyms ?: "", lender->context->paths.kallsyms ?: "") ||
	    has_own_kcore(dso, context->paths.cache))
		return false;
	dso->lender = lender;
	dso->symbols = lender->symbols;
	dso->kallsyms = lender->kallsyms;
	dso->bias = lender->bias + dso->ref_address - lender->ref_address;
	return true;
}

static void load_kernel(struct dso *dso, const struct dso_context *context, raw_symbol_vec *symbols)
{
	const struct search_paths *paths = &context->paths;

	/*
	 * If kptr_restrict hid the kernel's address from the recorder, its KASLR offset is unknown.
	 */
	if (!dso->ref_address && !paths->kallsyms && !paths->vmlinux)
		return;
	if (paths->vmlinux)
		check_vmlinux(dso, paths->vmlinux);
	if (paths->vmlinux && !paths->kallsyms)
		read_elf(dso, context, symbols);
	if (!symbols->len && find_kallsyms(dso, context))
		select_symbols(&dso->kallsyms, NULL, symbols);
	if (!symbols->len && dso->id.size)
		read_elf(dso, context, symbols);

	const struct raw_symbol *ref_symbol = kallsyms__find(symbols, dso->ref_symbol);

	if (ref_symbol && dso->ref_address)
		dso->bias = dso->ref_address - ref_symbol->address;
}

static void read_running_module(struct dso *dso, const char *name, raw_symbol_vec *symbols)
{
	AUTO_VEC loaded_module_vec modules = {};
	AUTO_ARENA struct arena arena = {};

	kernel__read_modules(MODULES_PATH, &arena, &modules);
	vec__for_each(module, &modules) {
		if (streq(module->name, name) && read_kallsyms(&dso->kallsyms, KALLSYMS_PATH)) {
			select_symbols(&dso->kallsyms, name, symbols);
			dso->bias = dso->key.instance - module->address;
		}
	}
}

/* Keeps a module's symbols only if its code starts in the first page of a mapping. */
static void keep_if_at(raw_symbol_vec *symbols, u64 start, u64 size)
{
	u64 lowest = UINT64_MAX;

	vec__for_each(symbol, symbols)
		if (symbol->is_code)
			lowest = min(lowest, symbol->address - start);
	if (lowest >= min(size, 4096))
		symbols->len = 0;
}

/*
 * The kernel's kallsyms fits a module if it is from the same boot, and the module was not reloaded.
 */
static void read_from_kernel_kallsyms(struct dso *dso, const struct dso_context *context,
				      const char *name, raw_symbol_vec *symbols)
{
	dso__load(context->kernel, context);
	if (!context->kernel->bias)
		select_symbols(&context->kernel->kallsyms, name, symbols);
	keep_if_at(symbols, dso->key.instance, dso->size);
	dso->bias = 0;
}

bool dso__is_in_kcore(const struct dso *dso, const struct dso_context *context)
{
	AUTO_FREE char *name = module__name_from_path(dso->key.path);
	if (!context->kernel)
		return false;
	dso__load(context->kernel, context);
	return context->kernel->kcore && kcore__has_module(context->kernel->kcore, name, &dso->id);
}

static void load_jit(struct dso *dso, const struct dso_context *context, raw_symbol_vec *symbols)
{
	AUTO_BUF struct buf text = {};

	jit__read_map(dso, context, &text);
	jit_map__parse(arena__copy(&dso->arena, text.data, text.len), symbols);
}

/* The names are copied, since a runtime that starts again may write over the file. */
static void load_jitdump(struct dso *dso, const struct dso_context *context,
			 raw_symbol_vec *symbols)
{
	AUTO_MAPPING struct mapping file = {};

	jit__map_dump(dso, context, &file);
	jitdump__parse(&dso->jitdump, mapping__cursor(&file), symbols);
	vec__for_each(symbol, symbols)
		symbol->name = arena__strdup(&dso->arena, symbol->name);
	if (changed_files__saw_fault(mapping__cursor(&file)))
		symbols->len = 0;
}

/*
 * Our list of a module has offsets. In its place perf keeps the whole kallsyms of some boot, in
 * which the module starts with the page of its first function.
 */
static bool read_cached_module(struct dso *dso, const struct dso_context *context, const char *name,
			       raw_symbol_vec *symbols)
{
	u64 lowest = UINT64_MAX;

	if (!read_cached_kallsyms(dso, context))
		return false;

	bool is_whole = !dso->kallsyms.symbols.items->qualifier;

	if (!is_whole || !dso->kallsyms.hidden)
		select_symbols(&dso->kallsyms, name, symbols);
	if (!symbols->len) {
		kallsyms__free(&dso->kallsyms);
		return false;
	}
	vec__for_each(symbol, symbols)
		if (symbol->is_code)
			lowest = min(lowest, symbol->address);
	dso->bias -= is_whole ? lowest - lowest % SMALLEST_PAGE : 0;
	return true;
}

static void read_listed_module(struct dso *dso, const struct dso_context *context, const char *name,
			       raw_symbol_vec *symbols)
{
	struct build_id running = kernel__module_build_id(name);

	if (read_cached_module(dso, context, name, symbols))
		return;
	if (dso__is_in_kcore(dso, context))
		read_from_kernel_kallsyms(dso, context, name, symbols);
	else if (build_id__matches(&dso->id, &running))
		read_running_module(dso, name, symbols);
	else if (dso->id.size && running.size && is_running_kernel(context->kernel))
		dso->saw_other_build = !dso->layout.file;
	else if (context->kernel &&
		 (context->paths.kallsyms || !context->modules_verifiable || !dso->id.size))
		read_from_kernel_kallsyms(dso, context, name, symbols);
}

/* A linker's marker, such as __start_SECTION, would hide the variable at its address. */
static void drop_data_labels(raw_symbol_vec *symbols)
{
	size_t kept = 0;

	vec__for_each(symbol, symbols)
		if (symbol->type != STT_NOTYPE || symbol->is_code)
			symbols->items[kept++] = *symbol;
	symbols->len = kept;
}

/* perf records no sections. Then a load of the same build on this machine may show them. */
static void place_module(struct dso *dso, const struct dso_context *context, const char *name,
			 raw_symbol_vec *symbols)
{
	AUTO_FREE char *running = dso->sections ? NULL : module_layout__report(name, &dso->id);
	struct module_layout *layout = &dso->layout;
	AUTO_VEC raw_symbol_vec listed = {};

	*layout = (struct module_layout){ dso->symbol_file ?: dso->binary,
					  .start = dso->key.instance };
	if (dso->is_init) {
		module_layout__place_init(layout, dso->sections ?: running);
		/* It is only an alias. */
		vec__for_each(symbol, symbols)
			if (streq(symbol->name, "init_module"))
				symbol->binding = STB_WEAK;
		return;
	}
	module_layout__place_code(layout, dso->sections ?: running,
				  module__can_unload(dso->binary ?: dso->symbol_file));
	module_layout__place_data(layout, dso->sections);
	drop_data_labels(symbols);
	if (!module_layout__lacks_code(layout, symbols))
		return;
	read_listed_module(dso, context, name, &listed);
	module_layout__place_by_symbols(layout, symbols, &listed, dso->bias);
	dso->bias = dso->key.instance;
	dso->lacks_layout = module_layout__lacks_code(layout, symbols);
}

static void load_module(struct dso *dso, const struct dso_context *context, raw_symbol_vec *symbols)
{
	AUTO_FREE char *name = module__name_from_path(dso->key.path);

	dso->bias = dso->key.instance;
	if (context->paths.ignores_modules)
		return;
	if (dso->id.size || context->paths.root || is_running_kernel(context->kernel))
		read_elf(dso, context, symbols);
	if (symbols->len)
		place_module(dso, context, name, symbols);
	/* kallsyms drops a module's __init symbols. */
	else if (!dso->is_init)
		read_listed_module(dso, context, name, symbols);
}

/* Another kernel's symbols would fit any address. The mapping ends at one of two marks. */
static bool has_recorded_size(const struct dso *dso, const raw_symbol_vec *symbols)
{
	const struct raw_symbol *start = kallsyms__find(symbols, dso->ref_symbol);
	const struct raw_symbol *text_end = kallsyms__find(symbols, "_etext");
	const struct raw_symbol *data_end = kallsyms__find(symbols, "_edata");

	return start && (!text_end || dso->size > MAX_KERNEL_SIZE ||
			 text_end->address - start->address == dso->size ||
			 (data_end && data_end->address - start->address == dso->size));
}

/* kallsyms is read beside a vmlinux too, for the modules. */
static void read_guest_symbols(struct dso *dso, const struct guest_files *files,
			       raw_symbol_vec *symbols)
{
	if (read_kallsyms(&dso->kallsyms, files->kallsyms) && !files->vmlinux)
		vec__for_each(symbol, &dso->kallsyms.symbols)
			if (!symbol->qualifier)
				vec__push(symbols, *symbol);
	if (!files->vmlinux || failed(elf_file__open(files->vmlinux, &dso->symbol_file)))
		return;
	elf_file__watch(dso->symbol_file);
	symtab__read(dso->symbol_file, SHT_SYMTAB, symbols);
	drop_hidden_labels(symbols);
}

static void load_guest_kernel(struct dso *dso, const struct dso_context *context,
			      raw_symbol_vec *symbols)
{
	struct guest_files files =
		guest_options__files(&context->guests, (s32)dso->key.instance, &dso->arena);
	struct build_id id = guest_files__build_id(&files);

	read_guest_symbols(dso, &files, symbols);
	if (!symbols->len)
		return;
	if (!has_recorded_size(dso, symbols) ||
	    (id.size && dso->id.size && !build_id__matches(&dso->id, &id))) {
		log__warn("ignoring %s, which is not of the recorded guest's kernel",
			  files.vmlinux ?: files.kallsyms);
		dso->saw_other_build = true;
		symbols->len = 0;
		return;
	}
	dso->id = dso->id.size ? dso->id : id;
	dso->bias = dso->ref_address - kallsyms__find(symbols, dso->ref_symbol)->address;
}

/* Another boot has other modules at these addresses, so kallsyms must be from the recorded one. */
static void load_guest_module(struct dso *dso, const struct dso_context *context,
			      raw_symbol_vec *symbols)
{
	AUTO_FREE char *name = module__name_from_path(dso->key.path);
	struct dso *kernel = dso->guest_kernel;

	dso__load(kernel, context);

	const struct raw_symbol *ref =
		kallsyms__find(&kernel->kallsyms.symbols, kernel->ref_symbol);

	if (ref && ref->address == kernel->ref_address && !kernel->saw_other_build)
		select_symbols(&kernel->kallsyms, name, symbols);
	keep_if_at(symbols, dso->ref_address, dso->size);
}

static void load(struct dso *dso, const struct dso_context *context)
{
	AUTO_VEC raw_symbol_vec symbols = {};

	if (borrow_symbols(dso, context))
		return;
	if (dso->kind == DSO_FILE || dso->kind == DSO_VDSO)
		load_user(dso, context, &symbols);
	else if (dso->kind == DSO_KERNEL)
		load_kernel(dso, context, &symbols);
	else if (dso->kind == DSO_MODULE)
		load_module(dso, context, &symbols);
	else if (dso->kind == DSO_JIT)
		load_jit(dso, context, &symbols);
	else if (dso->kind == DSO_JITDUMP)
		load_jitdump(dso, context, &symbols);
	else if (dso->guest_kernel == dso)
		load_guest_kernel(dso, context, &symbols);
	else if (dso->guest_kernel)
		load_guest_module(dso, context, &symbols);
	else if (dso->kind == DSO_KSYMBOL)
		vec__push(&symbols, { dso->key.instance, dso->size, .name = dso->key.path });
	symbol_table__build(&dso->symbols, &symbols, dso->symbol_file ?: dso->binary);
}

void dso__load(struct dso *dso, const struct dso_context *context)
{
	if (__atomic_load_n(&dso->loaded, __ATOMIC_ACQUIRE))
		return;

	LOCK_DSO(dso);

	if (!dso->loaded)
		load(dso, dso__context(dso, context));
	__atomic_store_n(&dso->loaded, true, __ATOMIC_RELEASE);
}

size_t dso_context__limit_threads(const struct dso_context *context, size_t wanted)
{
	const struct cache *cache = context->paths.cache;

	return (cache && cache->fetcher) || log__is_verbose() ? 1 : wanted;
}
