// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/line-table.h"

size_t line_table__first_at(struct line_table table, u64 address)
{
	size_t low = 0, high = table.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table.rows[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct line_row *line_table__find(struct line_table table, u64 address)
{
	size_t after = line_table__first_at(table, address + 1);

	return after && !table.rows[after - 1].ends_sequence ? &table.rows[after - 1] : NULL;
}
