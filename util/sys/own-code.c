// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/own-code.h"

#include <link.h>

struct place {
	u64 pointer, address, file_offset;
};

/* The program comes first among the loaded objects. */
static int search_program(struct dl_phdr_info *program, size_t size UNUSED, void *context)
{
	struct place *place = context;

	place->address = place->pointer - program->dlpi_addr;
	for (int i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &program->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    place->address - segment->p_vaddr < segment->p_filesz)
			place->file_offset = place->address - segment->p_vaddr + segment->p_offset;
	}
	return 1;
}

static struct place locate(const void *code)
{
	struct place place = { .pointer = (uintptr_t)code };

	dl_iterate_phdr(search_program, &place);
	return place;
}

u64 own_code__address(const void *code)
{
	return locate(code).address;
}

u64 own_code__file_offset(const void *code)
{
	return locate(code).file_offset;
}
