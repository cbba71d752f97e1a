/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Synthesizes the MMAP records of the kernel and its modules, including those that are loaded
 * later.
 */
#pragma once

#include "base/intern.h"
#include "data/records.h"
#include "probe/definition/module-files.h"
#include "sys/kernel.h"

struct module_load {
	struct loaded_module module;
	struct build_id id;
	u64 init_address, init_size; /* of its __init code; 0 if there is none */
	u64 time;
};

typedef VEC(struct module_load) module_load_vec;

/* It starts zeroed except for its first group of members. */
struct kernel_maps {
	module_file_vec named; /* by the user, with their paths in ->arena */
	bool is_live;	       /* there will be no table of build-ids */
	u64_vec code_starts;   /* of BPF programs and trampolines; the next scan uses them up */

	struct intern_table loaded;	/* the modules at the last scan, by address and name */
	struct intern_table file_names; /* of the installed modules */
	string_vec file_paths;		/* by the id of the name */
	u64 sysfs_links;		/* st_nlink of /sys/module at the last scan */
	struct arena arena;
};

/* With a cached kallsyms, /proc/kallsyms is not read as far as _etext. @cache may be NULL. */
void kernel_maps__synthesize_kernel(const struct record_maker *maker, const struct cache *cache);
/* Covers the modules that have been loaded since the last call. The first call has time 0. */
void kernel_maps__synthesize_modules(struct kernel_maps *maps, const struct record_maker *maker,
				     const struct cache *cache);
void kernel_maps__synthesize_load(struct kernel_maps *maps, const struct record_maker *maker,
				  const struct module_load *load);
/* The path of the module's installed file, or else "[NAME]". It is in ->arena. */
const char *kernel_maps__module_path(struct kernel_maps *maps, const struct loaded_module *module);
/* A cheap test, needed because the uevent comes only after a module's init function returns. */
bool kernel_maps__may_be_loading(const struct kernel_maps *maps);
void kernel_maps__free(struct kernel_maps *maps);
