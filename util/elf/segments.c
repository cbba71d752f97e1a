// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/segments.h"

#include <sys/mman.h>

#include "base/buf.h"

/* The values of the dynamic section's tags; 0 for those that it lacks. */
struct dynamic {
	u64 tags[DT_NUM];
	u64 gnu_hash, versions, version_names, version_count;
};

struct section_table {
	const struct elf_program *file;
	VEC(GElf_Shdr) headers;
	struct buf names;
};

static bool has_loaded_section(const struct elf_program *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC)
			return true;
	return false;
}

static size_t size_of(const struct elf_program *file, Elf_Type type)
{
	return gelf_fsize(file->elf, type, 1, EV_CURRENT);
}

static u64 read_word(const struct elf_program *file, struct cursor *at)
{
	return size_of(file, ELF_T_ADDR) == 8 ? cursor__u64(at) : cursor__u32(at);
}

static void read_tags(const struct elf_program *file, struct cursor at, struct dynamic *dynamic)
{
	for (u64 tag; (tag = read_word(file, &at));) {
		u64 value = read_word(file, &at);

		if (tag < DT_NUM)
			dynamic->tags[tag] = value;
		else if (tag == DT_GNU_HASH)
			dynamic->gnu_hash = value;
		else if (tag == DT_VERSYM)
			dynamic->versions = value;
		else if (tag == DT_VERDEF)
			dynamic->version_names = value;
		else if (tag == DT_VERDEFNUM)
			dynamic->version_count = value;
	}
}

static struct dynamic read_dynamic(const struct elf_program *file)
{
	struct dynamic dynamic = {};
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_DYNAMIC)
			read_tags(file,
				  cursor__slice(file->bytes, header.p_offset, header.p_filesz),
				  &dynamic);
	return dynamic;
}

/* From @address to the end of its segment. */
static struct cursor bytes_from(const struct elf_program *file, u64 address)
{
	vec__for_each(segment, &file->segments) {
		u64 skipped = address - segment->address;

		if (address && skipped < segment->file_size)
			return cursor__slice(file->bytes, segment->offset + skipped,
					     segment->file_size - skipped);
	}
	return (struct cursor){};
}

/* The last symbol ends the chain that starts latest. */
static u64 count_by_gnu_hash(const struct elf_program *file, struct cursor at)
{
	u64 buckets = cursor__u32(&at), first = cursor__u32(&at), filter = cursor__u32(&at);
	u64 last = 0;

	cursor__u32(&at);
	cursor__take_array(&at, filter, size_of(file, ELF_T_ADDR));
	for (struct cursor starts = cursor__take_array(&at, buckets, 4); starts.left;) {
		u32 start = cursor__u32(&starts);

		last = max(last, start);
	}
	if (last < first)
		return first;
	cursor__take_array(&at, last - first, 4);
	while (at.left && !(cursor__u32(&at) & 1))
		last++;
	return last + 1;
}

/* A program that exports nothing has an empty hash table, but relocations for what it imports. */
static u64 count_by_relocations(const struct elf_program *file, const GElf_Shdr *header)
{
	bool is_64_bit = size_of(file, ELF_T_ADDR) == 8;
	u64 count = 0;

	for (struct cursor at = cursor__slice(file->bytes, header->sh_offset, header->sh_size);
	     at.left;) {
		struct cursor entry = cursor__take(&at, header->sh_entsize);

		read_word(file, &entry);

		u64 symbol = read_word(file, &entry) >> (is_64_bit ? 32 : 8);

		count = max(count, symbol + 1);
	}
	return count;
}

static u64 count_symbols(const struct section_table *table, const struct dynamic *dynamic)
{
	struct cursor hash = cursor__slice(bytes_from(table->file, dynamic->tags[DT_HASH]), 4, 4);
	u64 count = hash.left ? cursor__u32(&hash) :
				count_by_gnu_hash(table->file,
						  bytes_from(table->file, dynamic->gnu_hash));

	vec__for_each(header, &table->headers) {
		u64 needed = header->sh_type == SHT_RELA || header->sh_type == SHT_REL ?
				     count_by_relocations(table->file, header) :
				     0;

		count = max(count, needed);
	}
	return count;
}

static size_t add(struct section_table *table, const char *name, GElf_Shdr header)
{
	header.sh_name = table->names.len;
	buf__add(&table->names, name, strlen(name) + 1);
	vec__push(&table->headers, header);
	return table->headers.len - 1;
}

/* The section is cut to what the file has at its address, and left out if that is nothing. */
static size_t add_loaded(struct section_table *table, const char *name, GElf_Shdr header)
{
	struct cursor bytes = bytes_from(table->file, header.sh_addr);

	header.sh_size = min(header.sh_size, bytes.left);
	if (!header.sh_size)
		return 0;
	header.sh_flags = SHF_ALLOC;
	header.sh_offset = bytes.next - table->file->bytes.next;
	return add(table, name, header);
}

static void add_segment(struct section_table *table, const struct elf_segment *segment)
{
	GElf_Shdr header = { .sh_type = SHT_PROGBITS,
			     .sh_flags = SHF_ALLOC | (segment->executable ? SHF_EXECINSTR : 0) |
					 (segment->writable ? SHF_WRITE : 0),
			     .sh_addr = segment->address,
			     .sh_offset = segment->offset,
			     .sh_size = segment->file_size };

	add(table, segment->executable ? ".text" : segment->writable ? ".data" : ".rodata", header);
	if (segment->memory_size <= segment->file_size)
		return;
	header.sh_type = SHT_NOBITS;
	header.sh_addr += segment->file_size;
	header.sh_size = segment->memory_size - segment->file_size;
	add(table, ".bss", header);
}

