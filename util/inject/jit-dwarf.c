// SPDX-License-Identifier: GPL-2.0-or-later
#include "inject/jit-dwarf.h"

#include <dwarf.h>

#include "base/intern.h"

#define DWARF_VERSION 4
#define ARANGES_VERSION 2

#define ADD_BYTES(out, ...) \
	buf__add(out, (const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ }))

static void add_u16(struct buf *out, u16 value)
{
	buf__add(out, &value, sizeof(value));
}

static void add_address(struct buf *out, u64 value, u8 size)
{
	if (size == sizeof(u64))
		buf__u64(out, value);
	else
		buf__u32(out, value);
}

/* An opcode with a signed LEB128, which for a positive value is a valid unsigned one too. */
static void add_operation(struct buf *out, u8 opcode, s64 value)
{
	buf__putc(out, (char)opcode);
	for (; value < -64 || value > 63; value >>= 7)
		buf__putc(out, (char)(value | 0x80));
	buf__putc(out, (char)(value & 0x7f));
}

/* Fills in the 32 bits at @at with the size of what follows them. */
static void set_length(struct buf *out, size_t at)
{
	u32 length = out->len - at - sizeof(length);

	memcpy(out->data + at, &length, sizeof(length));
}

static void add_line_header(struct buf *out, const jit_line_vec *lines, u32_vec *file_numbers)
{
	AUTO_INTERN struct intern_table files = {};
	u32 id;

	buf__u32(out, 0);
	add_u16(out, DWARF_VERSION);

	size_t header_length = out->len;

	buf__u32(out, 0);
	/* Instructions of 1 byte and 1 operation, is_stmt, and special opcodes that go unused. */
	ADD_BYTES(out, 1, 1, 1, 0, 1, DW_LNS_set_isa + 1);
	ADD_BYTES(out, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1); /* operands of the standard opcodes */
	ADD_BYTES(out, 0);				    /* no directories */
	vec__for_each(line, lines) {
		if (intern__insert(&files, line->file, strlen(line->file), &id)) {
			buf__puts(out, line->file);
			ADD_BYTES(out, 0, 0, 0, 0); /* no directory, time or size */
		}
		vec__push(file_numbers, id + 1);
	}
	ADD_BYTES(out, 0);
	set_length(out, header_length);
}

static void add_line_table(struct buf *out, const jit_line_vec *lines, u64 address, u64 size,
			   u8 address_size)
{
	AUTO_VEC u32_vec file_numbers = {};
	struct jit_line last = { .number = 1 };

	add_line_header(out, lines, &file_numbers);
	ADD_BYTES(out, 0, 1 + address_size, DW_LNE_set_address);
	add_address(out, address, address_size);
	vec__for_each(line, lines) {
		add_operation(out, DW_LNS_set_file, file_numbers.items[line - lines->items]);
		add_operation(out, DW_LNS_advance_pc, (s64)(line->offset - last.offset));
		add_operation(out, DW_LNS_advance_line, (s64)line->number - last.number);
		ADD_BYTES(out, DW_LNS_copy);
		last = *line;
	}
	add_operation(out, DW_LNS_advance_pc, (s64)(size - last.offset));
	ADD_BYTES(out, 0, 1, DW_LNE_end_sequence);
	set_length(out, 0);
}

static void add_unit(struct jit_dwarf *dwarf, const char *name, u64 address, u64 size,
		     u8 address_size)
{
	ADD_BYTES(&dwarf->abbrev, 1, DW_TAG_compile_unit, DW_CHILDREN_no, DW_AT_name,
		  DW_FORM_string, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_data4,
		  DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0, 0);
	buf__u32(&dwarf->info, 0);
	add_u16(&dwarf->info, DWARF_VERSION);
	buf__u32(&dwarf->info, 0);
	ADD_BYTES(&dwarf->info, address_size, 1);
	buf__add(&dwarf->info, name, strlen(name) + 1);
	add_address(&dwarf->info, address, address_size);
	buf__u32(&dwarf->info, size);
	buf__u32(&dwarf->info, 0);
	set_length(&dwarf->info, 0);
}

static void add_ranges(struct buf *out, u64 address, u64 size, u8 address_size)
{
	buf__u32(out, 0);
	add_u16(out, ARANGES_VERSION);
	buf__u32(out, 0);
	ADD_BYTES(out, address_size, 0, 0, 0, 0, 0); /* no segments, and padding to 16 bytes */
	add_address(out, address, address_size);
	add_address(out, size, address_size);
	buf__fill(out, 0, 2UL * address_size);
	set_length(out, 0);
}

void jit_dwarf__build(struct jit_dwarf *dwarf, const jit_line_vec *lines, u64 address, u64 size,
		      u8 address_size)
{
	add_unit(dwarf, lines->items[0].file, address, size, address_size);
	add_ranges(&dwarf->aranges, address, size, address_size);
	add_line_table(&dwarf->line, lines, address, size, address_size);
}

void jit_dwarf__free(struct jit_dwarf *dwarf)
{
	buf__free(&dwarf->abbrev);
	buf__free(&dwarf->info);
	buf__free(&dwarf->aranges);
	buf__free(&dwarf->line);
}
