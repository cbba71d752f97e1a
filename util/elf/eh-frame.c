// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/eh-frame.h"

/* Version 1 and every linker's DW_EH_PE encodings: pcrel sdata4, udata4, datarel sdata4. */
static const u8 usual_header[] = { 1, 0x1b, 0x03, 0x3b };

#define ENTRY_SIZE 8

static bool find_header(const struct elf_file *file, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(file->elf, i, header); i++)
		if (header->p_type == PT_GNU_EH_FRAME)
			return true;
	return false;
}

static u64 read_relative(struct cursor table, u64 offset, u64 base)
{
	struct cursor field = cursor__slice(table, offset, 4);

	return base + (s32)cursor__u32(&field);
}

bool eh_frame__function_at(const struct elf_file *file, u64 address, u64 *start, u64 *size)
{
	GElf_Phdr header;

	if (!find_header(file, &header))
		return false;

	struct cursor at = cursor__slice(file->bytes, header.p_offset, header.p_filesz);
	const void *encodings = cursor__bytes(&at, sizeof(usual_header));

	cursor__u32(&at);

	u32 count = cursor__u32(&at);
	struct cursor table = cursor__take_array(&at, count, ENTRY_SIZE);

	if (at.overrun || memcmp(encodings, usual_header, sizeof(usual_header)) != 0)
		return false;

	size_t low = partition_point(
		i, count, read_relative(table, i * ENTRY_SIZE, header.p_vaddr) <= address);

	if (!low)
		return false;
	*start = read_relative(table, (low - 1) * ENTRY_SIZE, header.p_vaddr);

	/* An FDE has its length, its CIE pointer, and then the function's start and size. */
	u64 fields = read_relative(table, (low - 1) * ENTRY_SIZE + 4, header.p_vaddr) + 8;
	struct cursor bounds = elf_file__read(file, fields, 8);
	bool agrees = fields + (s32)cursor__u32(&bounds) == *start;

	*size = cursor__u32(&bounds);
	return agrees && !bounds.overrun && address - *start < *size;
}
