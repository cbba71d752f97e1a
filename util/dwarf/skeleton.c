// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/skeleton.h"

#include "base/buf.h"
#include "dwarf/sections.h"
#include "elf/writer.h"

/* What a split unit reads from the file of its skeleton. */
static const char *const borrowed[] = { ".debug_addr", ".debug_ranges", ".debug_rnglists",
					".debug_line", ".debug_str",	".debug_line_str" };

struct skeleton {
	Dwarf_Half version;
	u8 address_size, offset_size;
	u64 id;
	bool is_big_endian;
	struct buf abbreviation, unit;
};

static void add_number(const struct skeleton *skeleton, struct buf *out, u64 value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		buf__putc(out, (char)(value >> 8 * (skeleton->is_big_endian ? size - 1 - i : i)));
}

static void declare(struct skeleton *skeleton, unsigned int attribute, u8 form)
{
	if (attribute >= 0x80) {
		buf__putc(&skeleton->abbreviation, (char)(attribute | 0x80));
		attribute >>= 7;
	}
	buf__putc(&skeleton->abbreviation, (char)attribute);
	buf__putc(&skeleton->abbreviation, (char)form);
}

static void add_string(struct skeleton *skeleton, unsigned int attribute, const char *text)
{
	if (!text)
		return;
	declare(skeleton, attribute, DW_FORM_string);
	buf__add(&skeleton->unit, text, strlen(text) + 1);
}

static void copy_attributes(struct skeleton *skeleton, Dwarf_Die *original)
{
	static const u16 offsets[] = { DW_AT_stmt_list, DW_AT_addr_base, DW_AT_GNU_addr_base,
				       DW_AT_rnglists_base, DW_AT_GNU_ranges_base };
	Dwarf_Attribute found;
	u64 value;

	add_string(skeleton, DW_AT_comp_dir,
		   dwarf_formstring(dwarf_attr(original, DW_AT_comp_dir, &found)));
	if (!dwarf_formaddr(dwarf_attr(original, DW_AT_low_pc, &found), &value)) {
		declare(skeleton, DW_AT_low_pc, DW_FORM_addr);
		add_number(skeleton, &skeleton->unit, value, skeleton->address_size);
	}
	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		if (dwarf_formudata(dwarf_attr(original, offsets[i], &found), &value))
			continue;
		declare(skeleton, offsets[i], DW_FORM_sec_offset);
		add_number(skeleton, &skeleton->unit, value, skeleton->offset_size);
	}
}

/* The unit's length is left for later. */
static void start_unit(struct skeleton *skeleton)
{
	bool is_standard = skeleton->version >= 5;
	struct buf *unit = &skeleton->unit;

	if (skeleton->offset_size == 8)
		buf__u32(unit, UINT32_MAX);
	add_number(skeleton, unit, 0, skeleton->offset_size);
	add_number(skeleton, unit, skeleton->version, 2);
	if (is_standard)
		buf__add(unit, (u8[]){ DW_UT_skeleton, skeleton->address_size }, 2);
	add_number(skeleton, unit, 0, skeleton->offset_size);
	add_number(skeleton, unit, is_standard ? skeleton->id : skeleton->address_size,
		   is_standard ? 8 : 1);
	buf__putc(unit, 1);
	buf__add(&skeleton->abbreviation,
		 (u8[]){ 1, is_standard ? DW_TAG_skeleton_unit : DW_TAG_compile_unit,
			 DW_CHILDREN_no },
		 3);
	if (!is_standard) {
		declare(skeleton, DW_AT_GNU_dwo_id, DW_FORM_data8);
		add_number(skeleton, unit, skeleton->id, 8);
	}
}

static void write_unit(struct skeleton *skeleton, Dwarf_Die *original, const char *dwo)
{
	size_t length_at = skeleton->offset_size == 8 ? 4 : 0;
	AUTO_BUF struct buf length = {};

	start_unit(skeleton);
	add_string(skeleton, skeleton->version >= 5 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name, dwo);
	copy_attributes(skeleton, original);
	buf__fill(&skeleton->abbreviation, 0, 3);
	add_number(skeleton, &length, skeleton->unit.len - length_at - skeleton->offset_size,
		   skeleton->offset_size);
	memcpy(skeleton->unit.data + length_at, length.data, length.len);
}

static struct cursor original_section(const struct debuginfo *info, const char *name)
{
	return sections__get(info->dwarf, name + strlen(".debug_"));
}

/* The borrowed sections are written with one byte each, and then pointed at the original's. */
static Elf *make_file(const struct debuginfo *info, const struct skeleton *skeleton)
{
	struct new_section sections[2 + ARRAY_SIZE(borrowed)] = {
		{ ".debug_info", .bytes = cursor__of(skeleton->unit.data, skeleton->unit.len) },
		{ ".debug_abbrev",
		  .bytes = cursor__of(skeleton->abbreviation.data, skeleton->abbreviation.len) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(borrowed); i++)
		sections[2 + i] = (struct new_section){ borrowed[i], .bytes = cursor__of("", 1) };

	AUTO_CLOSE int fd =
		elf_writer__to_memfd(&info->file->header, sections, ARRAY_SIZE(sections));
	Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;

	for (size_t i = 0; elf && i < ARRAY_SIZE(borrowed); i++)
		sections__replace(elf_getscn(elf, 3 + i), original_section(info, borrowed[i]));
	elf_cntl(elf, ELF_C_FDREAD);
	return elf;
}

Dwarf_Die skeleton__join(struct debuginfo *info, Dwarf_Die *original, const char *dwo)
{
	struct skeleton skeleton = { .is_big_endian =
					     info->file->header.e_ident[EI_DATA] == ELFDATA2MSB };
	Dwarf_Die split = {};
	Dwarf_CU *cu;

	if (dwarf_cu_info(original->cu, &skeleton.version, NULL, NULL, NULL, &skeleton.id,
			  &skeleton.address_size, &skeleton.offset_size) ||
	    skeleton.address_size > sizeof(u64))
		return split;
	write_unit(&skeleton, original, dwo);

	struct skeleton_copy *copy =
		vec__push(&info->split.skeleton_copies, { .elf = make_file(info, &skeleton) });

	copy->dwarf = copy->elf ? dwarf_begin_elf(copy->elf, DWARF_C_READ, NULL) : NULL;
	if (copy->dwarf)
		dwarf_get_units(copy->dwarf, NULL, &cu, NULL, NULL, NULL, &split);
	buf__free(&skeleton.abbreviation);
	buf__free(&skeleton.unit);
	return split;
}
