// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/scope/pieces.h"

#include <errno.h>

#define MAX_STRUCTS 256 /* in one value */

enum layout {
	AS_IN_MEMORY,
	WITHOUT_PADDING,
	WITHOUT_EMPTY_PIECES, /* and without padding */
	LAYOUT_UNKNOWN,
};

/* How many of the bytes before @offset belong to a member, and are not padding. */
static u64 bytes_in_use(const struct type *type, u64 offset, int *budget)
{
	AUTO_VEC member_vec members = {};
	u64 count = 0;

	if (type->kind != TYPE_STRUCT || --*budget < 0)
		return min(offset, type->size);
	type->reader->members(type, &members);
	vec__for_each(member, &members)
		if (member->bit_offset / 8 < offset)
			count += bytes_in_use(&member->type, offset - member->bit_offset / 8,
					      budget);
	return count;
}

static bool is_empty_piece(const Dwarf_Op *ops, size_t index)
{
	return !index || ops[index - 1].atom == DW_OP_piece;
}

/* Go gives no piece to a struct's padding, or without optimisation repeats that piece. */
static enum layout go_layout(const struct type *type, const Dwarf_Op *ops, size_t count)
{
	u64 total = 0, filled = 0;

	for (size_t i = 0; i < count; i++) {
		total += ops[i].atom == DW_OP_piece ? ops[i].number : 0;
		filled += ops[i].atom == DW_OP_piece && !is_empty_piece(ops, i) ? ops[i].number : 0;
	}

	u64 packed = total ? bytes_in_use(type, type->size, &(int){ MAX_STRUCTS }) : type->size;

	if (filled == packed)
		return WITHOUT_EMPTY_PIECES;
	if (total == packed)
		return WITHOUT_PADDING;
	return !total || total == type->size || (total < packed && packed == type->size) ?
		       AS_IN_MEMORY :
		       LAYOUT_UNKNOWN;
}

struct error *pieces__select(const struct scope *scope, const struct type *type, Dwarf_Op **ops,
			     size_t *count, u64 *offset, u64 size)
{
	Dwarf_Op *all = *ops;
	enum layout layout = scope__go_package(scope) ? go_layout(type, all, *count) : AS_IN_MEMORY;
	size_t first = 0;

	if (layout == LAYOUT_UNKNOWN)
		return error__coded(ENOTSUP, "is in pieces that do not add up to its type here");
	if (layout != AS_IN_MEMORY)
		*offset = bytes_in_use(type, *offset, &(int){ MAX_STRUCTS });
	for (size_t i = 0; i < *count; i++) {
		if (all[i].atom == DW_OP_bit_piece)
			return error__coded(ENOTSUP,
					    "is optimised away here: it is kept in scattered bits");
		if (all[i].atom != DW_OP_piece)
			continue;

		u64 length = layout == WITHOUT_EMPTY_PIECES && i == first ? 0 : all[i].number;

		if (*offset < length) {
			*ops = all + first;
			*count = i - first;
			return *offset + size <= length ?
				       NULL :
				       error__coded(
					       ENOTSUP,
					       "is spread over several places here; name its members");
		}
		*offset -= length;
		first = i + 1;
	}
	*count = first ? 0 : *count;
	return NULL;
}
