// SPDX-License-Identifier: GPL-2.0-or-later
#include "synthesize/kernel-maps.h"

#include <sys/mman.h>

#include "base/text.h"
#include "cache/links.h"
#include "elf/kallsyms.h"
#include "elf/module.h"
#include "io/log.h"

#define MIN_INIT_SIZE 4096

static u64 text_size(const char *kallsyms, const char *ref_symbol)
{
	u64 start = kallsyms ? kallsyms__peek(kallsyms, ref_symbol) : 0;
	u64 end = start ? kallsyms__peek(kallsyms, "_etext") : 0;

	return end > start ? end - start : 0;
}

/* /proc/kallsyms comes last, since the kernel takes 50 ms to print it as far as _etext. */
static u64 kernel_size(const char *cached, const char *ref_symbol)
{
	return text_size(cached, ref_symbol) ?:
		       kernel__code_size()   ?:
					       text_size(KALLSYMS_PATH, ref_symbol);
}

void kernel_maps__synthesize_kernel(const struct record_maker *maker, const struct cache *cache)
{
	struct build_id id = kernel__build_id();
	AUTO_FREE char *cached = cache ? cache__find(cache, &id, CACHE_KALLSYMS) : NULL;
	const char *ref_symbol;
	u64 start = kallsyms__peek_ref_symbol(KALLSYMS_PATH, &ref_symbol);
	AUTO_FREE char *name = xasprintf(KERNEL_NAME "%s", ref_symbol);
	u64 size = start ? kernel_size(cached, ref_symbol) ?: ~start : 0;

	if (!start)
		log__warn(
			"the kernel hides its addresses from you (kernel.kptr_restrict is %ld), so samples "
			"in it will have no symbols",
			kernel__setting("kptr_restrict", 0));
	mmap_record__encode(maker, &(struct mmap_record){ .pid = -1,
							  .start = start,
							  .size = size,
							  .offset = start,
							  .path = name,
							  .in_kernel = true,
							  .executable = true });
}

static void list_installed(struct kernel_maps *maps)
{
	AUTO_VEC string_vec paths = {};
	u32 id;

	kernel__installed_modules(NULL, &maps->arena, &paths);
	vec__for_each(path, &paths) {
		AUTO_FREE char *name = module__name_from_path(*path);

		if (intern__insert(&maps->file_names, name, strlen(name), &id))
			vec__push(&maps->file_paths, *path);
	}
}

/* Readers take a module's name from its path, so a renamed file will not do. */
static const char *named_path(const struct kernel_maps *maps, const struct module_load *load)
{
	vec__for_each(file, &maps->named) {
		AUTO_FREE char *name = module__name_from_path(file->path);

		if (build_id__matches(&file->id, &load->id) && module__is_path(file->path) &&
		    streq(name, load->module.name))
			return file->path;
	}
	return NULL;
}

/* The kernel does not say which file a module came from, so one that is not installed has none. */
const char *kernel_maps__module_path(struct kernel_maps *maps, const struct loaded_module *module)
{
	u32 id;

	if (!maps->file_paths.len)
		list_installed(maps);
	if (intern__find(&maps->file_names, module->name, strlen(module->name), &id) &&
	    !(module->out_of_tree && strstr(maps->file_paths.items[id], "/kernel/")))
		return maps->file_paths.items[id];
	return arena__printf(&maps->arena, "[%s]", module->name);
}

void kernel_maps__synthesize_load(struct kernel_maps *maps, const struct record_maker *maker,
				  const struct module_load *load)
{
	AUTO_FREE char *init_name = xasprintf("[%s" MODULE_INIT_SUFFIX, load->module.name);
	struct mmap_record mmap = { .pid = -1,
				    .start = load->module.address,
				    .size = load->module.size,
				    .protection = PROT_READ | PROT_EXEC,
				    .path = named_path(maps, load) ?:
						    kernel_maps__module_path(maps, &load->module),
				    .in_kernel = true,
				    .executable = true };

	/* A module that is loaded during the run may be gone or rebuilt before it is cached. */
	if (maker->time || maps->is_live)
		mmap.build_id = load->id;
	mmap_record__encode(maker, &mmap);
	if (load->init_address && load->init_size)
		mmap_record__encode(maker, &(struct mmap_record){ .pid = -1,
								  .start = load->init_address,
								  .size = load->init_size,
								  .offset = load->module.address,
								  .path = init_name,
								  .in_kernel = true,
								  .executable = true });
}

