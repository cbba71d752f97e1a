// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/writer.h"

#include <sys/mman.h>

#include "base/buf.h"

static bool add_section(Elf *elf, u32 name, struct cursor bytes, GElf_Shdr header)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data)
		return false;
	*data = (Elf_Data){ (void *)bytes.next, ELF_T_BYTE, EV_CURRENT,
			    bytes.left,		0,	    header.sh_addralign ?: 1 };
	header.sh_name = name;
	header.sh_type = header.sh_type ?: SHT_PROGBITS;
	return gelf_update_shdr(section, &header);
}

static bool add_segment(Elf *elf, const struct new_section *sections, size_t count)
{
	u64 start = sections->header.sh_addr, size = 0;

	for (size_t i = 0; i < count; i++)
		if (sections[i].header.sh_addr && sections[i].bytes.left)
			size = sections[i].header.sh_addr + sections[i].bytes.left - start;
	return gelf_newphdr(elf, 1) &&
	       gelf_update_phdr(
		       elf, 0,
		       &(GElf_Phdr){ PT_LOAD, PF_R | PF_X, start, start, start, size, size, 8 });
}

static bool write_file(Elf *elf, const GElf_Ehdr *like, const struct new_section *sections,
		       size_t count)
{
	static const char table_name[] = "\0.shstrtab";
	bool has_code = count && sections->header.sh_flags & SHF_EXECINSTR;
	GElf_Ehdr header = { .e_type = has_code ? ET_DYN : ET_REL,
			     .e_machine = like->e_machine,
			     .e_version = EV_CURRENT,
			     .e_shstrndx = 1 };
	AUTO_BUF struct buf names = {};

	memcpy(header.e_ident, like->e_ident, EI_NIDENT);
	if (!gelf_newehdr(elf, like->e_ident[EI_CLASS]))
		return false;
	buf__add(&names, table_name, sizeof(table_name));
	for (size_t i = 0; i < count; i++) {
		if (!sections[i].bytes.left)
			continue;
		if (!add_section(elf, names.len, sections[i].bytes, sections[i].header))
			return false;
		buf__add(&names, sections[i].name, strlen(sections[i].name) + 1);
		header.e_shstrndx++;
	}
	return add_section(elf, 1, cursor__of(names.data, names.len),
			   (GElf_Shdr){ .sh_type = SHT_STRTAB }) &&
	       gelf_update_ehdr(elf, &header) && (!has_code || add_segment(elf, sections, count)) &&
	       elf_update(elf, ELF_C_WRITE) > 0;
}

bool elf_writer__write(int fd, const GElf_Ehdr *like, const struct new_section *sections,
		       size_t count)
{
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
	bool is_written = elf && write_file(elf, like, sections, count);

	elf_end(elf);
	return is_written;
}

int elf_writer__to_memfd(const GElf_Ehdr *like, const struct new_section *sections, size_t count)
{
	AUTO_CLOSE int fd = memfd_create("kperf-elf", MFD_CLOEXEC);

	return fd >= 0 && elf_writer__write(fd, like, sections, count) ? take_fd(&fd) : -1;
}
