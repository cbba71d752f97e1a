// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"
#include "builtin.h"
#include "data/format.h"
#include "elf/kallsyms.h"
#include "elf/module.h"
#include "io/log.h"
#include "output/stdout.h"
#include "sys/kernel.h"

struct span {
	u64 start, end;
};

/* A symbol of the running kernel, and the same in its file. */
struct found_symbol {
	struct span in_memory, in_file;
	const char *path;
};

/* kallsyms has no sizes. A module's sections lie apart, so its symbols end with their page. */
static u64 find_end(const struct kallsyms *sorted, const struct raw_symbol *symbol)
{
	const struct raw_symbol *next = symbol, *end = sorted->symbols.items + sorted->symbols.len;

	while (next < end && next->address == symbol->address)
		next++;
	if (next < end && streq(next->qualifier ?: "", symbol->qualifier ?: "") &&
	    next->is_code == symbol->is_code)
		return next->address;
	return min(next < end ? next->address : UINT64_MAX,
		   ALIGN_UP(symbol->address + 1, SMALLEST_PAGE));
}

/* Of two static functions with one name, the one at the same offset in its section is meant. */
static void find_in_file(const struct elf_file *file, const struct raw_symbol *wanted,
			 struct found_symbol *found)
{
	AUTO_VEC raw_symbol_vec symbols = {};
	GElf_Shdr header;

	symtab__read(file, SHT_SYMTAB, &symbols);
	vec__for_each(symbol, &symbols) {
		if (!streq(symbol->name, wanted->name) ||
		    !gelf_getshdr(elf_getscn(file->elf, symbol->section), &header))
			continue;

		u64 offset = symbol->address - elf_file__section_address(file, symbol->section);
		u64 section = kernel__module_section(wanted->qualifier,
						     elf_file__section_name(file, symbol->section));

		if (section && section + offset != wanted->address)
			continue;
		if (symbol->size)
			found->in_memory.end = wanted->address + symbol->size;
		found->in_file.start = header.sh_offset + offset;
		found->in_file.end = found->in_file.start + found->in_memory.end - wanted->address;
	}
}

static void find_in_module(const struct raw_symbol *symbol, struct arena *arena,
			   struct found_symbol *found)
{
	struct build_id loaded = kernel__module_build_id(symbol->qualifier);
	AUTO_VEC string_vec paths = {};

	found->path = arena__printf(arena, "[%s]", symbol->qualifier);
	kernel__installed_modules("", arena, &paths);
	vec__for_each(path, &paths) {
		AUTO_FREE char *name = module__name_from_path(*path);
		AUTO_ELF struct elf_file *file = NULL;

		if (!streq(name, symbol->qualifier))
			continue;
		if (!failed(elf_file__open(*path, &file)) &&
		    build_id__matches(&loaded, &file->build_id)) {
			found->path = *path;
			find_in_file(file, symbol, found);
			return;
		}
		log__debug("%s is not the module that is loaded", *path);
	}
	log__debug("No file of the module %s is installed", symbol->qualifier);
}

static void print_symbol(const struct kallsyms *sorted, const struct raw_symbol *symbol,
			 struct buf *out)
{
	AUTO_ARENA struct arena arena = {};
	struct span span = { symbol->address, find_end(sorted, symbol) };
	struct found_symbol found = { span, span, KERNEL_NAME };

	if (symbol->qualifier)
		find_in_module(symbol, &arena, &found);
	buf__text(out, arena__printf(&arena, "%s: [%s] %s", symbol->name,
				     symbol->qualifier ?: "kernel", found.path));
	buf__printf(out, " %#" PRIx64 "-%#" PRIx64 " (%#" PRIx64 "-%#" PRIx64 ")\n",
		    found.in_memory.start, found.in_memory.end, found.in_file.start,
		    found.in_file.end);
}

/* Returns false if there is none. */
static bool print_named(const struct kallsyms *sorted, const char *name, struct buf *out)
{
	size_t before = out->len;

	vec__for_each(symbol, &sorted->symbols)
		if (streq(symbol->name, name))
			print_symbol(sorted, symbol, out);
	if (out->len > before)
		return true;
	buf__text(out, name);
	buf__puts(out, ": not found\n");
	return false;
}

struct error *cmd_kallsyms(const struct invocation *invocation)
{
	unsigned int verbose = 0;
	const struct option options[] = {
		OPT_COUNT('v', "verbose", &verbose,
			  "say what was read, and why a file was not used"),
		{},
	};
	AUTO_KALLSYMS struct kallsyms kallsyms = {};
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	AUTO_BUF struct buf out = {};
	bool found_all = true;

	TRY(command__parse(invocation, SYNTAX("kperf kallsyms [OPTIONS] SYMBOL...", options,
					      OPERANDS_ANYWHERE)));
	log__set_level(verbose, false);
	for (const char **list = invocation->args; *list; list++)
		text__split_list(&arena, *list, &names);
	if (!names.len)
		return error__usage("name a symbol");
	TRY(kallsyms__read(&kallsyms, KALLSYMS_PATH));
	if (kallsyms.hidden)
		return error__new("the kernel hides its addresses from you. Run as root, or lower "
				  "kernel.kptr_restrict and kernel.perf_event_paranoid.");
	log__debug("Read %zu symbols from " KALLSYMS_PATH, kallsyms.symbols.len);
	symtab__sort(&kallsyms.symbols);
	vec__for_each(name, &names)
		found_all &= print_named(&kallsyms, *name, &out);
	TRY(buf__flush(&out));
	return found_all ? NULL : error__exit(STATUS_FAILURE);
}