/* sysfs keeps the address of freed __init code, but only the module's file has its size. */
static void find_init_code(struct kernel_maps *maps, const struct cache *cache,
			   struct module_load *load)
{
	AUTO_SEARCH struct search search = { &(struct search_paths){ .cache = cache },
					     BINARY_MODULE,
					     named_path(maps, load) ?:
						     kernel_maps__module_path(maps, &load->module),
					     .id = load->id };

	load->init_address = kernel__module_section(load->module.name, ".init.text");

	AUTO_ELF struct elf_file *file =
		load->init_address && load->id.size ? search__find(&search, NEED_CODE) : NULL;

	load->init_size = file ? elf_file__section(file, ".init.text").left : MIN_INIT_SIZE;
}

/* Freed __init code makes room for the next module, and the order of the loads is not known. */
static bool is_init_reused(const module_load_vec *fresh, const loaded_module_vec *all,
			   const struct module_load *load)
{
	u64 start = load->init_address, end = start + load->init_size;

	vec__for_each(module, all)
		if (module->address >= start && module->address < end)
			return true;
	vec__for_each(other, fresh)
		if (other != load && other->init_address < end &&
		    start < other->init_address + other->init_size)
			return true;
	return false;
}

static u64 count_sysfs_links(void)
{
	struct stat st;

	return stat("/sys/module", &st) ? 0 : st.st_nlink;
}

bool kernel_maps__may_be_loading(const struct kernel_maps *maps)
{
	return count_sysfs_links() != maps->sysfs_links;
}

/* Appends those of @modules that were absent at the last scan. */
static void find_new_modules(struct kernel_maps *maps, const loaded_module_vec *modules,
			     module_load_vec *fresh)
{
	AUTO_INTERN struct intern_table before = maps->loaded;

	maps->loaded = (struct intern_table){};
	vec__for_each(module, modules) {
		struct module_load load = { *module, .id = kernel__module_build_id(module->name) };
		AUTO_FREE char *key = xasprintf("%" PRIx64 " %s %s", module->address, module->name,
						build_id__hex(&load.id));
		u32 unused;

		intern__add_string(&maps->loaded, key);
		/* The size counts the module's data, which since 6.4 lies apart from its code. */
		if (module != vec__last(modules))
			load.module.size = min(module->size, module[1].address - module->address);
		vec__for_each(start, &maps->code_starts)
			if (*start > module->address)
				load.module.size = min(load.module.size, *start - module->address);
		if (module->address && !intern__find(&before, key, strlen(key), &unused))
			vec__push(fresh, load);
	}
	vec__free(&maps->code_starts);
}

void kernel_maps__synthesize_modules(struct kernel_maps *maps, const struct record_maker *maker,
				     const struct cache *cache)
{
	AUTO_VEC loaded_module_vec modules = {};
	AUTO_VEC module_load_vec fresh = {};
	AUTO_ARENA struct arena arena = {};

	maps->sysfs_links = count_sysfs_links();
	kernel__read_modules(MODULES_PATH, &arena, &modules);
	find_new_modules(maps, &modules, &fresh);
	vec__for_each(load, &fresh)
		if (maker->time)
			find_init_code(maps, cache, load);
	vec__for_each(load, &fresh) {
		struct module_load known = *load;

		if (load->init_address && is_init_reused(&fresh, &modules, load))
			known.init_size = 0;
		kernel_maps__synthesize_load(maps, maker, &known);
	}
}

void kernel_maps__free(struct kernel_maps *maps)
{
	vec__free(&maps->named);
	intern__free(&maps->loaded);
	intern__free(&maps->file_names);
	vec__free(&maps->file_paths);
	arena__free(&maps->arena);
}