static void add_relocations(struct section_table *table, const char *name, u64 kind, u64 address,
			    u64 size)
{
	add_loaded(table, name,
		   (GElf_Shdr){ .sh_type = kind == DT_RELA ? SHT_RELA : SHT_REL,
				.sh_addr = address,
				.sh_size = size,
				.sh_entsize = size_of(table->file,
						      kind == DT_RELA ? ELF_T_RELA : ELF_T_REL) });
}

static void add_symbols(struct section_table *table, const struct dynamic *dynamic)
{
	u64 count = count_symbols(table, dynamic);
	size_t strings = add_loaded(table, ".dynstr",
				    (GElf_Shdr){ .sh_type = SHT_STRTAB,
						 .sh_addr = dynamic->tags[DT_STRTAB],
						 .sh_size = dynamic->tags[DT_STRSZ] });
	size_t symbols = add_loaded(table, ".dynsym",
				    (GElf_Shdr){ .sh_type = SHT_DYNSYM,
						 .sh_addr = dynamic->tags[DT_SYMTAB],
						 .sh_size = count * size_of(table->file, ELF_T_SYM),
						 .sh_link = strings });

	vec__for_each(header, &table->headers)
		if (header->sh_type == SHT_RELA || header->sh_type == SHT_REL)
			header->sh_link = symbols;
	add_loaded(table, ".gnu.version",
		   (GElf_Shdr){ .sh_type = SHT_GNU_versym,
				.sh_addr = dynamic->versions,
				.sh_size = count * sizeof(GElf_Versym),
				.sh_link = symbols });
	/* Its size is not given; each entry says where the next one is. */
	add_loaded(table, ".gnu.version_d",
		   (GElf_Shdr){ .sh_type = SHT_GNU_verdef,
				.sh_addr = dynamic->version_names,
				.sh_size = UINT64_MAX,
				.sh_link = strings,
				.sh_info = dynamic->version_count });
}

static void add_sections(struct section_table *table)
{
	struct dynamic dynamic = read_dynamic(table->file);
	const u64 *tags = dynamic.tags;

	add(table, "", (GElf_Shdr){});
	vec__for_each(segment, &table->file->segments)
		add_segment(table, segment);
	add_relocations(table, ".rela.dyn", DT_RELA, tags[DT_RELA], tags[DT_RELASZ]);
	add_relocations(table, ".rel.dyn", DT_REL, tags[DT_REL], tags[DT_RELSZ]);
	add_relocations(table, tags[DT_PLTREL] == DT_RELA ? ".rela.plt" : ".rel.plt",
			tags[DT_PLTREL], tags[DT_JMPREL], tags[DT_PLTRELSZ]);
	add_loaded(table, ".got.plt",
		   (GElf_Shdr){ .sh_type = SHT_PROGBITS,
				.sh_addr = tags[DT_PLTGOT],
				.sh_size = size_of(table->file, ELF_T_ADDR) });
	add_symbols(table, &dynamic);
	add(table, ".shstrtab", (GElf_Shdr){ .sh_type = SHT_STRTAB });
}

/* Points the image's header at a table of blank sections. */
static void link_table(const struct elf_program *file, void *image, u64 offset, size_t count)
{
	Elf *elf = elf_memory(image, file->bytes.left);
	GElf_Ehdr header = file->header;

	header.e_shoff = offset;
	header.e_shentsize = size_of(file, ELF_T_SHDR);
	header.e_shnum = count;
	header.e_shstrndx = count - 1;
	gelf_update_ehdr(elf, &header);
	elf_end(elf);
}

/* libelf notes where sections lie when it opens a file, so this handle is of no further use. */
static void fill_table(const struct section_table *table, void *image, size_t size)
{
	Elf *elf = elf_memory(image, size);

	for (size_t i = 0; i < table->headers.len; i++)
		gelf_update_shdr(elf_getscn(elf, i), &table->headers.items[i]);
	elf_end(elf);
}

/* The table and its names follow a private mapping of the file. */
static Elf *open_view(const struct elf_program *file, struct section_table *table,
		      struct mapping *view)
{
	size_t count = table->headers.len, start = ALIGN_UP(file->bytes.left, 8);
	size_t names = start + count * size_of(file, ELF_T_SHDR), size = names + table->names.len;
	char *image = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (image == MAP_FAILED)
		return NULL;
	*view = (struct mapping){ image, size };
	if (mmap(image, file->bytes.left, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file->fd,
		 0) == MAP_FAILED)
		return NULL;
	memset(image + start, 0, names - start);
	memcpy(image + names, table->names.data, table->names.len);
	vec__last(&table->headers)->sh_offset = names;
	vec__last(&table->headers)->sh_size = table->names.len;
	link_table(file, image, start, count);
	fill_table(table, image, size);
	return elf_memory(image, size);
}

Elf *segments__infer_sections(const struct elf_program *file, struct mapping *view)
{
	struct section_table table = { .file = file };
	Elf *elf = NULL;

	/* libelf edits an image in place only if it is in this machine's byte order. */
	if ((file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN) || file->bytes.swap ||
	    !file->segments.len || has_loaded_section(file))
		return NULL;
	add_sections(&table);
	if (table.headers.len < SHN_LORESERVE)
		elf = open_view(file, &table, view);
	vec__free(&table.headers);
	buf__free(&table.names);
	return elf;
}
