/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The order of a table's rows. A table may have 100,000, nearly all with the same few counts. */
#pragma once

#include "profile/table.h"

bool table__reaches(const struct table *table, const struct row *row, struct row_threshold least);
/* Appends the rows of the group that @event leads which reach @least, unsorted. */
void table__list_rows(const struct table *table, u32 event, struct row_threshold least,
		      row_vec *rows);
/* Sorts rows of one group by the columns. */
void table__sort(const struct table *table, row_vec *rows);
