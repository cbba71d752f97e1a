// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/vdso.h"

#include "sys/kernel.h"
#include "sys/vdso.h"

struct elf_file *vdso__open(const struct dso *dso)
{
	bool is_32_bit = streq(dso->key.path, VDSO32_NAME);
	AUTO_BUF struct buf image = {};
	struct elf_file *file = NULL;

	if (is_32_bit)
		vdso__read_32_bit(&image);
	error__free(elf_file__open_image(
		dso->key.path, is_32_bit ? cursor__of(image.data, image.len) : kernel__vdso(),
		&file));
	return file;
}
