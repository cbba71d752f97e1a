// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/line-table.h"

size_t line_table__first_at(struct line_table table, u64 address)
{
	return partition_point(i, table.count, table.rows[i].address < address);
}

const struct line_row *line_table__find(struct line_table table, u64 address)
{
	size_t after = line_table__first_at(table, address + 1);

	return after && !table.rows[after - 1].ends_sequence ? &table.rows[after - 1] : NULL;
}
