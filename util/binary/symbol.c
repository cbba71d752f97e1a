// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/symbol.h"

#include "elf/demangle.h"

#define PAGE 4096
#define MAX_PADDING 64
/* How many earlier symbols are checked for enclosing an address that the nearest one does not. */
#define NESTING_LOOKBACK 16
#define NEAR_STEPS 4
#define LONG_STEP 256

static u64 end_of_unsized(const struct raw_symbol *symbol, const struct raw_symbol *next,
			  const struct elf_file *file)
{
	u64 end = next ? next->address : ALIGN_UP(symbol->address, PAGE) + PAGE;
	GElf_Shdr section;

	if (file && symbol->section &&
	    gelf_getshdr(elf_getscn(file->elf, symbol->section), &section)) {
		u64 section_end =
			elf_file__section_address(file, symbol->section) + section.sh_size;

		if (section_end >= symbol->address)
			end = min(end, section_end);
	}
	return end;
}

/* A label such as OCaml's code_begin must not take the name of a function at its address. */
static bool follows_sized_alias(const raw_symbol_vec *symbols, size_t index)
{
	const struct raw_symbol *first = symbols->items, *label = first + index;

	if (index + 1 < symbols->len && label[1].address == label->address)
		return false;
	for (const struct raw_symbol *at = label; at > first && at[-1].address == label->address;
	     at--)
		if (at[-1].size)
			return true;
	return false;
}

void symbol_table__build(struct symbol_table *table, raw_symbol_vec *symbols,
			 const struct elf_file *file)
{
	symtab__sort(symbols);
	table->count = symbols->len;
	table->block = xreallocarray(NULL, table->count, sizeof(*table->block));
	for (size_t i = 0; i < table->count; i++) {
		const struct raw_symbol *raw = &symbols->items[i];
		struct symbol *symbol = &table->block[i];

		symbol->start = raw->address;
		symbol->end =
			raw->size || follows_sized_alias(symbols, i) ?
				raw->address + raw->size :
				end_of_unsized(raw, i + 1 < table->count ? raw + 1 : NULL, file);
		symbol->name = raw->name;
		symbol->binding = raw->binding;
		symbol->is_variable = raw->type == STT_OBJECT;
	}
	rb__build(&table->tree, &table->block->node, table->count, sizeof(*table->block));
}

/* Whether @b is a better name than @a for the address that both start at. The rules are perf's. */
static bool is_better(const struct symbol *b, const struct symbol *a)
{
	int order = compare(b->end > b->start, a->end > a->start)		    ?:
			    compare(b->binding != STB_WEAK, a->binding != STB_WEAK) ?:
			    compare(b->binding == STB_GLOBAL, a->binding == STB_GLOBAL);

	if (order)
		return order > 0;

	AUTO_FREE char *a_plain = demangle(a->name, DEMANGLE_NAME);
	AUTO_FREE char *b_plain = demangle(b->name, DEMANGLE_NAME);
	const char *a_name = a_plain ?: a->name, *b_name = b_plain ?: b->name;

	return (compare(strspn(a_name, "_"), strspn(b_name, "_")) ?:
			compare(strlen(b_name), strlen(a_name))) > 0;
}

static int compare_address(const void *key, const struct rb_node *node)
{
	return compare(*(const u64 *)key, container_of(node, struct symbol, node)->start);
}

static const struct symbol *find_before(const struct symbol_table *table, size_t end, u64 address)
{

	for (int tries = 0; end && tries < NESTING_LOOKBACK; tries++) {
		size_t first = end - 1;

		while (first && table->block[first - 1].start == table->block[first].start)
			first--;

		const struct symbol *best = NULL;

		for (const struct symbol *alias = &table->block[first]; alias < &table->block[end];
		     alias++)
			if (address < alias->end && *alias->name &&
			    (!best || is_better(alias, best)))
				best = alias;
		if (best)
			return best;
		end = first;
	}
	return NULL;
}

/* How many symbols start at or before the address. */
static size_t count_up_to(const struct symbol_table *table, u64 address)
{
	struct rb_node *node = rb__floor(&table->tree, &address, compare_address);

	return node ? container_of(node, struct symbol, node) - table->block + 1 : 0;
}

const struct symbol *symbol_table__find(const struct symbol_table *table, u64 address)
{
	return find_before(table, count_up_to(table, address), address);
}

const struct symbol *symbol_table__find_near(const struct symbol_table *table, u64 address,
					     u32 *hint)
{
	size_t end = min(*hint, table->count);

	for (int steps = 0;; steps++) {
		if (end && table->block[end - 1].start > address)
			end--;
		else if (end < table->count && table->block[end].start <= address)
			end++;
		else
			break;
		if (steps == NEAR_STEPS)
			end = count_up_to(table, address);
	}
	*hint = end;
	return find_before(table, end, address);
}

u64 symbol_table__padded_size(const struct symbol_table *table, const struct symbol *symbol)
{
	const struct symbol *next = symbol, *end = table->block + table->count;

	while (next < end && next->start == symbol->start)
		next++;
	return (next < end && next->start - symbol->end < MAX_PADDING ? next->start : symbol->end) -
	       symbol->start;
}

const struct symbol *symbol_table__walk(const struct symbol_table *table, struct symbol_walk *walk,
					u64 address)
{
	if (unlikely(address < walk->address))
		*walk = (struct symbol_walk){};
	walk->address = address;

	size_t before = walk->end;

	/* Far ahead, it is faster to search. */
	if (walk->end + LONG_STEP < table->count &&
	    table->block[walk->end + LONG_STEP].start <= address)
		walk->end = count_up_to(table, address);
	while (walk->end < table->count && table->block[walk->end].start <= address)
		walk->end++;
	if (walk->end != before || (walk->found && address >= walk->found->end))
		walk->found = find_before(table, walk->end, address);
	return walk->found;
}

void symbol_table__free(struct symbol_table *table)
{
	free(table->block);
}
