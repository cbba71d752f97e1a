// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/kernel-maps.h"

#include "base/log.h"
#include "base/text.h"
#include "elf/kallsyms.h"
#include "elf/module.h"
#include "sys/kernel.h"

static u64 text_size(const char *kallsyms, const char *anchor)
{
	u64 start = kallsyms ? kallsyms__peek(kallsyms, anchor) : 0;
	u64 end = start ? kallsyms__peek(kallsyms, "_etext") : 0;

	return end > start ? end - start : 0;
}

/* /proc/kallsyms comes last, since the kernel takes 50 ms to print it as far as _etext. */
static u64 kernel_size(const char *cached, const char *anchor)
{
	return text_size(cached, anchor) ?: kernel__code_size() ?: text_size(KALLSYMS_PATH, anchor);
}

void kernel_maps__describe_kernel(const struct record_maker *maker, const struct cache *cache)
{
	struct build_id id = kernel__build_id();
	AUTO_FREE char *cached = cache ? cache__find(cache, &id, CACHE_KALLSYMS) : NULL;
	const char *anchor;
	u64 start = kallsyms__peek_anchor(KALLSYMS_PATH, &anchor);
	AUTO_FREE char *name = xasprintf(KERNEL_NAME "%s", anchor);
	u64 size = start ? kernel_size(cached, anchor) ?: ~start : 0;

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

	kernel__installed_modules(&maps->arena, &paths);
	vec__for_each(path, &paths) {
		AUTO_FREE char *name = module__name_from_path(*path);

		if (intern__insert(&maps->file_names, name, strlen(name), &id))
			vec__push(&maps->file_paths, *path);
	}
}

/* The kernel does not say which file a module came from, so one that is not installed has none. */
static const char *long_path(struct kernel_maps *maps, const struct loaded_module *module)
{
	u32 id;

	if (!maps->file_paths.len)
		list_installed(maps);
	if (intern__find(&maps->file_names, module->name, strlen(module->name), &id) &&
	    !(module->out_of_tree && strstr(maps->file_paths.items[id], "/kernel/")))
		return maps->file_paths.items[id];
	return arena__printf(&maps->arena, "[%s]", module->name);
}

void kernel_maps__describe_modules(struct kernel_maps *maps, const struct record_maker *maker)
{
	AUTO_INTERN struct intern_table before = maps->loaded;
	AUTO_VEC loaded_module_vec modules = {};
	AUTO_ARENA struct arena arena = {};

	maps->loaded = (struct intern_table){};
	kernel__read_modules(MODULES_PATH, &arena, &modules);
	vec__for_each(module, &modules) {
		struct build_id id = kernel__module_build_id(module->name);
		const char *key = arena__printf(&arena, "%" PRIx64 " %s %s", module->address,
						module->name, build_id__hex(&id));
		u64 size = module->size;
		u32 unused;

		intern__add_string(&maps->loaded, key);
		if (!module->address || intern__find(&before, key, strlen(key), &unused))
			continue;
		/* The size counts the module's data, which since 6.4 lies apart from its code. */
		if (module != vec__last(&modules))
			size = min(size, module[1].address - module->address);
		mmap_record__encode(maker, &(struct mmap_record){ .pid = -1,
								  .start = module->address,
								  .size = size,
								  .path = long_path(maps, module),
								  .in_kernel = true,
								  .executable = true });
	}
}

void kernel_maps__free(struct kernel_maps *maps)
{
	intern__free(&maps->loaded);
	intern__free(&maps->file_names);
	vec__free(&maps->file_paths);
	arena__free(&maps->arena);
}
