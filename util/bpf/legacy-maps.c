// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/legacy-maps.h"

#include <bpf/libbpf.h>
#include <ctype.h>

#include "base/buf.h"
#include "elf/symtab.h"

/* The definition was a struct of 32-bit numbers, in this order. */
static void add_rewrite(const char *name, struct cursor definition, struct buf *out)
{
	static const char *const fields[] = { "key_size", "value_size", "max_entries",
					      "map_flags" };
	u32 type = cursor__u32(&definition);
	const char *type_name = libbpf_bpf_map_type_str(type);

	buf__puts(out, "\n\nstruct {\n\t__uint(type, ");
	if (type_name)
		buf__puts(out, "BPF_MAP_TYPE_");
	else
		buf__printf(out, "%u", type);
	for (; type_name && *type_name; type_name++)
		buf__putc(out, (char)toupper((u8)*type_name));
	buf__puts(out, ");\n");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		u32 value = cursor__u32(&definition);

		if (value)
			buf__printf(out, "\t__uint(%s, %u);\n", fields[i], value);
	}
	buf__printf(out, "} %s SEC(\".maps\");", name);
}

struct error *legacy_maps__check(const struct elf_file *file)
{
	AUTO_VEC raw_symbol_vec symbols = {};
	AUTO_BUF struct buf rewrite = {};

	symtab__read(file, SHT_SYMTAB, &symbols);
	vec__for_each(symbol, &symbols) {
		const char *section = elf_file__section_name(file, symbol->section);

		if (strcmp(section, "maps") == 0 || strncmp(section, "maps/", 5) == 0)
			add_rewrite(symbol->name,
				    cursor__slice(elf_file__section_at(file, symbol->section),
						  symbol->address - elf_file__section_address(
									    file, symbol->section),
						  symbol->size),
				    &rewrite);
	}
	if (!rewrite.len)
		return NULL;
	return error__new(
		"%s has an old-style \"maps\" section, which libbpf no longer loads. Include "
		"<bpf/bpf_helpers.h>, compile with -g, and define its maps like this:%s",
		file->path, buf__string(&rewrite));
}
