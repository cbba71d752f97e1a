// SPDX-License-Identifier: GPL-2.0-or-later
#include "dwarf/sections.h"

#include <zlib.h>
#include <zstd.h>

#include "base/pool.h"
#include "base/text.h"
#include "elf/decompress.h"

#define COMPRESSED_WITH_ZSTD 2
#define LEAST_SHARED_SIZE (256 << 10)
#define MAX_THREADS 4

static bool is_debug_section(const struct elf_file *file, size_t index)
{
	return starts_with(elf_file__section_name(file, index), ".debug_");
}

/* An old libdw reads a section with elf_getdata(), and a new one with elf_rawdata(). */
bool sections__replace(Elf_Scn *section, struct cursor bytes)
{
	Elf_Data *views[] = { elf_getdata(section, NULL), elf_rawdata(section, NULL) };

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		if (!views[i])
			return false;
		*views[i] = (Elf_Data){ (void *)bytes.next, ELF_T_BYTE, views[i]->d_version,
					bytes.left,	    0,		1 };
	}
	return true;
}

struct packed_section {
	Elf_Scn *section;
	struct cursor packed;
	bool is_zstd;
	u64 size;
	void *bytes; /* NULL if it does not unpack */
};

typedef VEC(struct packed_section) packed_section_vec;

static void unpack(void *sections, size_t index)
{
	struct packed_section *job = &((packed_section_vec *)sections)->items[index];
	struct cursor packed = job->packed;
	uLongf size = job->size;

	if ((job->bytes = malloc(job->size + 1)) &&
	    (job->is_zstd ?
		     ZSTD_decompress(job->bytes, size, packed.next, packed.left) != size :
		     uncompress(job->bytes, &size, packed.next, packed.left) || size != job->size))
		free(take(job->bytes));
}

static int compare_sizes(const void *left, const void *right)
{
	return compare(((const struct packed_section *)right)->size,
		       ((const struct packed_section *)left)->size);
}

/* What zlib's one call does not unpack is left to libelf. */
static struct error *install(struct elf_file *file, const struct packed_section *job)
{
	GElf_Shdr header;

	if (job->bytes && sections__replace(job->section, cursor__of(job->bytes, job->size)) &&
	    gelf_getshdr(job->section, &header)) {
		header.sh_flags &= ~(u64)SHF_COMPRESSED;
		gelf_update_shdr(job->section, &header);
	} else if (job->is_zstd) {
		return error__new("%s: the section %s does not unpack", file->path,
				  elf_file__section_name(file, elf_ndxscn(job->section)));
	}
	return NULL;
}

/* The width of a relocation that stores an address, or 0 for any other. */
static size_t relocation_width(u16 machine, u64 type)
{
	if (machine == EM_X86_64)
		return type == R_X86_64_64			   ? 8 :
		       type == R_X86_64_32 || type == R_X86_64_32S ? 4 :
								     0;
	return type == R_AARCH64_ABS64 ? 8 : type == R_AARCH64_ABS32 ? 4 : 0;
}

/* libdwfl would do this too, but at addresses of its own choosing, not the kernel's layout. */
static void relocate(struct elf_file *file, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Scn *target = elf_getscn(file->elf, header->sh_info);

	elf_compress(target, 0, 0);

	Elf_Data *relocations = elf_getdata(section, NULL), *data = elf_getdata(target, NULL);
	Elf_Data *symbols = elf_getdata(elf_getscn(file->elf, header->sh_link), NULL);
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; data && data->d_buf && gelf_getrela(relocations, i, &relocation); i++) {
		size_t width =
			relocation_width(file->header.e_machine, GELF_R_TYPE(relocation.r_info));
		struct cursor field = cursor__slice(cursor__of(data->d_buf, data->d_size),
						    relocation.r_offset, width);

		if (!field.left || !gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol))
			continue;

		u64 base = elf_file__section_address(file, symbol.st_shndx);
		u64 value = symbol.st_value + relocation.r_addend + (base == UINT64_MAX ? 0 : base);

		memcpy((void *)field.next, &value, width);
	}
}

/* libelf unpacks one section at a time, and zstd only from 0.189 and if it was built to. */
struct error *sections__unpack(struct elf_file *file, bool *changed)
{
	AUTO_VEC packed_section_vec jobs = {};
	GElf_Shdr header;
	GElf_Chdr packing;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    !is_debug_section(file, elf_ndxscn(section)) ||
		    !gelf_getchdr(section, &packing))
			continue;
		*changed = true;
		TRY(decompress__check(file->path, min(header.sh_size, file->bytes.left),
				      packing.ch_size));

		struct cursor packed = elf_file__section_at(file, elf_ndxscn(section));

		cursor__bytes(&packed, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
		if (packing.ch_type == COMPRESSED_WITH_ZSTD || packing.ch_type == ELFCOMPRESS_ZLIB)
			vec__push(&jobs, { section, packed, packing.ch_type == COMPRESSED_WITH_ZSTD,
					   .size = packing.ch_size });
	}
	vec__sort(&jobs, compare_sizes);
	pool__for_each(jobs.len,
		       jobs.len && jobs.items->size >= LEAST_SHARED_SIZE ? MAX_THREADS : 1, unpack,
		       &jobs);
	vec__for_each(job, &jobs)
		if (job->bytes)
			vec__push(&file->buffers, job->bytes);
	vec__for_each(job, &jobs)
		TRY(install(file, job));
	return NULL;
}

struct error *sections__prepare(struct elf_file *file, bool *changed)
{
	GElf_Shdr header;

	TRY(sections__unpack(file, changed));
	*changed |= file->header.e_type == ET_REL || elf_file__section(file, ".zdebug_info").left;
	if (file->header.e_type != ET_REL)
		return NULL;
	if (!arch__of_machine(file->header.e_machine) || file->bytes.swap)
		return error__new("%s is for a machine whose modules kperf cannot relocate",
				  file->path);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    is_debug_section(file, header.sh_info))
			relocate(file, section, &header);
	return NULL;
}

struct cursor sections__get(Dwarf *dwarf, const char *wanted)
{
	Elf *elf = dwarf_getelf(dwarf);
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return (struct cursor){};
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header) ?
					   elf_strptr(elf, names, header.sh_name) :
					   NULL;

		if (!name ||
		    !(skip_prefix(name, ".debug_", &name) ||
		      skip_prefix(name, ".zdebug_", &name)) ||
		    !skip_prefix(name, wanted, &name) || (*name && !streq(name, ".dwo")))
			continue;

		const Elf_Data *data = elf_getdata(section, NULL);
		struct cursor bytes = data && data->d_buf ? cursor__of(data->d_buf, data->d_size) :
							    (struct cursor){};

		bytes.swap = (elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB) !=
			     (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
		return bytes;
	}
	return (struct cursor){};
}

struct cursor sections__read(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file__find_section(file, name, &header);

	if (section && header.sh_flags & SHF_COMPRESSED)
		elf_compress(section, 0, 0);

	const Elf_Data *data = elf_getdata(section, NULL);

	return data && data->d_buf ? cursor__of(data->d_buf, data->d_size) : (struct cursor){};
}
