// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/line-program.h"

#include "dwarf/file-names.h"
#include "dwarf/leb128.h"
#include "dwarf/line-header.h"
#include "dwarf/units.h"

struct sequence {
	u64 start, end;
	size_t first, count; /* of its rows */
};

/* The state of a line program that is being run. */
struct program {
	struct debuginfo *info;
	const struct file_names *files;
	struct line_header header;
	struct line_row row;
	bool has_address, is_dropped; /* of the current sequence */
	size_t first;		      /* its first row */
	VEC(struct line_row) rows;
	VEC(struct sequence) sequences;
};

static void start_sequence(struct program *program)
{
	program->row = (struct line_row){ .file = file_names__at(program->files, 1),
					  .line = 1,
					  .is_statement = program->header.starts_as_statement };
	program->has_address = program->is_dropped = false;
	program->first = program->rows.len;
}

static void add_row(struct program *program)
{
	/* An address that goes back, as in a damaged table, would spoil the order. */
	if (program->rows.len > program->first &&
	    program->row.address < vec__last(&program->rows)->address)
		program->is_dropped = true;
	if (!program->is_dropped)
		vec__push(&program->rows, program->row);
	program->row.ends_prologue = program->row.begins_epilogue = false;
}

static void end_sequence(struct program *program)
{
	u64 end = program->row.address;

	while (program->rows.len > program->first && vec__last(&program->rows)->address >= end)
		program->rows.len--;
	if (program->is_dropped || !program->has_address)
		program->rows.len = program->first;
	if (program->rows.len > program->first) {
		program->row.ends_sequence = true;
		add_row(program);
		vec__push(&program->sequences,
			  (struct sequence){ program->rows.items[program->first].address, end,
					     program->first, program->rows.len - program->first });
	}
	start_sequence(program);
}

/* A linker marks dropped code by its first address alone; the later ones may look right. */
static void set_address(struct program *program, struct cursor *operand)
{
	program->row.address = operand->left == 4 ? cursor__u32(operand) : cursor__u64(operand);
	if (!program->has_address)
		program->is_dropped = !debuginfo__is_code(program->info, program->row.address);
	program->has_address = true;
}

static void run_extended_opcode(struct program *program, struct cursor *at)
{
	struct cursor operands = cursor__take(at, cursor__uleb(at));

	switch (cursor__u8(&operands)) {
	case DW_LNE_end_sequence:
		end_sequence(program);
		break;
	case DW_LNE_set_address:
		set_address(program, &operands);
		break;
	}
}

static void skip_operands(const struct line_header *header, u8 opcode, struct cursor *at)
{
	struct cursor count = cursor__slice(header->operand_counts, opcode - 1, 1);

	for (u8 left = cursor__u8(&count); left; left--)
		cursor__uleb(at);
}

static void run_standard_opcode(struct program *program, u8 opcode, struct cursor *at)
{
	const struct line_header *header = &program->header;
	struct line_row *row = &program->row;

	switch (opcode) {
	case DW_LNS_copy:
		add_row(program);
		break;
	case DW_LNS_advance_pc:
		row->address += cursor__uleb(at) * header->instruction_size;
		break;
	case DW_LNS_advance_line:
		row->line += cursor__sleb(at);
		break;
	case DW_LNS_set_file:
		row->file = file_names__at(program->files, cursor__uleb(at));
		break;
	case DW_LNS_set_column:
		row->column = cursor__uleb(at);
		break;
	case DW_LNS_negate_stmt:
		row->is_statement = !row->is_statement;
		break;
	case DW_LNS_const_add_pc:
		row->address += (u64)((255 - header->first_special_opcode) / header->line_range) *
				header->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += cursor__u16(at);
		break;
	case DW_LNS_set_prologue_end:
		row->ends_prologue = true;
		break;
	case DW_LNS_set_epilogue_begin:
		row->begins_epilogue = true;
		break;
	default:
		skip_operands(header, opcode, at);
	}
}

static void run(struct program *program)
{
	const struct line_header *header = &program->header;

	start_sequence(program);
	for (struct cursor at = header->program; at.left;) {
		u8 opcode = cursor__u8(&at);

		if (opcode >= header->first_special_opcode) {
			u8 step = opcode - header->first_special_opcode;

			program->row.address +=
				(u64)(step / header->line_range) * header->instruction_size;
			program->row.line += header->line_base + step % header->line_range;
			add_row(program);
		} else if (opcode) {
			run_standard_opcode(program, opcode, &at);
		} else {
			run_extended_opcode(program, &at);
		}
	}
}

static int compare_sequences(const void *a, const void *b)
{
	const struct sequence *left = a, *right = b;

	return compare(left->start, right->start) ?: compare(left->first, right->first);
}

/* Functions merged by identical code folding have overlapping sequences; the first is kept. */
static struct line_table join_sequences(struct program *program)
{
	struct line_row *rows =
		arena__alloc(&program->info->arena, program->rows.len * sizeof(*rows) + 1);
	size_t count = 0;

	vec__sort(&program->sequences, compare_sequences);
	vec__for_each(sequence, &program->sequences) {
		if (count && sequence->start < rows[count - 1].address)
			continue;
		memcpy(rows + count, program->rows.items + sequence->first,
		       sequence->count * sizeof(*rows));
		count += sequence->count;
	}
	return (struct line_table){ rows, count };
}

/*
 * Zig gives the epilogue, which every path reaches, the line of the last statement in the text. Its
 * own back end starts an instance of a generic function at a line that lies after the function.
 */
static void correct_zig_rows(struct program *program, bool is_own_back_end)
{
	vec__for_each(row, &program->rows)
		row->is_statement &= !row->begins_epilogue;
	vec__for_each(sequence, &program->sequences) {
		struct line_row *first = &program->rows.items[sequence->first];

		if (is_own_back_end && first[0].file == first[1].file)
			first[0].line = min(first[0].line, first[1].line);
	}
}

static void free_program(struct program *program)
{
	line_header__free(&program->header);
	vec__free(&program->rows);
	vec__free(&program->sequences);
}

void line_program__list_sequences(struct debuginfo *info, Dwarf_Die *unit, u64_vec *starts)
{
	struct program program = { .info = info, .files = file_names__of(info, unit->cu) };

	if (line_header__read(&program.header, unit))
		run(&program);
	vec__for_each(sequence, &program.sequences)
		vec__push(starts, sequence->start);
	free_program(&program);
}

struct line_table unit__lines(struct debuginfo *info, struct unit *unit)
{
	if (!unit)
		return (struct line_table){};
	if (unit->lines.rows)
		return unit->lines;

	struct program program = { .info = info, .files = file_names__of(info, unit->die.cu) };

	if (line_header__read(&program.header, &unit->die))
		run(&program);
	if (unit__is_from_zig(unit))
		correct_zig_rows(&program, dwarf_srclang(&unit->contents) == LANGUAGE_ZIG);
	unit->lines = join_sequences(&program);
	free_program(&program);
	return unit->lines;
}
