// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/target/target.h"

#include <errno.h>
#include <unistd.h>

#include "base/suggest.h"
#include "data/format.h"
#include "elf/module.h"
#include "elf/plt.h"
#include "io/file.h"
#include "io/log.h"
#include "probe/target/running-file.h"
#include "sys/kernel.h"
#include "sys/namespace.h"

static struct search search_for(const struct probe_target *target)
{
	return (struct search){ &target->paths, target->kind,	 target->path ?: KERNEL_NAME,
				target->id,	target->release, .binary = target->binary };
}

static void read_elf_symbols(struct probe_target *target)
{
	AUTO_SEARCH struct search search = search_for(target);

	search__read_symbols(&search, &target->symbols, &target->symbol_file);
	/* Only .dynsym is sure to have the symbol versions. */
	if (target->kind == BINARY_USER)
		symtab__read(target->binary, SHT_DYNSYM, &target->symbols);
}

static struct error *open_file(struct probe_target *target, const char *path, int namespace_pid,
			       const int_vec *pids)
{
	AUTO_LOCATED struct located_file names = {};

	TRY(namespace__locate(namespace_pid, path, pids, &names));
	target->title = target->path = arena__strdup(&target->arena, names.inner);
	target->access_path = arena__strdup(&target->arena, names.outer);
	TRY(pids ? running_file__find(pids, target->path, &target->arena, &target->access_path) :
		   NULL);
	TRY(elf_file__open(namespace_pid || !streq(target->access_path, names.outer) ?
				   target->access_path :
				   path,
			   &target->binary));
	if (target->paths.root && !namespace_pid)
		target->title = target->path =
			root__inner_path(target->paths.root, target->path) ?: target->path;
	if (namespace_pid)
		target->paths.root = arena__printf(&target->arena, "/proc/%d/root", namespace_pid);
	target->id = target->binary->build_id;
	return NULL;
}

/*
 * A link such as /proc/PID/exe opens its file even if the path that it shows is gone or replaced.
 */
static bool has_only_link(const char *path)
{
	AUTO_FREE char *real = realpath(path, NULL);

	return file__exists(path) && (!real || !file__is_same(path, real));
}

static struct error *open_link(struct probe_target *target, const char *link, int owner)
{
	struct arena *arena = &target->arena;
	AUTO_FREE char *dir = *link == '/' ? NULL : getcwd(NULL, 0);

	TRY(elf_file__open(link, &target->binary));
	target->access_path = arena__printf(arena, "%s%s%s", dir ?: "", dir ? "/" : "", link);
	target->title = target->path = running_file__name(link, arena) ?: target->access_path;
	target->id = target->binary->build_id;

	const char *root = arena__printf(arena, "/proc/%d/root", owner);

	if (owner > 0 && !file__is_same(root, "/"))
		target->paths.root = root;
	return NULL;
}

static struct error *open_program_file(struct probe_target *target, const struct probe_scope *scope)
{
	const char *name = scope->executable;
	char *inside;
	int owner =
		starts_with(name, "/proc/") ? (int)strtol(name + strlen("/proc/"), &inside, 10) : 0;

	if (scope->namespace_pid)
		return open_file(target, name, scope->namespace_pid, scope->pids);
	/* /proc/PID/root is a link that only the kernel can follow into another namespace. */
	if (owner > 0 && starts_with(inside, "/root/"))
		return open_file(target, inside + strlen("/root"), owner,
				 scope->pids ?: &(int_vec){ .items = &owner, .len = 1 });
	if (has_only_link(name))
		return open_link(target, name, owner);

	AUTO_FREE char *found = file__exists(name) ? NULL : file__find_program(name);

	/* A link under /proc names one file, whichever others the processes have. */
	return open_file(target, found ?: name, 0, owner > 0 ? NULL : scope->pids);
}

static struct error *open_program(struct probe_target *target, const struct probe_scope *scope)
{
	const char *name = scope->executable;

	target->kind = BINARY_USER;
	TRY(open_program_file(target, scope));
	if (target->binary->header.e_type != ET_EXEC && target->binary->header.e_type != ET_DYN)
		return error__new("%s is not a program or a shared library%s", name,
				  module__is_path(name) ? "; use -m for a module" : "");
	if (!elf_file__has_code(target->binary))
		return error__new("%s holds only debug information; name the program itself", name);
	read_elf_symbols(target);
	return NULL;
}

const struct kallsyms *probe_target__kallsyms(struct probe_target *target)
{
	if (!target->kallsyms.text.data)
		error__free(kallsyms__read(&target->kallsyms, KALLSYMS_PATH));
	return &target->kallsyms;
}

static struct error *read_live_symbols(struct probe_target *target)
{
	TRY(kallsyms__read(&target->kallsyms, KALLSYMS_PATH));
	target->is_live = true;
	vec__for_each(symbol, &target->kallsyms.symbols) {
		if (target->module ? symbol->qualifier && streq(symbol->qualifier, target->module) :
				     !symbol->qualifier)
			vec__push(&target->symbols, *symbol)->qualifier = NULL;
	}
	return NULL;
}

