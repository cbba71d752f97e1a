// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/split-units.h"

#include <unistd.h>

#include "dwarf/die.h"
#include "dwarf/dwp.h"
#include "dwarf/sections.h"
#include "dwarf/skeleton.h"
#include "elf/writer.h"
#include "io/file.h"
#include "io/root.h"

/* libdw opens a .dwo file itself, and would wait for ever on a FIFO. */
static bool is_plain_file(const char *path)
{
	struct stat st;

	return path && stat(path, &st) == 0 && S_ISREG(st.st_mode) &&
	       !file__is_kernel_interface(path);
}

static void add_package(struct debuginfo *info, const char *root, const char *path)
{
	AUTO_FREE char *outer = root__resolve(root, path);

	if (is_plain_file(outer))
		vec__push(&info->split.packages, { .path = arena__strdup(&info->arena, outer) });
}

/* With -gsplit-dwarf=single, the unit stays in the object file. */
static bool is_of_one_unit(const char *path)
{
	return ends_with(path, ".dwo") || ends_with(path, ".o");
}

void split_units__set_paths(struct debuginfo *info, const struct split_paths *paths)
{
	struct split_paths *own = &info->split.paths;
	struct arena *arena = &info->arena;
	const char *debug = info->file->path, *root = paths->root;
	AUTO_LOCATED struct located_file program = {};

	own->root = root ? arena__strdup(arena, root) : NULL;
	own->program = arena__strdup(arena, root__locate(root, paths->program, true, &program) ?
						    paths->program :
						    program.inner);
	own->named = paths->named;
	own->stays_in_root = paths->stays_in_root;
	add_package(info, root, arena__printf(arena, "%s.dwp", paths->program));
	if (!streq(own->program, paths->program))
		add_package(info, root, arena__printf(arena, "%s.dwp", own->program));
	add_package(info, NULL, arena__printf(arena, "%s.dwp", debug));
	if (ends_with(debug, ".debug"))
		add_package(info, NULL,
			    arena__printf(arena, "%.*s.dwp",
					  (int)(strlen(debug) - strlen(".debug")), debug));
	add_package(info, root, arena__printf(arena, "/usr/lib/debug%s.dwp", paths->program));
	for (size_t i = 0; paths->named && i < paths->named->len; i++)
		if (!is_of_one_unit(paths->named->items[i]))
			add_package(info, NULL, paths->named->items[i]);
	vec__for_each(dir, &paths->copies) {
		AUTO_VEC string_vec names = {};

		vec__push(&own->copies, arena__strdup(arena, *dir));
		error__free(file__list_directory(*dir, arena, &names));
		vec__for_each(name, &names)
			if (ends_with(*name, ".dwp"))
				add_package(info, NULL, arena__printf(arena, "%s/%s", *dir, *name));
	}
}

const char *split_units__dwo_name(Dwarf_Die *skeleton)
{
	return die__string(skeleton, DW_AT_dwo_name) ?: die__string(skeleton, DW_AT_GNU_dwo_name);
}

struct lookup {
	struct debuginfo *info;
	Dwarf_Die *skeleton;
	u64 id;
	u8 offset_size;
	Dwarf_Die found;
};

static void add_file(struct debuginfo *info, u64 id, const char *ending, const char *path)
{
	vec__push(&info->split.files, { arena__printf(&info->arena, "%016" PRIx64 "%s", id, ending),
					arena__strdup(&info->arena, path) });
}

static void join_memfd(struct lookup *lookup, int dwo)
{
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", dwo);

	if (dwo < 0)
		return;
	lookup->found = skeleton__join(lookup->info, lookup->skeleton, path);
	close(dwo);
}

static void try_package(struct lookup *lookup, struct package *package)
{
	if (lookup->found.addr)
		return;
	if (!package->is_opened)
		package->dwp = dwp__open(package->path);
	package->is_opened = true;
	if (package->dwp)
		join_memfd(lookup,
			   dwp__extract(package->dwp, lookup->id, lookup->offset_size == 8));
	if (lookup->found.addr && !package->is_used)
		add_file(lookup->info, dwp__id(package->dwp), ".dwp", package->path);
	package->is_used |= !!lookup->found.addr;
}

/*
 * Returns -1 unless libdw needs them in a file of their own. It misreads an object file, which
 * -gsplit-dwarf=single puts them in, and an old one cannot unpack zstd.
 */
