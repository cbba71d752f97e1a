// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/kernel-symbol.h"

#include <linux/perf_event.h>

#include "resolve/resolver.h"

/* Only a module's .text can be located from its MMAP record, not its data or .init sections. */
static bool has_known_address(const struct dso *dso, const struct symbol *symbol)
{
	const struct elf_file *file = dso->symbol_file ?: dso->binary;
	GElf_Shdr header;

	if (dso->kind != DSO_MODULE || dso->is_init || !file)
		return true;

	size_t section = elf_file__section_of(file, symbol->start);

	return gelf_getshdr(elf_getscn(file->elf, section), &header) &&
	       header.sh_flags & SHF_EXECINSTR &&
	       !starts_with(elf_file__section_name(file, section), ".init");
}

struct kernel_symbol kernel_symbol__resolve(void *context, u64 address)
{
	struct resolver *resolver = context;
	u32 id = resolver__locate(resolver, PERF_RECORD_MISC_KERNEL, address);
	const struct location *location = locations__resolve(resolver->locations, id);
	const struct dso *dso = location->dso;
	LOCK_DSO(location->dso);

	if (!location->symbol || !has_known_address(dso, location->symbol))
		return (struct kernel_symbol){};
	return (struct kernel_symbol){ location->name,
				       dso->kind == DSO_MODULE ? dso->short_name : NULL,
				       location->offset,
				       symbol_table__padded_size(&dso->symbols, location->symbol) };
}
