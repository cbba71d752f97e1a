// SPDX-License-Identifier: GPL-2.0-or-later
/* The sort keys of a report by branch. A branch's location is its target. */
#include "columns/cells.h"

#define BRANCH_KEY(name, value)                                                           \
	static u32 name(struct sample_values *values, const struct column *column UNUSED, \
			const struct hit *hit UNUSED)                                     \
	{                                                                                 \
		return value;                                                             \
	}

BRANCH_KEY(branch_source, values->branch_source)
BRANCH_KEY(branch_prediction, values->branch.mispredicted ? 'Y' :
			      values->branch.predicted	  ? 'N' :
							    0)
BRANCH_KEY(branch_abort, values->branch.aborted ? 'A' : '.')
BRANCH_KEY(branch_transaction, values->branch.in_transaction ? 'T' : '.')
BRANCH_KEY(branch_cycles, values->branch.cycles)

static u32 letter_cell(struct cells *cells, u32 letter)
{
	return cells__text(cells, letter ? (char[]){ (char)letter, 0 } : "N/A");
}

static u32 cycles_cell(struct cells *cells, u32 cycles)
{
	buf__printf(cells__start(cells, cycles, 0), cycles ? "%u" : "-", cycles);
	return cells__finish(cells);
}

static u32 address_cell(struct cells *cells, u32 id)
{
	const struct location *location = locations__resolve(&cells->session->locations, id);

	if (!location->name)
		return cells__symbol(cells, id);
	buf__printf(cells__start(cells, location->address, location->dso->index),
		    "[%c] %s+%#" PRIx64, location->dso->level, location->name, location->offset);
	return cells__finish(cells);
}

#define OF_SOURCE(cell)                                                                  \
	.of_sample = branch_source, .of_value = (cell), .value_kind = VALUE_OF_LOCATION, \
	.needs_branches = true
#define OF_TARGET(cell) .of_location = (cell), .needs_branches = true
#define OF_FLAGS(key, cell) .of_sample = (key), .of_value = (cell), .needs_branches = true

const struct column_type branch_column_types[] = {
	{ "dso_from", NULL, "Source Shared Object", OF_SOURCE(cells__dso) },
	{ "dso_to", NULL, "Target Shared Object", OF_TARGET(cells__dso) },
	{ "symbol_from", NULL, "Source Symbol", OF_SOURCE(cells__symbol), .reads_symbols = true },
	{ "symbol_to", NULL, "Target Symbol", OF_TARGET(cells__symbol), .reads_symbols = true },
	{ "mispredict", NULL, "Branch Mispredicted", OF_FLAGS(branch_prediction, letter_cell) },
	{ "abort", NULL, "Transaction abort", OF_FLAGS(branch_abort, letter_cell) },
	{ "in_tx", NULL, "Branch in transaction", OF_FLAGS(branch_transaction, letter_cell) },
	{ "cycles", NULL, "Basic Block Cycles", OF_FLAGS(branch_cycles, cycles_cell) },
	{ "srcline_from", NULL, "From Source:Line", OF_SOURCE(cells__line), .reads_lines = true },
	{ "srcline_to", NULL, "To Source:Line", OF_TARGET(cells__line), .reads_lines = true },
	{ "addr_from", NULL, "Source Address", OF_SOURCE(address_cell), .reads_symbols = true },
	{ "addr_to", NULL, "Target Address", OF_TARGET(address_cell), .reads_symbols = true,
	  .by_address = true },
	{},
};
