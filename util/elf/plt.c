// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/plt.h"

#include "base/hashmap.h"
#include "base/text.h"

#define STUB_SIZE 16
/* How far into a stub its jump may start: mold puts two instructions before it. */
#define LATEST_JUMP 10

#define ARM64_BTI_C 0xd503245f
#define ARM64_BR_X17 0xd61f0220
#define ARM64_NOP 0xd503201f
#define ARM64_LONGEST_STUB 24

struct plt {
	const struct elf_file *file;
	struct arena *names;
	raw_symbol_vec *symbols;
	struct hashmap
		slots; /* of the global offset table: the name of what the loader puts there */
	u64 got;       /* what 32-bit x86 code keeps in %ebx */
};

/* A slot that an IFUNC of the file itself fills has only the address of the resolver. */
static char *name_resolver(const struct plt *plt, u64 address)
{
	const char *best = NULL;

	vec__for_each(symbol, plt->symbols)
		if (symbol->address == address && symbol->type == STT_GNU_IFUNC &&
		    (!best || strspn(symbol->name, "_") < strspn(best, "_")))
			best = symbol->name;
	return best ? arena__copy(plt->names, best, strcspn(best, "@")) :
		      arena__printf(plt->names, "*ABS*+%#" PRIx64, address);
}

static bool calls_resolver(u16 machine, u64 type)
{
	return type == (machine == EM_X86_64 ? R_X86_64_IRELATIVE :
			machine == EM_386    ? R_386_IRELATIVE :
					       R_AARCH64_IRELATIVE);
}

