// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/debuginfo.h"

#include "base/text.h"
#include "dwarf/sections.h"
#include "dwarf/split-units.h"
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

/* A split unit has its addresses in the file of its skeleton. */
bool debuginfo__may_be_split(const struct elf_file *file)
{
	return elf_file__section(file, ".debug_addr").left ||
	       elf_file__section(file, ".zdebug_addr").left;
}

void debuginfo__set_split_paths(struct debuginfo *info, const struct split_paths *paths)
{
	split_units__set_paths(info, paths);
}

const split_file_vec *debuginfo__split_files(struct debuginfo *info)
{
	Dwarf_Die die;

	for (Dwarf_CU *cu = NULL; units__next(info->dwarf, &cu, NULL, &die);)
		units__contents(info, &die);
	return &info->split.files;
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
	hashmap__free(&info->folded_starts);
	hashmap__free(&info->folded_units);
	hashmap__free(&info->file_names);
	hashmap__free(&info->units);
	if (info->eh_frame)
		dwarf_cfi_end(info->eh_frame);
	split_units__free(&info->split);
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
			hash__u64(elf_file__fingerprint(info->file)) + !!info->split.packages.len +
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
