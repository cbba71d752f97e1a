// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/go.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

static struct cursor function_table(const struct elf_file *file)
{
	struct cursor table = elf_file__section(file, ".gopclntab");

	return table.left ? table : elf_file__section(file, ".data.rel.ro.gopclntab");
}

bool go__built(const struct elf_file *file)
{
	return function_table(file).left || elf_file__section(file, ".go.buildinfo").left;
}

void go__read_functions(const struct elf_file *file, raw_symbol_vec *symbols)
{
	struct cursor table = function_table(file), header = table, names = table,
		      functions = table;
	u32 magic = cursor__u32(&header);
	GElf_Shdr text;

	cursor__bytes(&header, 3);
	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || cursor__u8(&header) != sizeof(u64) ||
	    !elf_file__find_section(file, ".text", &text))
		return;

	u64 count = cursor__u64(&header);

	cursor__u64(&header);

	u64 start = cursor__u64(&header) ?: text.sh_addr;

	cursor__bytes(&names, cursor__u64(&header));
	cursor__bytes(&header, 3 * sizeof(u64));
	cursor__bytes(&functions, cursor__u64(&header));

	/* Pairs of offsets, of the code and of a description; then the last function's end. */
	struct cursor pairs = functions;

	for (u32 entry = cursor__u32(&pairs), end; count && !pairs.overrun; count--, entry = end) {
		struct cursor name = cursor__slice(functions, cursor__u32(&pairs) + 4ULL, 4);
		struct raw_symbol symbol = { start + entry,
					     .name = cursor__string_at(names, cursor__u32(&name)),
					     .type = STT_FUNC, .binding = STB_GLOBAL,
					     .is_code = true };

		end = cursor__u32(&pairs);
		symbol.size = end - entry;
		if (symbol.name && !name.overrun && end > entry)
			vec__push(symbols, symbol);
	}
}
