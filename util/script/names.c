// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/names.h"

u32 address_names__locate(const struct address_names *names, const struct sample *sample,
			  u64 address)
{
	struct resolver *resolver = &names->session->resolver;
	bool in_guest = cpumode__is_guest(sample__cpumode(sample));
	unsigned int user = in_guest ? PERF_RECORD_MISC_GUEST_USER : PERF_RECORD_MISC_USER;
	unsigned int kernel = in_guest ? PERF_RECORD_MISC_GUEST_KERNEL : PERF_RECORD_MISC_KERNEL;
	/* The kernel's map may be too long, and cover user space, in old recordings. */
	bool in_kernel =
		!map_snapshot__find(&resolver->maps, &resolver->map_cache, user, address) &&
		(!names->session->machine.is_64_bit || (s64)address < 0);

	return resolver__locate(resolver, in_kernel ? kernel : user, address);
}

u32 address_names__locate_ip(const struct address_names *names, const struct sample *sample)
{
	return resolver__locate(&names->session->resolver, sample__cpumode(sample), sample->ip);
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
