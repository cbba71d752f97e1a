// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/go.h"

#include "elf/relocations.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define BUILD_INFO_MAGIC "\xff Go buildinf:"

/* Word offsets in runtime.moduledata, which starts with the pclntab's address and six slices. */
enum module_word {
	MODULE_NAMES = 1,
	MODULE_FIRST_FUNCTION = 20,
	MODULE_TEXT = 22,
	MODULE_FUNCTION_DATA_1_18 = 38,
	MODULE_FUNCTION_DATA = 40,
};

static size_t word_size(const struct elf_file *file)
{
	return gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT);
}

static struct cursor bytes_of(const struct elf_file *file, const struct elf_segment *segment)
{
	return cursor__slice(file->bytes, segment->offset, segment->file_size);
}

/* Moves @at on to the next @wanted. */
static bool seek(struct cursor *at, const void *wanted, size_t size)
{
	const u8 *found = at->left ? memmem(at->next, at->left, wanted, size) : NULL;

	return found && cursor__bytes(at, found - at->next);
}

static u64 address_of(const struct elf_file *file, const struct elf_segment *segment,
		      struct cursor at)
{
	return segment->address + (at.next - file->bytes.next - segment->offset);
}

static bool has_build_info(const struct elf_file *file)
{
	vec__for_each(segment, &file->segments) {
		struct cursor at = bytes_of(file, segment);

		if (segment->writable && seek(&at, BUILD_INFO_MAGIC, strlen(BUILD_INFO_MAGIC)))
			return true;
	}
	return false;
}

bool go__built(const struct elf_file *file)
{
	if (file->without_sections)
		return has_build_info(file);
	return elf_file__section(file, ".gopclntab").left ||
	       elf_file__section(file, ".data.rel.ro.gopclntab").left ||
	       elf_file__section(file, ".go.buildinfo").left;
}

/* lld leaves a pointer in a position-independent program blank, for the loader to fill in. */
static u64 pointer_at(const struct elf_file *file, u64 address)
{
	struct cursor stored = elf_file__read(file, address, word_size(file));
	AUTO_VEC relocation_vec relocations = {};

	relocations__read(file, address, 1, &relocations);
	return relocations.len ? relocations.items->value : elf_file__word(file, &stored);
}

static struct cursor rest_from(struct cursor bytes, u64 offset)
{
	cursor__bytes(&bytes, offset);
	return bytes;
}

static bool read_header(const struct elf_file *file, struct cursor bytes, u64 address,
			struct go_table *table)
{
	struct cursor header = bytes;
	u32 magic = cursor__u32(&header);
	u16 padding = cursor__u16(&header);
	u8 quantum = cursor__u8(&header);

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || padding ||
	    cursor__u8(&header) != word_size(file))
		return false;
	*table = (struct go_table){ address, elf_file__word(file, &header), .quantum = quantum,
				    .has_start_lines = magic != MAGIC_1_18 };
	cursor__bytes(&header, 2 * word_size(file));
	table->text = pointer_at(file, address + 8 + 2 * word_size(file));

	u64 names = elf_file__word(file, &header);

	table->names_address = address + names;
	table->names = rest_from(bytes, names);
	table->units = rest_from(bytes, elf_file__word(file, &header));
	table->files = rest_from(bytes, elf_file__word(file, &header));
	table->values = rest_from(bytes, elf_file__word(file, &header));
	table->functions = rest_from(bytes, elf_file__word(file, &header));
	return table->count && table->names.next && table->count < table->functions.left / 8;
}

/* The start of Go's code, if @module is the moduledata of @table; else 0. */
static u64 text_of_module(const struct elf_file *file, struct go_table *table, u64 module)
{
	struct cursor first = table->functions;
	size_t word = word_size(file);

	if (pointer_at(file, module + MODULE_NAMES * word) != table->names_address)
		return 0;

	u64 text = pointer_at(file, module + MODULE_TEXT * word);

	if (pointer_at(file, module + MODULE_FIRST_FUNCTION * word) != text + cursor__u32(&first))
		return 0;
	table->module = module;
	return text;
}

/*
 * From Go 1.26 on only moduledata says where Go's code starts, and C code may come before it in
 * .text. moduledata starts with a pointer to the pclntab.
 */
static u64 find_text(const struct elf_file *file, struct go_table *table)
{
	u64 text = 0;

	vec__for_each(segment, &file->segments) {
		AUTO_VEC relocation_vec relocations = {};

		if (!segment->writable)
			continue;
		for (struct cursor at = bytes_of(file, segment); at.left && !text;) {
			u64 address = address_of(file, segment, at);

			if (elf_file__word(file, &at) == table->address)
				text = text_of_module(file, table, address);
		}
		if (!text)
			relocations__read(file, segment->address, segment->file_size, &relocations);
		vec__for_each(relocation, &relocations)
			if (!text && relocation->value == table->address)
				text = text_of_module(file, table, relocation->address);
	}
	return text;
}

/* An external linker may merge the pclntab into another section. moduledata confirms a match. */
static bool search_table(const struct elf_file *file, struct go_table *table)
{
	static const u8 magic_tail[] = { 0xff, 0xff, 0xff, 0, 0 };

	vec__for_each(segment, &file->segments) {
		struct cursor all = bytes_of(file, segment);

		for (struct cursor at = all;
		     cursor__bytes(&at, 1) && seek(&at, magic_tail, sizeof(magic_tail));) {
			struct cursor start =
				cursor__slice(all, all.left - at.left - 1, at.left + 1);

			if (read_header(file, start, address_of(file, segment, start), table) &&
			    (table->text = find_text(file, table)))
				return true;
		}
	}
	return false;
}

bool go__find_table(const struct elf_file *file, struct go_table *table)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file__find_section(file, ".gopclntab", &header) ?:
				   elf_file__find_section(file, ".data.rel.ro.gopclntab", &header);

	if (!section)
		return go__built(file) && search_table(file, table);
	if (!read_header(file, elf_file__section_at(file, elf_ndxscn(section)), header.sh_addr,
			 table))
		return false;
	table->text = table->text ?: find_text(file, table);
	return table->text;
}

u64 go__function_data(const struct elf_file *file, struct go_table *table)
{
	u64 word = table->has_start_lines ? MODULE_FUNCTION_DATA : MODULE_FUNCTION_DATA_1_18;

	return table->module || find_text(file, table) ?
		       pointer_at(file, table->module + word * word_size(file)) :
		       0;
}

void go__read_functions(const struct elf_file *file, raw_symbol_vec *symbols)
{
	struct go_table table;

	if (!go__find_table(file, &table))
		return;

	/* Pairs of offsets, of the code and of a description; then the last function's end. */
	struct cursor pairs = table.functions;

	for (u32 entry = cursor__u32(&pairs), end; table.count; table.count--, entry = end) {
		struct cursor name = cursor__slice(table.functions, cursor__u32(&pairs) + 4ULL, 4);
		struct raw_symbol symbol = {
			table.text + entry,
			.name = cursor__string_at(table.names, cursor__u32(&name)),
			.type = STT_FUNC, .binding = STB_GLOBAL, .is_code = true
		};

		end = cursor__u32(&pairs);
		symbol.size = end - entry;
		if (symbol.name && !name.overrun && end > entry)
			vec__push(symbols, symbol);
	}
}
