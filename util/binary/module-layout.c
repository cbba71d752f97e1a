// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/module-layout.h"

#include "base/intern.h"
#include "base/text.h"
#include "elf/module.h"
#include "io/file.h"
#include "sys/kernel.h"

/* The sections of a report. An address is 0 for a name that it lacks. */
struct reported {
	u64 start;
	struct intern_table names;
	u64_vec addresses;
};

#define AUTO_REPORTED GUARD(reported__free)

static u64 loaded_address(const char *name)
{
	AUTO_VEC loaded_module_vec modules = {};
	AUTO_ARENA struct arena arena = {};

	kernel__read_modules(MODULES_PATH, &arena, &modules);
	vec__for_each(module, &modules)
		if (streq(module->name, name))
			return module->address;
	return 0;
}

static void report_sections(const char *module, const string_vec *names, bool of_code,
			    struct buf *out)
{
	vec__for_each(name, names) {
		bool is_code = strstr(*name, "text") || module__is_sized_by_loader(*name);
		u64 address = is_code == of_code ? kernel__module_section(module, *name) : 0;

		if (address && !strchr(*name, '\n'))
			buf__printf(out, "%" PRIx64 " %s\n", address, *name);
	}
}

/* Code comes first, since a recording may have room for only a part. */
char *module_layout__report(const char *name, const struct build_id *id)
{
	AUTO_FREE char *dir = xasprintf("/sys/module/%s/sections", name);
	struct build_id loaded = kernel__module_build_id(name);
	u64 start = build_id__matches(id, &loaded) ? loaded_address(name) : 0;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	AUTO_BUF struct buf out = {};

	if (!start || failed(file__list_directory(dir, &arena, &names)))
		return NULL;
	buf__printf(&out, "%" PRIx64 "\n", start);

	size_t heading = out.len;

	report_sections(name, &names, true, &out);
	report_sections(name, &names, false, &out);
	/* It may have been loaded again meanwhile. */
	return out.len > heading && loaded_address(name) == start ? buf__detach(&out) : NULL;
}

static struct reported reported__parse(const char *report)
{
	AUTO_FREE char *copy = xstrdup(report ?: "");
	char *rest = copy, *name;
	struct reported reported = { .start = strtoull(text__next_line(&rest) ?: "", NULL, 16) };
	u32 id;

	for (const char *line; (line = text__next_line(&rest));) {
		u64 address = strtoull(line, &name, 16);

		if (*name++ == ' ' && intern__insert(&reported.names, name, strlen(name), &id))
			vec__push(&reported.addresses, address);
	}
	return reported;
}

static u64 reported__address(const struct reported *reported, const char *name)
{
	u32 id;

	return intern__find(&reported->names, name, strlen(name), &id) ?
		       reported->addresses.items[id] :
		       0;
}

static void reported__free(struct reported *reported)
{
	intern__free(&reported->names);
	vec__free(&reported->addresses);
}

static bool read_header(const struct module_layout *layout, size_t index, GElf_Shdr *header)
{
	return gelf_getshdr(elf_getscn(layout->file->elf, index), header);
}

/* The loader makes its own sections executable, whatever the file says. */
static bool is_code(const char *name, const GElf_Shdr *header)
{
	return module__is_sized_by_loader(name) ||
	       (header->sh_flags & SHF_ALLOC && header->sh_flags & SHF_EXECINSTR);
}

static void place(struct module_layout *layout, size_t index, u64 address)
{
	GElf_Shdr header;

	if (read_header(layout, index, &header) && header.sh_flags & SHF_ALLOC && header.sh_size)
		vec__push(&layout->sections,
			  { address, header.sh_size, elf_file__section_address(layout->file, index),
			    index });
}

static int compare_addresses(const void *a, const void *b)
{
	return compare(((const struct placed_section *)a)->address,
		       ((const struct placed_section *)b)->address);
}