static int extract_dwo_sections(const char *path)
{
	AUTO_VEC VEC(struct new_section) sections = {};
	AUTO_ELF struct elf_file *file = NULL;
	bool is_packed = false;

	if (failed(elf_file__open(path, &file)) || failed(sections__unpack(file, &is_packed)) ||
	    (!is_packed && !elf_file__has_dwarf(file)))
		return -1;
	for (size_t i = 1; i < file->section_addresses.len; i++) {
		const char *name = elf_file__section_name(file, i);

		if (ends_with(name, ".dwo"))
			vec__push(&sections, { name, .bytes = sections__read(file, name) });
	}
	return sections.len ? elf_writer__to_memfd(&file->header, sections.items, sections.len) :
			      -1;
}

static void try_dwo(struct lookup *lookup, const char *root, const char *path)
{
	AUTO_FREE char *outer = lookup->found.addr ? NULL : root__resolve(root, path);
	AUTO_FREE char *absolute = is_plain_file(outer) ? realpath(outer, NULL) : NULL;

	if (!absolute)
		return;

	int extracted = extract_dwo_sections(absolute);

	if (extracted >= 0)
		join_memfd(lookup, extracted);
	else
		lookup->found = skeleton__join(lookup->info, lookup->skeleton, absolute);
	if (lookup->found.addr)
		add_file(lookup->info, lookup->id, ".dwo", absolute);
}

/* A relative DW_AT_comp_dir is taken from the directory of @file. */
static void try_near(struct lookup *lookup, const char *root, const char *file, const char *name)
{
	AUTO_ARENA struct arena arena = {};
	const char *beside = path__directory(&arena, file);
	const char *dir = die__string(lookup->skeleton, DW_AT_comp_dir) ?: "";

	if (*name == '/') {
		try_dwo(lookup, root, name);
	} else {
		try_dwo(lookup, root, arena__printf(&arena, "%s/%s", beside, name));
		try_dwo(lookup, root,
			arena__printf(&arena, "%s/%s/%s", *dir == '/' ? "" : beside, dir, name));
	}
}

static void try_dwo_files(struct lookup *lookup, const char *name)
{
	const struct split_paths *paths = &lookup->info->split.paths;
	AUTO_FREE char *debug = realpath(lookup->info->file->path, NULL);

	if (paths->program)
		try_near(lookup, paths->root, paths->program, name);
	/* The build tree of a staged program is outside the root. */
	if (!paths->stays_in_root)
		try_near(lookup, NULL, debug ?: lookup->info->file->path, name);
	for (size_t i = 0; paths->named && i < paths->named->len && !lookup->found.addr; i++)
		if (streq(path__base(paths->named->items[i]), path__base(name)))
			try_dwo(lookup, NULL, paths->named->items[i]);
	vec__for_each(dir, &paths->copies) {
		AUTO_FREE char *path = xasprintf("%s/%016" PRIx64 ".dwo", *dir, lookup->id);

		try_dwo(lookup, NULL, path);
	}
}

Dwarf_Die split_units__find(struct debuginfo *info, Dwarf_Die *skeleton)
{
	Dwarf_Die *known = hashmap__get_pointer(&info->split.found, (uintptr_t)skeleton->cu);
	struct lookup lookup = { info, .skeleton = skeleton };

	if (known)
		return *known;
	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &lookup.id, NULL, &lookup.offset_size);
	vec__for_each(package, &info->split.packages)
		try_package(&lookup, package);
	if (!lookup.found.addr && split_units__dwo_name(skeleton))
		try_dwo_files(&lookup, split_units__dwo_name(skeleton));
	hashmap__set_pointer(&info->split.found, (uintptr_t)skeleton->cu,
			     arena__copy(&info->arena, &lookup.found, sizeof(lookup.found)));
	return lookup.found;
}

void split_units__free(struct split_units *split)
{
	vec__for_each(copy, &split->skeleton_copies) {
		dwarf_end(copy->dwarf);
		elf_end(copy->elf);
	}
	vec__for_each(package, &split->packages)
		dwp__close(package->dwp);
	vec__free(&split->paths.copies);
	vec__free(&split->packages);
	vec__free(&split->skeleton_copies);
	hashmap__free(&split->found);
	vec__free(&split->files);
}
