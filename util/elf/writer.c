// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/writer.h"

#include <sys/mman.h>

#include "base/buf.h"

static bool add_section(Elf *elf, u32 name, u32 type, struct cursor bytes)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data)
		return false;
	*data = (Elf_Data){ (void *)bytes.next, ELF_T_BYTE, EV_CURRENT, bytes.left, 0, 1 };
	return gelf_update_shdr(section, &(GElf_Shdr){ .sh_name = name, .sh_type = type });
}

static bool write_file(Elf *elf, const GElf_Ehdr *like, const struct new_section *sections,
		       size_t count)
{
	GElf_Ehdr header = { .e_type = ET_REL,
			     .e_machine = like->e_machine,
			     .e_version = EV_CURRENT,
			     .e_shstrndx = 1 };
	AUTO_BUF struct buf names = {};

	memcpy(header.e_ident, like->e_ident, EI_NIDENT);
	if (!gelf_newehdr(elf, like->e_ident[EI_CLASS]))
		return false;
	buf__putc(&names, '\0');
	for (size_t i = 0; i < count; i++) {
		if (!sections[i].bytes.left)
			continue;
		if (!add_section(elf, names.len, SHT_PROGBITS, sections[i].bytes))
			return false;
		buf__add(&names, sections[i].name, strlen(sections[i].name) + 1);
		header.e_shstrndx++;
	}
	return add_section(elf, 0, SHT_STRTAB, cursor__of(names.data, names.len)) &&
	       gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) > 0;
}

int elf_writer__to_memfd(const GElf_Ehdr *like, const struct new_section *sections, size_t count)
{
	AUTO_CLOSE int fd = memfd_create("kperf-elf", MFD_CLOEXEC);
	Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_WRITE, NULL) : NULL;
	bool is_written = elf && write_file(elf, like, sections, count);

	elf_end(elf);
	return is_written ? take_fd(&fd) : -1;
}