static struct error *open_module_file(struct probe_target *target, const char *path)
{
	TRY(open_file(target, path, 0, NULL));
	TRY(module__read_name(target->binary, &target->module));
	if (target->module[strcspn(target->module, " \t\r\n\v\f#:/+")])
		return error__new("the module in %s has a name that tracefs cannot take", path);
	read_elf_symbols(target);
	return NULL;
}

static struct error *open_module(struct probe_target *target, const char *given)
{
	AUTO_VEC string_vec installed = {};
	AUTO_FREE char *name = module__name_from_path(given);
	AUTO_FREE char *state = file__read_text("/sys/module/%s/initstate", name);
	struct suggestions near = { .typed = name };

	target->kind = BINARY_MODULE;
	if (strchr(given, '/') || module__is_path(given))
		return open_module_file(target, given);
	kernel__installed_modules(target->paths.root, &target->arena, &installed);
	vec__for_each(path, &installed) {
		AUTO_FREE char *other = module__name_from_path(*path);

		if (streq(other, name) && !target->path)
			target->path = *path;
		else if (!state)
			suggestions__consider(&near, other);
	}
	if (!state && !target->path)
		return suggestions__offer(&near, "",
					  error__new("no module '%s' is loaded or installed, and "
						     "it is not the path of a .ko file",
						     given));
	error__free(suggestions__offer(&near, "", NULL));

	AUTO_FREE char *outer = state ? NULL : root__resolve(target->paths.root, target->path);

	if (!state)
		return open_module_file(target, outer ?: target->path);
	target->module = arena__strdup(&target->arena, name);
	target->id = kernel__module_build_id(name);

	AUTO_SEARCH struct search search = search_for(target);

	if (target->id.size)
		target->binary =
			search__find(&search, NEED_CODE) ?: search__find(&search, NEED_DWARF);
	if (target->binary)
		read_elf_symbols(target);
	return target->symbols.len ? NULL : read_live_symbols(target);
}

static struct error *open_kernel(struct probe_target *target, const char *vmlinux)
{
	target->kind = BINARY_KERNEL;
	if (vmlinux) {
		TRY(open_file(target, vmlinux, 0, NULL));
		if (!elf_file__has_symtab(target->binary))
			return error__new(
				"%s has no symbols; use the vmlinux of the kernel's debug package",
				vmlinux);
	} else {
		target->title = "the running kernel";
		target->id = kernel__build_id();

		AUTO_SEARCH struct search search = search_for(target);

		target->binary = target->id.size ? search__find(&search, NEED_DWARF) : NULL;
	}
	if (target->binary)
		symtab__read(target->binary, SHT_SYMTAB, &target->symbols);
	return target->symbols.len ? NULL : read_live_symbols(target);
}

static bool is_function(const struct raw_symbol *symbol)
{
	return symbol->is_code && symbol->type != STT_NOTYPE;
}

/* An arm64 vmlinux has _text, but the running kernel may not know that name. */
static const struct raw_symbol *find_base_symbol(const struct probe_target *target)
{
	const struct raw_symbol *text = kallsyms__find(&target->symbols, "_text");

	if (text && !(target->arch && target->arch->machine == EM_AARCH64))
		return text;
	return kallsyms__find(&target->symbols, "_stext") ?: text;
}

struct error *probe_target__open(struct probe_target *target, const struct probe_scope *scope,
				 const struct cache *cache)
{
	target->paths = (struct search_paths){ cache, .root = scope->root };
	target->release = kernel__release(&target->arena);
	target->keeps_mangled =
		scope->executable ? scope->keeps_mangled : scope->keeps_kernel_mangled;
	if (scope->executable) {
		TRY(open_program(target, scope));
	} else if (scope->module) {
		TRY(open_module(target, scope->module));
		target->title = arena__printf(&target->arena, "module %s", target->module);
	} else {
		TRY(open_kernel(target, scope->vmlinux));
	}
	target->arch = target->binary ? arch__of_machine(target->binary->header.e_machine) :
					arch__native();
	if (target->kind != BINARY_KERNEL) {
		symtab__sort(&target->symbols);
		return NULL;
	}
	vec__reserve(&target->function_starts, target->symbols.len);
	vec__for_each(symbol, &target->symbols)
		vec__push(&target->function_starts, is_function(symbol) ? symbol->address : 0);
	target->base_symbol = find_base_symbol(target);
	return target->base_symbol ?
		       NULL :
		       error__new("%s is not a kernel: it has no symbol _text", target->title);
}

const struct name_index *probe_target__index(struct probe_target *target)
{
	if (target->debug.info || target->debug_error)
		return target->debug.info ? &target->debug.index : NULL;

	AUTO_SEARCH struct search search = search_for(target);
	AUTO_ERROR struct error *err = debug__open(&target->debug, &search, target->binary);

	if (!err) {
		debug__load_index(&target->debug, &search);
		return &target->debug.index;
	}
	if (err->code != ENOENT)
		log__warn("%s", err->message);
	target->debug_error =
		error__new("needs debug information, and %s has none%s%s", target->title,
			   err->code == ENOENT ? ". " : " that can be used: ", err->message);
	return NULL;
}