/* Most relocations that name a symbol are of data, such as the tables of virtual functions. */
static bool fills_slot(u16 machine, u64 type)
{
	if (machine == EM_AARCH64)
		return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
	if (machine == EM_386)
		return type == R_386_JMP_SLOT || type == R_386_GLOB_DAT;
	return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

static bool read_relocation(const struct elf_file *file, Elf_Data *data, int index,
			    GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	if (calls_resolver(file->header.e_machine, GELF_R_TYPE(plain.r_info))) {
		struct cursor slot = elf_file__read(file, plain.r_offset, 4);

		relocation->r_addend = cursor__u32(&slot);
	}
	return true;
}

static void read_slots(struct plt *plt, Elf_Scn *section, const GElf_Shdr *header)
{
	const struct elf_file *file = plt->file;
	Elf_Scn *table = elf_getscn(file->elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	GElf_Shdr table_header;
	GElf_Rela relocation;
	GElf_Sym entry;

	for (int i = 0; data && read_relocation(file, data, i, &relocation); i++) {
		int index = GELF_R_SYM(relocation.r_info);
		char *name = NULL;

		if (index && fills_slot(file->header.e_machine, GELF_R_TYPE(relocation.r_info)) &&
		    gelf_getsym(symbols, index, &entry) && gelf_getshdr(table, &table_header))
			name = elf_strptr(file->elf, table_header.sh_link, entry.st_name);
		else if (calls_resolver(file->header.e_machine, GELF_R_TYPE(relocation.r_info)))
			name = name_resolver(plt, relocation.r_addend);
		if (name)
			hashmap__set_pointer(&plt->slots, relocation.r_offset, name);
	}
}

static const char *x86_target(const struct plt *plt, struct cursor stub, u64 address)
{
	bool is_32_bit = plt->file->header.e_machine == EM_386;

	for (size_t at = 0; at <= LATEST_JUMP && at + 6 <= stub.left; at++) {
		if (stub.next[at] != 0xff)
			continue;

		struct cursor operand = cursor__slice(stub, at + 2, 4);
		s32 number = (s32)cursor__u32(&operand);
		u8 mode = stub.next[at + 1];
		u64 slot = mode == 0x25 ? (is_32_bit ? (u32)number : address + at + 6 + number) :
			   mode == 0xa3 && is_32_bit ? plt->got + number :
						       0;
		const char *name = hashmap__get_pointer(&plt->slots, slot);

		if (name)
			return name;
	}
	return NULL;
}

static const char *arm64_target(const struct plt *plt, struct cursor stub, u64 address)
{
	u32 adrp = cursor__u32(&stub), load = cursor__u32(&stub);
	s32 pages = (s32)(((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3)) << 11) >> 11;

	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return NULL;
	return hashmap__get_pointer(&plt->slots, (address & ~0xfffULL) + (s64)pages * 4096 +
							 (u64)(load >> 10 & 0xfff) * 8);
}

/*
 * The size is left out by GNU ld in a static program, where a stub is just a jump and a no-op, and
 * by mold 2, which pads the jump with breakpoints.
 */
static u64 stub_size(const GElf_Shdr *header, struct cursor stubs)
{
	bool is_short =
		stubs.left >= 8 && stubs.next[0] == 0xff &&
		(!memcmp(stubs.next + 6, "\x66\x90", 2) || !memcmp(stubs.next + 6, "\xcc\xcc", 2));

	return header->sh_entsize == 8 || is_short ? 8 : STUB_SIZE;
}

static void add_stub(struct plt *plt, const char *name, u64 address, u64 size)
{
	if (!name)
		return;

	char *full = arena__alloc(plt->names, strlen(name) + sizeof("@plt"));

	stpcpy(stpcpy(full, name), "@plt");
	vec__push(plt->symbols, { address, size, full, .type = STT_FUNC, .binding = STB_GLOBAL,
				  .is_code = true });
}

/* Up to its jump, and the padding after that. */
static u64 arm64_stub_size(struct cursor stub)
{
	u64 size = sizeof(u32);

	for (; stub.left && cursor__u32(&stub) != ARM64_BR_X17; size += sizeof(u32))
		continue;
	for (; cursor__u32(&stub) == ARM64_NOP; size += sizeof(u32))
		continue;
	return min(size, ARM64_LONGEST_STUB);
}

/* Branch protection makes stubs longer, and may put a landing pad first. */
static void name_arm64_stubs(struct plt *plt, size_t section, const GElf_Shdr *header)
{
	struct cursor stubs = elf_file__section_at(plt->file, section);

	for (u64 at = -header->sh_addr % sizeof(u32), size; at < stubs.left; at += size) {
		struct cursor stub =
			cursor__slice(stubs, at, min(stubs.left - at, ARM64_LONGEST_STUB));
		struct cursor rest = stub;
		u64 address = header->sh_addr + at;
		const char *name = cursor__u32(&rest) == ARM64_BTI_C ?
					   arm64_target(plt, rest, address + sizeof(u32)) :
					   arm64_target(plt, stub, address);

		size = name ? arm64_stub_size(stub) : sizeof(u32);
		add_stub(plt, name, address, size);
	}
}

static void name_x86_stubs(struct plt *plt, size_t section, const GElf_Shdr *header)
{
	struct cursor stubs = elf_file__section_at(plt->file, section);
	u64 size = stub_size(header, stubs);
	u64 padding = plt->file->without_sections ? -header->sh_addr % size : 0;

	cursor__bytes(&stubs, padding);
	for (u64 address = header->sh_addr + padding; stubs.left; address += size)
		add_stub(plt, x86_target(plt, cursor__take(&stubs, size), address), address, size);
}

/* Without a section table, stubs are sought in all code, by the slots that only they use. */
static bool holds_slots(const struct elf_file *file, const char *name, const GElf_Shdr *header)
{
	return (header->sh_type == SHT_RELA || header->sh_type == SHT_REL) &&
	       header->sh_flags & SHF_ALLOC && (!file->without_sections || ends_with(name, ".plt"));
}

static bool holds_stubs(const struct elf_file *file, const char *name)
{
	return streq(name, ".plt") || starts_with(name, ".plt.") || streq(name, ".iplt") ||
	       (file->without_sections && streq(name, ".text"));
}

static u64 find_got(const struct elf_file *file)
{
	struct cursor tools = elf_file__section(file, ".comment");
	bool is_from_mold = tools.left && memmem(tools.next, tools.left, "mold ", strlen("mold "));
	GElf_Shdr header;

	return (!is_from_mold && elf_file__find_section(file, ".got.plt", &header)) ||
			       elf_file__find_section(file, ".got", &header) ?
		       header.sh_addr :
		       0;
}

void plt__read_symbols(const struct elf_file *file, struct arena *names, raw_symbol_vec *symbols)
{
	struct plt plt = { file, names, symbols, .got = find_got(file) };
	u16 machine = file->header.e_machine;
	GElf_Shdr header;

	if (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64)
		return;
	for (size_t i = 1; gelf_getshdr(elf_getscn(file->elf, i), &header); i++)
		if (holds_slots(file, elf_file__section_name(file, i), &header))
			read_slots(&plt, elf_getscn(file->elf, i), &header);
	for (size_t i = 1; gelf_getshdr(elf_getscn(file->elf, i), &header); i++)
		if (holds_stubs(file, elf_file__section_name(file, i)))
			(machine == EM_AARCH64 ? name_arm64_stubs : name_x86_stubs)(&plt, i,
										    &header);
	hashmap__free(&plt.slots);
}
