// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/sdt.h"

#define NOTE_TYPE 3
#define NOTE_OWNER "stapsdt"

static void add_note(const struct elf_file *file, struct cursor contents, sdt_note_vec *notes)
{
	u64 address = elf_file__word(file, &contents), base = elf_file__word(file, &contents);
	u64 semaphore = elf_file__word(file, &contents), shift = 0;
	struct sdt_note note = { .provider = cursor__string(&contents) };
	GElf_Shdr section;

	note.name = cursor__string(&contents);
	note.operands = cursor__string(&contents) ?: "";
	/* prelink moves a file without updating its notes; this section shows by how much. */
	if (base && elf_file__find_section(file, ".stapsdt.base", &section))
		shift = section.sh_addr - base;
	note.address = address + shift;
	/* A marker in code that the linker dropped is left with address 0. */
	if (!note.name || !address ||
	    !elf_file__address_to_offset(file, note.address, &note.offset))
		return;
	if (semaphore)
		elf_file__address_to_offset(file, semaphore + shift, &note.semaphore_offset);
	vec__push(notes, note);
}

void sdt__read_notes(const struct elf_file *file, sdt_note_vec *notes)
{
	for (struct cursor at = elf_file__section(file, ".note.stapsdt"); at.left;) {
		u64 owner_size = cursor__u32(&at), size = cursor__u32(&at);
		u32 type = cursor__u32(&at);
		const char *owner = cursor__bytes(&at, ALIGN_UP(owner_size, 4));
		struct cursor contents = cursor__take(&at, size);

		if (!at.overrun && type == NOTE_TYPE && owner_size == sizeof(NOTE_OWNER) &&
		    !memcmp(owner, NOTE_OWNER, owner_size))
			add_note(file, contents, notes);
		cursor__bytes(&at, -size % 4);
	}
}