struct error *probe_target__need_debug(struct probe_target *target)
{
	return probe_target__index(target) ?
		       NULL :
		       error__coded(ENODATA, "%s", target->debug_error->message);
}

/* A module's split BTF continues the type ids of the one kernel that it was built for. */
static bool built_for_running_kernel(const struct probe_target *target)
{
	struct cursor modinfo = elf_file__section(target->binary, ".modinfo");

	for (const char *entry; (entry = cursor__string(&modinfo));)
		if (skip_prefix(entry, "vermagic=", &entry))
			return skip_prefix(entry, target->release, &entry) && *entry == ' ';
	return false;
}

const struct kernel_types *probe_target__btf(struct probe_target *target)
{
	if (target->has_types)
		return &target->types;
	target->has_types = true;
	if (target->kind == BINARY_KERNEL) {
		kernel_types__load(&target->types, target->binary);
	} else if (target->kind == BINARY_USER) {
		kernel_types__load(&target->types, NULL);
	} else if (target->kind == BINARY_MODULE &&
		   (!target->binary || built_for_running_kernel(target))) {
		struct build_id running = kernel__module_build_id(target->module);

		kernel_types__load_module(&target->types, target->module,
					  target->is_live ||
						  build_id__matches(&running, &target->id),
					  target->binary);
	}
	return &target->types;
}

struct error *probe_target__check_running(const struct probe_target *target)
{
	if (target->kind == BINARY_USER || !target->id.size)
		return NULL;

	struct build_id running =
		target->module ? kernel__module_build_id(target->module) : kernel__build_id();

	if (!running.size || build_id__matches(&running, &target->id))
		return NULL;
	return error__new(
		"%s is another build than the %s (build-id %s, not %s), so its addresses would be wrong",
		target->path, target->module ? "module that is loaded" : "running kernel",
		build_id__hex(&target->id), build_id__hex(&running));
}

u64 probe_target__size_of(const struct probe_target *target, const struct raw_symbol *symbol)
{
	u64 size = symbol->size;

	vec__for_each(other, &target->symbols)
		if (!symbol->size && other->address > symbol->address &&
		    (!size || other->address - symbol->address < size))
			size = other->address - symbol->address;
	return size;
}

/* Of aliases, the one with the fewest leading underscores wins. @best may be NULL. */
static const struct raw_symbol *nearer(const struct raw_symbol *best,
				       const struct raw_symbol *other)
{
	return !best || other->address > best->address ||
			       strspn(other->name, "_") < strspn(best->name, "_") ?
		       other :
		       best;
}

static const struct raw_symbol *search_unsorted(const struct probe_target *target, u64 address)
{
	const struct raw_symbol *best = NULL;
	u64 distance = address - !!address;

	for (size_t i = 0; i < target->function_starts.len; i++) {
		if (address - target->function_starts.items[i] <= distance) {
			best = nearer(best, &target->symbols.items[i]);
			distance = address - best->address;
		}
	}
	return best;
}

static const struct raw_symbol *search_sorted(const struct probe_target *target, u64 address)
{
	const struct raw_symbol *symbols = target->symbols.items, *best = NULL;
	size_t low = partition_point(i, target->symbols.len, symbols[i].address <= address);

	for (; low && (!best || best->address == symbols[low - 1].address); low--)
		if (is_function(&symbols[low - 1]))
			best = nearer(best, &symbols[low - 1]);
	return best;
}

const struct raw_symbol *probe_target__function_at(const struct probe_target *target, u64 address)
{
	const struct raw_symbol *best =
		(target->kind == BINARY_KERNEL ? search_unsorted : search_sorted)(target, address);

	return best && (!best->size || address - best->address < best->size) ? best : NULL;
}

const raw_symbol_vec *probe_target__stubs(struct probe_target *target)
{
	AUTO_VEC raw_symbol_vec found = {};

	if (target->has_stubs || target->kind != BINARY_USER)
		return &target->stubs;
	target->has_stubs = true;
	vec__for_each(symbol, &target->symbols)
		if (symbol->type == STT_GNU_IFUNC)
			vec__push(&found, *symbol);
	plt__read_symbols(target->binary, &target->arena, &found);
	vec__for_each(symbol, &found)
		if (symbol->type != STT_GNU_IFUNC)
			vec__push(&target->stubs, *symbol);
	return &target->stubs;
}

size_t probe_target__count_named(const struct probe_target *target, const char *name)
{
	size_t count = 0;

	/* Both bytes at once: a branch on the first alone is often mispredicted in a kernel. */
	vec__for_each(symbol, &target->symbols)
		if ((symbol->name[0] == name[0]) & (symbol->name[1] == name[!!*name]))
			count += streq(symbol->name, name);
	return count;
}

void probe_target__close(struct probe_target *target)
{
	kernel_types__free(&target->types);
	debug__close(&target->debug);
	error__free(target->debug_error);
	vec__free(&target->function_starts);
	vec__free(&target->stubs);
	vec__free(&target->symbols);
	kallsyms__free(&target->kallsyms);
	elf_file__close(target->binary);
	elf_file__close(target->symbol_file);
	arena__free(&target->arena);
}
