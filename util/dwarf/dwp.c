// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/dwp.h"

#include "base/buf.h"
#include "dwarf/sections.h"
#include "elf/writer.h"

#define COLUMN_KINDS 9
#define STRING_OFFSETS 6

/* Which section a column of the index is for: in GNU's version 2, and in DWARF 5. */
static const char *const column_names[COLUMN_KINDS][2] = {
	[1] = { ".debug_info.dwo", ".debug_info.dwo" },
	[3] = { ".debug_abbrev.dwo", ".debug_abbrev.dwo" },
	[4] = { ".debug_line.dwo", ".debug_line.dwo" },
	[5] = { ".debug_loc.dwo", ".debug_loclists.dwo" },
	[STRING_OFFSETS] = { ".debug_str_offsets.dwo", ".debug_str_offsets.dwo" },
	[8] = { NULL, ".debug_rnglists.dwo" },
};

struct dwp {
	struct elf_file *file;
	bool is_standard; /* as DWARF 5 has it */
	u32 column_count;
	struct hashmap rows;		     /* from a unit's id to its row, counted from 1 */
	struct cursor kinds, offsets, sizes; /* by column, and the last two by row before that */
};

static bool read_index(struct dwp *package)
{
	struct cursor at = sections__read(package->file, ".debug_cu_index");
	u32 version = cursor__u32(&at);

	package->is_standard = version == 5;
	package->column_count = cursor__u32(&at);

	u64 unit_count = cursor__u32(&at), slot_count = cursor__u32(&at);
	struct cursor ids = cursor__take_array(&at, slot_count, 8);
	struct cursor rows = cursor__take_array(&at, slot_count, 4);

	package->kinds = cursor__take_array(&at, package->column_count, 4);
	package->offsets = cursor__take_array(&at, unit_count, package->kinds.left);
	package->sizes = cursor__take_array(&at, unit_count, package->kinds.left);
	if (at.overrun || (version != 2 && version != 5) || package->column_count > COLUMN_KINDS)
		return false;
	while (ids.left) {
		u64 id = cursor__u64(&ids), row = cursor__u32(&rows);

		if (row && row <= unit_count)
			hashmap__set(&package->rows, id, row);
	}
	return true;
}

struct dwp *dwp__open(const char *path)
{
	struct dwp *package = xcalloc(1, sizeof(*package));

	if (failed(elf_file__open(path, &package->file)) || package->file->bytes.swap ||
	    failed(sections__unpack(package->file, &(bool){ false })) || !read_index(package)) {
		dwp__close(package);
		return NULL;
	}
	elf_file__release_fd(package->file);
	return package;
}

void dwp__close(struct dwp *package)
{
	if (!package)
		return;
	hashmap__free(&package->rows);
	elf_file__close(package->file);
	free(package);
}

u64 dwp__id(const struct dwp *package)
{
	struct cursor index = sections__read(package->file, ".debug_cu_index");

	return hash__bytes(index.next, index.left);
}

static u32 cell(struct cursor cells, u64 index)
{
	cursor__take_array(&cells, index, 4);
	return cursor__u32(&cells);
}

/* All units share one table of strings, which is too large to copy for each. */
static void copy_strings(const struct dwp *package, struct cursor stored, bool is_64_bit,
			 struct buf *offsets, struct buf *strings)
{
	struct cursor all = sections__read(package->file, ".debug_str.dwo");
	struct cursor header = cursor__take(&stored, !package->is_standard ? 0 :
						     is_64_bit		   ? 16 :
									     8);
	AUTO_HASHMAP struct hashmap copies = {};

	buf__add(offsets, header.next, header.left);
	buf__putc(strings, '\0');
	while (stored.left) {
		u64 offset = is_64_bit ? cursor__u64(&stored) : cursor__u32(&stored);
		u64 copy = hashmap__get(&copies, offset);
		const char *text = copy ? NULL : cursor__string_at(all, offset);

		/* Offsets into the middle of long strings must not multiply them. */
		if (text && strings->len <= 2 * all.left) {
			hashmap__set(&copies, offset, copy = strings->len);
			buf__add(strings, text, strlen(text) + 1);
		}
		if (is_64_bit)
			buf__u64(offsets, copy);
		else
			buf__u32(offsets, copy);
	}
}

int dwp__extract(const struct dwp *package, u64 id, bool is_64_bit)
{
	u64 row = hashmap__get(&package->rows, id);
	AUTO_BUF struct buf offsets = {}, strings = {};
	struct new_section sections[COLUMN_KINDS + 1];
	size_t count = 0;

	if (!row)
		return -1;
	for (u32 column = 0; column < package->column_count; column++) {
		u64 kind = cell(package->kinds, column),
		    index = (row - 1) * package->column_count + column;
		const char *name =
			kind < COLUMN_KINDS ? column_names[kind][package->is_standard] : NULL;

		if (!name || (kind == STRING_OFFSETS && strings.len))
			continue;

		struct cursor bytes =
			cursor__slice(sections__read(package->file, name),
				      cell(package->offsets, index), cell(package->sizes, index));

		if (kind == STRING_OFFSETS) {
			copy_strings(package, bytes, is_64_bit, &offsets, &strings);
			bytes = cursor__of(offsets.data, offsets.len);
		}
		sections[count++] = (struct new_section){ name, .bytes = bytes };
	}
	sections[count++] = (struct new_section){ ".debug_str.dwo",
						  .bytes = cursor__of(strings.data, strings.len) };
	return elf_writer__to_memfd(&package->file->header, sections, count);
}
