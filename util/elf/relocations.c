// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/relocations.h"

static void read_section(const struct elf_file *file, Elf_Scn *section, const GElf_Shdr *header,
			 u64 address, u64 size, relocation_vec *found)
{
	Elf_Scn *table = elf_getscn(file->elf, header->sh_link);
	Elf_Data *entries = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	bool is_linked = file->header.e_type != ET_REL;
	u64 base = is_linked ? 0 : elf_file__section_address(file, header->sh_info);
	GElf_Shdr table_header;
	GElf_Rela entry;
	GElf_Sym symbol;

	if (!entries || !symbols || !gelf_getshdr(table, &table_header))
		return;
	for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
		u32 type = GELF_R_TYPE(entry.r_info);

		if (base + entry.r_offset - address >= size ||
		    !gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol))
			continue;

		struct relocation *relocation = vec__push(
			found, { .address = base + entry.r_offset, .value = entry.r_addend });

		relocation->is_relative = file->header.e_machine == EM_X86_64 &&
					  (type == R_X86_64_PC32 || type == R_X86_64_PLT32);
		if (symbol.st_shndx == SHN_UNDEF && GELF_R_SYM(entry.r_info))
			relocation->name =
				elf_strptr(file->elf, table_header.sh_link, symbol.st_name) ?: "";
		else if (is_linked)
			relocation->value += symbol.st_value;
		else
			relocation->value +=
				elf_file__section_address(file, symbol.st_shndx) + symbol.st_value;
	}
}

static int compare_relocations(const void *a, const void *b)
{
	return compare(((const struct relocation *)a)->address,
		       ((const struct relocation *)b)->address);
}

void relocations__read(const struct elf_file *file, u64 address, u64 size, relocation_vec *found)
{
	bool is_linked = file->header.e_type != ET_REL;
	size_t code = elf_file__section_of(file, address);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; code && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    (is_linked ? header.sh_flags & SHF_ALLOC : header.sh_info == code))
			read_section(file, section, &header, address, size, found);
	vec__sort(found, compare_relocations);
}

const struct relocation *relocations__at(const relocation_vec *all, u64 address)
{
	return all->len ? bsearch(&(struct relocation){ .address = address }, all->items, all->len,
				  sizeof(*all->items), compare_relocations) :
			  NULL;
}
