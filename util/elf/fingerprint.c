// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/fingerprint.h"

#include "base/hashmap.h"

#define LARGEST_HASHED_FILE (8 << 20)

u64 elf_file__fingerprint(const struct elf_file *file)
{
	const struct stat *st = &file->stat;
	u64 version[] = { st->st_ino,	       st->st_size,	   st->st_mtim.tv_sec,
			  st->st_mtim.tv_nsec, st->st_ctim.tv_sec, st->st_ctim.tv_nsec };

	if (file->bytes.left <= LARGEST_HASHED_FILE || !st->st_ino)
		return hash__bytes(file->bytes.next, file->bytes.left);
	return hash__bytes(version, sizeof(version));
}
