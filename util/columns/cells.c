// SPDX-License-Identifier: GPL-2.0-or-later
#include "columns/cells.h"

#include "resolve/source.h"
#include "series/series.h"

struct buf *cells__start(struct cells *cells, u64 number, u64 identity)
{
	cells->scratch.len = 0;
	buf__u64(&cells->scratch, number);
	buf__u64(&cells->scratch, identity);
	return &cells->scratch;
}

u32 cells__finish(struct cells *cells)
{
	return intern__add(&cells->table, cells->scratch.data, cells->scratch.len);
}

u32 cells__text(struct cells *cells, const char *text)
{
	buf__text(cells__start(cells, 0, 0), text);
	return cells__finish(cells);
}

static struct dso_cell *find_dso(struct cells *cells, const struct dso *dso)
{
	if (unlikely(dso->index >= cells->by_dso.len))
		vec__resize(&cells->by_dso, dso->index + 1ULL);
	return &cells->by_dso.items[dso->index];
}

u32 cells__dso(struct cells *cells, u32 location)
{
	const struct dso *dso = locations__dso(&cells->session->locations, location);
	struct dso_cell *known = find_dso(cells, dso);

	if (!known->number)
		known->number = cells__text(cells, dso->short_name) + 1;
	return known->number - 1;
}

/* Numbers the symbols of a table that have the name of an earlier one. */
static void find_namesakes(struct cells *cells, const struct symbol_table *table)
{
	AUTO_HASHMAP struct hashmap counts = {};

	hashmap__set(&cells->searched_tables, (uintptr_t)table->block, true);
	for (const struct symbol *symbol = table->block; symbol < table->block + table->count;
	     symbol++) {
		u64 name = hash__bytes(symbol->name, strlen(symbol->name));
		u64 earlier = hashmap__get(&counts, name);

		if (earlier)
			hashmap__set(&cells->namesakes, (uintptr_t)symbol, earlier);
		hashmap__set(&counts, name, earlier + 1);
	}
}

/* In another recording, a function may be at another address: of a new build, or after KASLR. */
static u64 identify_symbol(struct cells *cells, const struct location *location)
{
	const struct symbol_table *table = &location->dso->symbols;
	const struct symbol *symbol = location->symbol;

	if (!series__is_merged(cells->session))
		return symbol->start;
	if (!hashmap__get(&cells->searched_tables, (uintptr_t)table->block))
		find_namesakes(cells, table);
	return hash__bytes(symbol->name, strlen(symbol->name)) +
	       hashmap__get(&cells->namesakes, (uintptr_t)symbol);
}

/* Functions of one name stay apart, but all the inlined copies of one in a binary go together. */
static struct buf *start_function_cell(struct cells *cells, const struct location *location,
				       u64 address)
{
	struct dso_cell *known = find_dso(cells, location->dso);
	const char *dso = location->dso->short_name;

	known->hash = known->hash ?: hash__bytes(dso, strlen(dso));
	if (!address && location->symbol && !location->is_inlined)
		address = identify_symbol(cells, location);
	/* In another build, an address that has no name is other code. */
	if (!location->name && series__is_merged(cells->session))
		address += hash__bytes(location->dso->id.bytes, location->dso->id.size);
	return cells__start(cells, location->name ? 0 : location->address, known->hash + address);
}

static u32 finish_function_cell(struct cells *cells, u32 id)
{
	if (locations__get(&cells->session->locations, id)->is_inlined)
		buf__puts(&cells->scratch, " (inlined)");
	return cells__finish(cells);
}

/* Like printf's "%#.16x", which is too slow for a binary with no symbols. */
static void add_address(struct buf *text, u64 address)
{
	buf__puts(text, address ? "0x" : "");
	buf__fill(text, '0', __builtin_clzll(address | 1) / 4);
	buf__hex(text, address, 0);
}

u32 cells__symbol(struct cells *cells, u32 id)
{
	const struct location *location = locations__resolve(&cells->session->locations, id);
	struct buf *text = start_function_cell(cells, location, 0);

	buf__add(text, (char[]){ '[', location->dso->level, ']', ' ' }, 4);
	if (location->name)
		buf__puts(text, location->name);
	else
		add_address(text, location->address);
	if (cells->next_is_new)
		return intern__append(&cells->table, text->data, text->len);
	return finish_function_cell(cells, id);
}

u32 cells__function(struct cells *cells, u32 id, enum frame_key key)
{
	struct locations *locations = &cells->session->locations;
	bool has_line = key && locations__source(locations, id).file;
	const struct location *location = locations__resolve(locations, id);
	struct buf *text = start_function_cell(
		cells, location,
		key == FRAME_BY_ADDRESS || (key && !has_line) ? location->address : 0);

	if (location->name)
		buf__puts(text, location->name);
	else
		buf__printf(text, "%#" PRIx64, location->address);
	if (has_line) {
		buf__putc(text, ' ');
		locations__describe_source(locations, id, text);
	} else if (key && location->name) {
		buf__printf(text, " +%" PRIu64, location->offset);
	}
	return finish_function_cell(cells, id);
}

u32 cells__line(struct cells *cells, u32 id)
{
	locations__describe_source(&cells->session->locations, id, cells__start(cells, 0, 0));
	return cells__finish(cells);
}

int cells__compare(const struct cells *cells, u32 a_id, u32 b_id)
{
	const struct cell *a = cells__get(cells, a_id), *b = cells__get(cells, b_id);

	if (a == b)
		return 0;
	return compare(a->number, b->number)	?:
		       strcmp(a->text, b->text) ?:
						  compare(a->identity, b->identity);
}

void cells__free(struct cells *cells)
{
	intern__free(&cells->table);
	vec__free(&cells->by_dso);
	buf__free(&cells->scratch);
	hashmap__free(&cells->searched_tables);
	hashmap__free(&cells->namesakes);
}