/* A section that is not reported follows the one before, if it is known where that ends. */
void module_layout__place_code(struct module_layout *layout, const char *report, bool unloads)
{
	AUTO_REPORTED struct reported reported = reported__parse(report);
	bool is_known = true;
	GElf_Shdr header;
	u64 offset = 0;

	for (size_t i = 1; read_header(layout, i, &header); i++) {
		const char *name = elf_file__section_name(layout->file, i);
		u64 address = reported__address(&reported, name);

		if (!is_code(name, &header) || starts_with(name, ".init") ||
		    (!unloads && starts_with(name, ".exit")))
			continue;
		offset = address ? address - reported.start :
				   ALIGN_UP(offset, max(header.sh_addralign, 1));
		is_known = (is_known || address) && !module__is_sized_by_loader(name);
		if (is_known)
			place(layout, i, layout->start + offset);
		offset += header.sh_size;
	}
	vec__sort(&layout->sections, compare_addresses);
}

/* The mapping starts at .init.text, or at the first page of all __init code. */
void module_layout__place_init(struct module_layout *layout, const char *report)
{
	AUTO_REPORTED struct reported reported = reported__parse(report);
	u64 address = reported__address(&reported, ".init.text");
	bool is_first = true;
	GElf_Shdr header;

	for (size_t i = 1; read_header(layout, i, &header); i++) {
		const char *name = elf_file__section_name(layout->file, i);

		if (!streq(name, ".init.text"))
			is_first &= !(starts_with(name, ".init") && is_code(name, &header));
		else if (address - layout->start < SMALLEST_PAGE)
			place(layout, i, address);
		else if (is_first)
			place(layout, i, layout->start);
	}
}

/* The address of a per-CPU section is no variable's. */
void module_layout__place_data(struct module_layout *layout, const char *report)
{
	AUTO_REPORTED struct reported reported = reported__parse(report);
	GElf_Shdr header;

	for (size_t i = 1; reported.start == layout->start && read_header(layout, i, &header);
	     i++) {
		const char *name = elf_file__section_name(layout->file, i);
		u64 address = reported__address(&reported, name);

		if (address && !is_code(name, &header) && !starts_with(name, ".init") &&
		    !strstr(name, "percpu"))
			place(layout, i, address);
	}
	vec__sort(&layout->sections, compare_addresses);
}

static bool lacks_place(const struct module_layout *layout, const struct raw_symbol *symbol)
{
	const char *name = elf_file__section_name(layout->file, symbol->section);

	if (symbol->type != STT_FUNC || starts_with(name, ".init") || starts_with(name, ".exit"))
		return false;
	vec__for_each(section, &layout->sections)
		if (section->index == symbol->section)
			return false;
	return true;
}

bool module_layout__lacks_code(const struct module_layout *layout, const raw_symbol_vec *symbols)
{
	vec__for_each(symbol, symbols)
		if (lacks_place(layout, symbol))
			return true;
	return false;
}

static const struct raw_symbol *find_only(const raw_symbol_vec *symbols, const char *name)
{
	const struct raw_symbol *found = NULL;

	vec__for_each(symbol, symbols) {
		if (!streq(symbol->name, name))
			continue;
		if (found)
			return NULL;
		found = symbol;
	}
	return found;
}

void module_layout__place_by_symbols(struct module_layout *layout, const raw_symbol_vec *symbols,
				     const raw_symbol_vec *listed, u64 bias)
{
	vec__for_each(symbol, symbols) {
		const struct raw_symbol *same =
			lacks_place(layout, symbol) ? find_only(listed, symbol->name) : NULL;

		if (same && find_only(symbols, symbol->name))
			place(layout, symbol->section,
			      same->address + bias - symbol->address +
				      elf_file__section_address(layout->file, symbol->section));
	}
	vec__sort(&layout->sections, compare_addresses);
}

u64 module_layout__link_address(const struct module_layout *layout, u64 address)
{
	const struct placed_section *all = layout->sections.items;
	size_t end = partition_point(i, layout->sections.len, all[i].address <= address);

	return end && address - all[end - 1].address < all[end - 1].size ?
		       address - all[end - 1].address + all[end - 1].link_address :
		       address;
}

bool module_layout__is_as_linked(const struct module_layout *layout)
{
	GElf_Shdr header;

	vec__for_each(section, &layout->sections)
		if (read_header(layout, section->index, &header) &&
		    header.sh_flags & SHF_EXECINSTR &&
		    section->address - layout->start != section->link_address)
			return false;
	return true;
}

void module_layout__free(struct module_layout *layout)
{
	vec__free(&layout->sections);
}
