// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/symtab.h"

#include "base/hashmap.h"
#include "base/radix.h"
#include "base/text.h"

#define VERSION_IS_OLD 0x8000

static Elf_Data *find_table(const struct elf_file *file, u32 type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

static void read_version_names(const struct elf_file *file, struct hashmap *names)
{
	GElf_Shdr header;
	Elf_Data *data = find_table(file, SHT_GNU_verdef, &header);
	GElf_Verdef version;
	GElf_Verdaux aux;

	for (u64 at = 0; data && at < data->d_size && gelf_getverdef(data, (int)at, &version);
	     at += version.vd_next ?: data->d_size) {
		if (version.vd_flags & VER_FLG_BASE ||
		    !gelf_getverdaux(data, (int)(at + version.vd_aux), &aux))
			continue;

		char *name = elf_strptr(file->elf, header.sh_link, aux.vda_name);

		if (name)
			hashmap__set_pointer(names, version.vd_ndx, name);
	}
}

static bool convert(const struct elf_file *file, const u64_vec *section_flags,
		    const GElf_Sym *entry, struct raw_symbol *symbol)
{
	u8 visibility = GELF_ST_VISIBILITY(entry->st_other);
	u64 flags =
		symbol->section < section_flags->len ? section_flags->items[symbol->section] : 0;

	symbol->type = GELF_ST_TYPE(entry->st_info);
	if (symbol->type != STT_FUNC && symbol->type != STT_GNU_IFUNC &&
	    symbol->type != STT_OBJECT && symbol->type != STT_NOTYPE)
		return false;
	if (!symbol->name || !entry->st_name)
		return false;
	/* Arm marks the starts of code and data with labels such as $x and $d. */
	if (symbol->type == STT_NOTYPE && (!*symbol->name || *symbol->name == '$'))
		return false;
	if (!(flags & SHF_ALLOC))
		return false;
	symbol->address = entry->st_value;
	if (file->header.e_type == ET_REL)
		symbol->address += elf_file__section_address(file, symbol->section);
	/* The low bit of a function's address selects Thumb. */
	if (file->header.e_machine == EM_ARM && symbol->type == STT_FUNC)
		symbol->address &= ~1ULL;
	symbol->size = entry->st_size;
	symbol->binding = GELF_ST_BIND(entry->st_info);
	symbol->is_code = flags & SHF_EXECINSTR && symbol->type != STT_OBJECT;
	symbol->is_hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL;
	return true;
}

/* mold labels each PLT stub NAME$plt or NAME$pltgot. */
static bool is_stub_label(const struct raw_symbol *symbol)
{
	return !symbol->size && symbol->type == STT_FUNC &&
	       (ends_with(symbol->name, "$plt") || ends_with(symbol->name, "$pltgot"));
}

static void read_table(const struct elf_file *file, u32 table_type, bool stub_labels,
		       raw_symbol_vec *symbols)
{
	AUTO_HASHMAP struct hashmap version_names = {};
	GElf_Shdr header, other;
	Elf_Data *table = find_table(file, table_type, &header), *versions = NULL, *sections = NULL;
	GElf_Sym entry;
	Elf32_Word far_section;

	if (!table)
		return;
	if (table_type == SHT_DYNSYM) {
		versions = find_table(file, SHT_GNU_versym, &other);
		read_version_names(file, &version_names);
	} else {
		sections = find_table(file, SHT_SYMTAB_SHNDX, &other);
	}

	struct cursor names = elf_file__section_at(file, header.sh_link);

	const u8 *last_end = names.left ? memrchr(names.next, 0, names.left) : NULL;
	AUTO_VEC u64_vec section_flags = {};

	/* A string that starts before the last terminator is whole, so none is measured. */
	names.left = last_end ? last_end + 1 - names.next : 0;
	while (gelf_getshdr(elf_getscn(file->elf, section_flags.len), &other))
		vec__push(&section_flags, other.sh_flags);
	vec__reserve(symbols, symbols->len + table->d_size / sizeof(entry));
	for (int i = 1; gelf_getsymshndx(table, sections, i, &entry, &far_section); i++) {
		struct raw_symbol symbol = {
			.name = (const char *)cursor__slice(names, entry.st_name, 1).next,
			.section = entry.st_shndx == SHN_XINDEX ? far_section : entry.st_shndx,
		};
		GElf_Versym version;

		if (entry.st_shndx >= SHN_LORESERVE && entry.st_shndx != SHN_XINDEX)
			continue;
		if (file->without_sections && entry.st_shndx != SHN_UNDEF)
			symbol.section = elf_file__section_of(file, entry.st_value);
		if (!convert(file, &section_flags, &entry, &symbol) ||
		    is_stub_label(&symbol) != stub_labels)
			continue;
		if (versions && gelf_getversym(versions, i, &version)) {
			symbol.qualifier =
				hashmap__get_pointer(&version_names, version & ~VERSION_IS_OLD);
			symbol.is_old_version = version & VERSION_IS_OLD;
		}
		vec__push(symbols, symbol);
	}
}

void symtab__read(const struct elf_file *file, u32 table_type, raw_symbol_vec *symbols)
{
	read_table(file, table_type, false, symbols);
}

void symtab__read_stub_labels(const struct elf_file *file, struct arena *names,
			      raw_symbol_vec *symbols)
{
	size_t first = symbols->len;

	read_table(file, SHT_SYMTAB, true, symbols);
	for (size_t i = first; i < symbols->len; i++) {
		const char *label = symbols->items[i].name;

		symbols->items[i].name =
			arena__printf(names, "%.*s@plt", (int)(strrchr(label, '$') - label), label);
	}
}

void symtab__sort(raw_symbol_vec *symbols)
{
	size_t count = symbols->len;
	bool sorted = true;
	for (size_t i = 1; i < count && sorted; i++)
		sorted = symbols->items[i - 1].address <= symbols->items[i].address;
	if (sorted)
		return;

	AUTO_VEC radix_item_vec keys = {};
	AUTO_FREE struct raw_symbol *unsorted = symbols->items;

	vec__reserve(&keys, count);
	for (size_t i = 0; i < count; i++)
		vec__push(&keys, { unsorted[i].address, i });
	radix__sort(&keys);
	symbols->items = xcalloc(count, sizeof(*unsorted));
	symbols->capacity = count;
	for (size_t i = 0; i < count; i++)
		symbols->items[i] = unsorted[keys.items[i].index];
}

bool symtab__is_part_suffix(const char *suffix)
{
	return streq(suffix, ".cold") || starts_with(suffix, ".cold.") ||
	       starts_with(suffix, ".__part.") || streq(suffix, ".eh");
}

bool symtab__is_part_name(const char *name)
{
	for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
		if (symtab__is_part_suffix(dot))
			return true;
	return false;
}
