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
	/* Arm marks the starts of code and data with labels such as $x and $d. */
	if (!symbol->name || !*symbol->name || (*symbol->name == '$' && symbol->type == STT_NOTYPE))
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

void symtab__read(const struct elf_file *file, u32 table_type, raw_symbol_vec *symbols)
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
		if (!convert(file, &section_flags, &entry, &symbol))
			continue;
		if (versions && gelf_getversym(versions, i, &version)) {
			symbol.qualifier =
				hashmap__get_pointer(&version_names, version & ~VERSION_IS_OLD);
			symbol.is_old_version = version & VERSION_IS_OLD;
		}
		vec__push(symbols, symbol);
	}
}

/* A slot that an IFUNC of the file itself fills has only the address of the resolver. */
static char *name_resolver(const raw_symbol_vec *symbols, u64 address, struct arena *arena)
{
	const char *best = NULL;

	vec__for_each(symbol, symbols)
		if (symbol->address == address && symbol->type == STT_GNU_IFUNC &&
		    (!best || strspn(symbol->name, "_") < strspn(best, "_")))
			best = symbol->name;
	return best ? arena__copy(arena, best, strcspn(best, "@")) :
		      arena__printf(arena, "*ABS*+%#" PRIx64, address);
}

/* Maps each slot of the global offset table to the name of what the loader puts there. */
static void read_got_names(const struct elf_file *file, const raw_symbol_vec *symbols,
			   struct arena *arena, struct hashmap *slots)
{
	GElf_Shdr header, table_header;
	Elf_Data *table = find_table(file, SHT_DYNSYM, &table_header);

	for (Elf_Scn *section = NULL; table && (section = elf_nextscn(file->elf, section));) {
		GElf_Rela relocation;
		GElf_Sym entry;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
			continue;

		Elf_Data *data = elf_getdata(section, NULL);
		bool for_plt =
			streq(elf_file__section_name(file, elf_ndxscn(section)), ".rela.plt");

		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
			int index = GELF_R_SYM(relocation.r_info);
			char *name = NULL;

			if (index && gelf_getsym(table, index, &entry))
				name = elf_strptr(file->elf, table_header.sh_link, entry.st_name);
			else if (for_plt)
				name = name_resolver(symbols, relocation.r_addend, arena);
			if (name)
				hashmap__set_pointer(slots, relocation.r_offset, name);
		}
	}
}

/* The table slot that a stub jumps through, or 0. */
static u64 x86_64_stub_slot(struct cursor stub, u64 address)
{
	static const u8 jump[] = { 0xff, 0x25 };
	const u8 *found = stub.left ? memmem(stub.next, min(stub.left, 7), jump, 2) : NULL;

	if (!found)
		return 0;

	size_t operand = found - stub.next + sizeof(jump);

	cursor__bytes(&stub, operand);
	return address + operand + 4 + (s32)cursor__u32(&stub);
}

static u64 arm64_stub_slot(struct cursor stub, u64 address)
{
	u32 adrp = cursor__u32(&stub), load = cursor__u32(&stub);
	s32 pages = (s32)(((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3)) << 11) >> 11;

	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return 0;
	return (address & ~0xfffULL) + (s64)pages * 4096 + (u64)(load >> 10 & 0xfff) * 8;
}

void symtab__read_plt(const struct elf_file *file, struct arena *names, raw_symbol_vec *symbols)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got" };
	AUTO_HASHMAP struct hashmap slots = {};
	bool is_x86 = file->header.e_machine == EM_X86_64;

	if (!is_x86 && file->header.e_machine != EM_AARCH64)
		return;
	read_got_names(file, symbols, names, &slots);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		struct cursor stubs = elf_file__section(file, sections[i]);
		GElf_Shdr header;

		if (!elf_file__find_section(file, sections[i], &header))
			continue;

		u64 size = header.sh_entsize == 8 ? 8 : 16;

		for (u64 address = header.sh_addr; stubs.left; address += size) {
			struct cursor stub = cursor__take(&stubs, size);
			u64 slot = (is_x86 ? x86_64_stub_slot : arm64_stub_slot)(stub, address);
			const char *name = hashmap__get_pointer(&slots, slot);

			if (name)
				vec__push(symbols,
					  { address, size, arena__printf(names, "%s@plt", name),
					    .type = STT_FUNC, .binding = STB_GLOBAL,
					    .is_code = true });
		}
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

	AUTO_VEC keyed_vec keys = {};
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
