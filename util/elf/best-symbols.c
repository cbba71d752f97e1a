// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/best-symbols.h"

#include "elf/go.h"

void best_symbols__read(const struct elf_file *binary, struct elf_file **source,
			raw_symbol_vec *symbols)
{
	if (*source || (binary && elf_file__has_symtab(binary))) {
		symtab__read(*source ?: binary, SHT_SYMTAB, symbols);
		return;
	}
	if (!binary)
		return;

	/* MiniDebugInfo holds just the functions that .dynsym lacks. */
	struct cursor embedded = elf_file__section(binary, ".gnu_debugdata");

	if (embedded.left && !failed(elf_file__open_image(binary->path, embedded, source)))
		symtab__read(*source, SHT_SYMTAB, symbols);
	symtab__read(binary, SHT_DYNSYM, symbols);
	go__read_functions(binary, symbols);
}
