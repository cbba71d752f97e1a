// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/names.h"

u32 address_names__locate_ip(const struct address_names *names, const struct sample *sample)
{
	return resolver__locate(names->resolver, sample__cpumode(sample), sample->ip);
}

void address_names__symbol(const struct location *location, bool with_offset, struct buf *out)
{
	buf__puts(out, location->name ?: "[unknown]");
	if (with_offset && location->name) {
		buf__puts(out, "+0x");
		buf__hex(out, location->offset, 0);
	}
}

static const char *path_of(const struct address_names *names, struct dso *dso)
{
	if (!names->shows_kernel_path || !dso__in_kernel(dso))
		return dso->key.path;
	dso__load(dso, &names->session->machine.dsos.context);

	const struct elf_file *file = dso->symbol_file ?: dso->binary;

	return file ? file->path : dso->key.path;
}

void address_names__dso(const struct address_names *names, const struct location *location,
			u64 fields, struct buf *out)
{
	buf__putc(out, '(');
	buf__text(out, path_of(names, location->dso));
	if (fields & FIELD_DSOFF && location->dso->kind != DSO_UNKNOWN) {
		buf__puts(out, "+0x");
		buf__hex(out, location->address, 0);
	}
	buf__putc(out, ')');
}
