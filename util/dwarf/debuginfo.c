// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/debuginfo.h"

#include "base/text.h"
#include "dwarf/dwp.h"
#include "dwarf/sections.h"
#include "dwarf/units.h"
#include "elf/fingerprint.h"

bool debuginfo__shared_file(const struct elf_file *file, const char **path, struct build_id *id)
{
	struct cursor link = elf_file__section(file, ".gnu_debugaltlink");

	*path = cursor__string(&link);
	*id = build_id__of(link.next, link.left);
	return *path;
}

static struct error *begin(struct elf_file *file, Dwarf **dwarf, bool *changed)
{
	TRY(sections__prepare(file, changed));
	*dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return *dwarf ? NULL :
			error__new("cannot read the debug information of %s: %s", file->path,
				   dwarf_errmsg(-1));
}

struct error *debuginfo__open(struct elf_file *file, struct elf_file *shared,
			      const struct elf_file *binary, struct debuginfo **result)
{
	struct debuginfo *info = xcalloc(1, sizeof(*info));
	bool changed = false;
	struct error *err = begin(file, &info->dwarf, &changed);

	if (!err && shared)
		err = begin(shared, &info->shared, &changed);
	if (!err && units__need_shared_file(info->shared ?: info->dwarf))
		err = error__new(
			"%s shares its debug information in a way that kperf cannot follow",
			(shared ?: file)->path);
	if (err) {
		debuginfo__close(info);
		return err;
	}
	if (shared)
		dwarf_setalt(info->dwarf, info->shared);
	info->file = file;
	info->binary = binary ?: file;
	info->arch = arch__of_machine(file->header.e_machine);
	info->is_unpatched = !changed;
	info->is_from_bolt = elf_file__section(file, ".note.bolt_info").left;
	*result = info;
	return NULL;
}

static void try_package(struct debuginfo *info, const char *beside)
{
	AUTO_FREE char *path = beside && !info->package ? xasprintf("%s.dwp", beside) : NULL;

	if (path)
		info->package = dwp__open(path);
}

void debuginfo__find_package(struct debuginfo *info, const char *root, const char *program)
{
	AUTO_FREE char *path = xasprintf("%s%s", root ?: "", program);
	AUTO_FREE char *installed = xasprintf("%s/usr/lib/debug%s", root ?: "", program);
	AUTO_FREE char *real = realpath(path, NULL);
	const char *debug = info->file->path;
	AUTO_FREE char *stem = ends_with(debug, ".debug") ?
				       xstrndup(debug, strlen(debug) - strlen(".debug")) :
				       NULL;

	/* A program with split units has .debug_addr. */
	if (!sections__get(info->dwarf, "addr").left)
		return;
	try_package(info, path);
	try_package(info, real);
	try_package(info, debug);
	try_package(info, stem);
	try_package(info, installed);
}

void debuginfo__close(struct debuginfo *info)
{
	if (!info)
		return;
	hashmap__for_each(entry, &info->units) {
		struct unit *unit = entry->pointer;

		vec__free(&unit->ranges);
		hashmap__free(&unit->parents);
	}
	vec__free(&info->unit_ranges);
	hashmap__free(&info->calls);
	hashmap__free(&info->parts);
	hashmap__free(&info->file_names);
	hashmap__free(&info->units);
	if (info->eh_frame)
		dwarf_cfi_end(info->eh_frame);
	vec__for_each(copy, &info->skeleton_copies) {
		dwarf_end(copy->dwarf);
		elf_end(copy->elf);
	}
	vec__free(&info->skeleton_copies);
	hashmap__free(&info->packed_units);
	dwp__close(info->package);
	dwarf_end(info->dwarf);
	dwarf_end(info->shared);
	arena__free(&info->arena);
	free(info);
}

u64 debuginfo__fingerprint(struct debuginfo *info)
{
	/* A unit from a package need not have the offsets that it had in its .dwo file. */
	if (!info->fingerprint)
		info->fingerprint =
			hash__u64(elf_file__fingerprint(info->file)) + !!info->package +
			(info->binary == info->file ? 0 : elf_file__fingerprint(info->binary));
	return info->fingerprint;
}

void debuginfo__set_index(struct debuginfo *info, const struct name_index *index)
{
	info->index = index;
}

const char *debuginfo__missing_file(const struct debuginfo *info)
{
	return info ? info->missing : NULL;
}
