// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/line-header.h"

#include "dwarf/die.h"
#include "dwarf/leb128.h"
#include "dwarf/sections.h"

struct reader {
	struct cursor at, strings, line_strings;
	bool is_64_bit;
};

struct field {
	const char *text;
	u64 number;
};

static u64 read_offset(struct reader *reader)
{
	return reader->is_64_bit ? cursor__u64(&reader->at) : cursor__u32(&reader->at);
}

static struct field read_field(struct reader *reader, u64 form)
{
	struct cursor *at = &reader->at;

	switch (form) {
	case DW_FORM_string:
		return (struct field){ .text = cursor__string(at) };
	case DW_FORM_strp:
		return (struct field){ .text = cursor__string_at(reader->strings,
								 read_offset(reader)) };
	case DW_FORM_line_strp:
		return (struct field){ .text = cursor__string_at(reader->line_strings,
								 read_offset(reader)) };
	case DW_FORM_udata:
	case DW_FORM_sdata:
		return (struct field){ .number = cursor__uleb(at) };
	case DW_FORM_data1:
		return (struct field){ .number = cursor__u8(at) };
	case DW_FORM_data2:
		return (struct field){ .number = cursor__u16(at) };
	case DW_FORM_data4:
		return (struct field){ .number = cursor__u32(at) };
	case DW_FORM_data8:
		return (struct field){ .number = cursor__u64(at) };
	case DW_FORM_data16:
		cursor__bytes(at, 16);
		break;
	case DW_FORM_block:
		cursor__bytes(at, cursor__uleb(at));
		break;
	default:
		cursor__bytes(at, UINT64_MAX);
	}
	return (struct field){};
}

static const char *dir_at(const struct line_header *header, u64 number)
{
	return number < header->dirs.len ? header->dirs.items[number] : NULL;
}

/* DWARF 5 lists directories and then files this way. */
static void read_entries(struct line_header *header, struct reader *reader, bool are_files)
{
	u8 field_count = cursor__u8(&reader->at);
	struct cursor layout = reader->at;

	for (int i = 0; i < 2 * field_count; i++)
		cursor__uleb(&reader->at);

	u64 count = cursor__uleb(&reader->at);

	for (count = min(count, reader->at.left); count && !reader->at.overrun; count--) {
		struct cursor fields = layout;
		struct line_file file = {};

		for (int i = 0; i < field_count; i++) {
			u64 content = cursor__uleb(&fields);
			struct field field = read_field(reader, cursor__uleb(&fields));

			if (content == DW_LNCT_path)
				file.name = field.text;
			else if (content == DW_LNCT_directory_index)
				file.dir = dir_at(header, field.number);
		}
		if (are_files)
			vec__push(&header->files, file);
		else
			vec__push(&header->dirs, file.name);
	}
}

/* Before DWARF 5, both lists are numbered from 1, and directory 0 is the unit's own. */
static void read_old_entries(struct line_header *header, struct cursor *at, Dwarf_Die *unit)
{
	vec__push(&header->dirs, die__string(unit, DW_AT_comp_dir));
	for (const char *dir; (dir = cursor__string(at)) && *dir;)
		vec__push(&header->dirs, dir);
	vec__push(&header->files, (struct line_file){});
	for (const char *name; (name = cursor__string(at)) && *name;) {
		vec__push(&header->files,
			  (struct line_file){ dir_at(header, cursor__uleb(at)), name });
		cursor__uleb(at); /* its time */
		cursor__uleb(at); /* its size */
	}
}

/* Leaves @reader at the lists of directories and files. */
static void read_numbers(struct line_header *header, struct reader *reader)
{
	struct cursor *at = &reader->at;
	u64 length = cursor__u32(at);

	reader->is_64_bit = length == UINT32_MAX;
	*at = cursor__take(at, reader->is_64_bit ? cursor__u64(at) : length);
	header->version = cursor__u16(at);
	if (header->version >= 5)
		cursor__u16(at); /* the sizes of an address and of a segment */
	length = read_offset(reader);
	header->program = *at;
	*at = cursor__take(&header->program, length);
	header->instruction_size = cursor__u8(at);
	if (header->version >= 4)
		cursor__u8(at); /* operations in an instruction, for VLIW machines */
	header->starts_as_statement = cursor__u8(at);
	header->line_base = (cursor__u8(at) ^ 0x80) - 0x80;
	header->line_range = cursor__u8(at);
	header->first_special_opcode = cursor__u8(at);
	header->operand_counts = cursor__take(at, header->first_special_opcode - 1ULL);
}

bool line_header__read(struct line_header *header, Dwarf_Die *unit)
{
	Dwarf_Attribute table;
	u64 offset;

	/* The table of a unit in a .dwo is in the main file. */
	if (dwarf_formudata(dwarf_attr_integrate(unit, DW_AT_stmt_list, &table), &offset))
		return false;

	Dwarf *dwarf = dwarf_cu_getdwarf(table.cu);
	struct reader reader = { sections__get(dwarf, "line"), sections__get(dwarf, "str"),
				 .line_strings = sections__get(dwarf, "line_str") };

	cursor__bytes(&reader.at, offset);
	read_numbers(header, &reader);
	if (reader.at.overrun || header->version < 2 || header->version > 5 || !header->line_range)
		return false;
	if (header->version < 5) {
		read_old_entries(header, &reader.at, unit);
	} else {
		read_entries(header, &reader, false);
		read_entries(header, &reader, true);
	}
	return true;
}

void line_header__free(struct line_header *header)
{
	vec__free(&header->dirs);
	vec__free(&header->files);
}
