// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/target/module-data.h"

#include <errno.h>

#include "base/intern.h"
#include "elf/module.h"
#include "io/file.h"
#include "sys/kernel.h"

/* A section's address is written in unsigned decimal, which tells it from one that a user typed. */
#define BY_ADDRESS "(\\18446"

/* The kernel allocates these apart, and keeps the order of the sections within each. */
enum region {
	REGION_OTHER,
	REGION_WRITABLE,
	REGION_READ_ONLY,
	REGION_BY_VERSION, /* writable in some kernels, and elsewhere in others */
};

/* The symbols in the running kernel that have the name of one of the module's. */
struct name_use {
	u32 in_file;
	bool is_listed; /* the module's own symbol has been seen in kallsyms */
	bool is_shared, is_hidden;
};

struct name_uses {
	struct intern_table names;
	VEC(struct name_use) all; /* by the id of the name */
};

static enum region region_of(const struct elf_file *file, size_t index, GElf_Shdr *header)
{
	const char *name = elf_file__section_name(file, index);

	if (!gelf_getshdr(elf_getscn(file->elf, index), header) ||
	    (header->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) != SHF_ALLOC ||
	    module__is_sized_by_loader(name) || starts_with(name, ".init") ||
	    starts_with(name, "__version") || streq(name, ".modinfo") ||
	    streq(name, ".data..percpu") || streq(name, ".data..ro_after_init") ||
	    streq(name, "__jump_table"))
		return REGION_OTHER;
	if (!(header->sh_flags & SHF_WRITE))
		return REGION_READ_ONLY;
	return streq(name, ".static_call_sites") || starts_with(name, ".codetag") ||
			       starts_with(name, ".exit") ?
		       REGION_BY_VERSION :
		       REGION_WRITABLE;
}

static u64 offset_in_region(const struct elf_file *file, size_t section, bool with_uncertain)
{
	GElf_Shdr header;
	enum region wanted = region_of(file, section, &header);
	u64 start = 0, end = 0;

	for (size_t i = 1; i <= section; i++) {
		enum region region = region_of(file, i, &header);

		if (region == REGION_BY_VERSION && with_uncertain)
			region = REGION_WRITABLE;
		if (region != wanted)
			continue;
		start = ALIGN_UP(end, max(header.sh_addralign, 1));
		end = start + header.sh_size;
	}
	return start;
}

/* How far apart two sections start in memory. False if that is not the same in every load. */
static bool section_distance(const struct elf_file *file, size_t from, size_t to, u64 *distance)
{
	GElf_Shdr header;
	enum region region = region_of(file, from, &header);

	*distance = 0;
	if (from == to)
		return true;
	if (region != region_of(file, to, &header) ||
	    (region != REGION_WRITABLE && region != REGION_READ_ONLY))
		return false;
	*distance = offset_in_region(file, to, true) - offset_in_region(file, from, true);
	return *distance == offset_in_region(file, to, false) - offset_in_region(file, from, false);
}

static bool is_loaded(const struct probe_target *target)
{
	struct build_id running = kernel__module_build_id(target->module);

	return target->id.size ? build_id__matches(&running, &target->id) :
				 kernel__has_module(target->module);
}

static struct name_use *find_use(const struct name_uses *uses, const char *name)
{
	u32 id;

	return intern__find(&uses->names, name, strlen(name), &id) ? &uses->all.items[id] : NULL;
}

/* kallsyms is in the order that the kernel searches. A module yet to be loaded will be newest. */
static void read_uses(struct probe_target *target, bool loaded, struct name_uses *uses)
{
	u32 id;

	vec__for_each(symbol, &target->symbols) {
		if (intern__insert(&uses->names, symbol->name, strlen(symbol->name), &id))
			vec__push(&uses->all, {});
		uses->all.items[id].in_file++;
	}
	vec__for_each(symbol, &probe_target__kallsyms(target)->symbols) {
		struct name_use *use = find_use(uses, symbol->name);

		if (use && symbol->qualifier && streq(symbol->qualifier, target->module)) {
			use->is_listed = true;
		} else if (use) {
			use->is_shared = true;
			use->is_hidden |= !symbol->qualifier || (loaded && !use->is_listed);
		}
	}
}

static void name_uses__free(struct name_uses *uses)
{
	intern__free(&uses->names);
	vec__free(&uses->all);
}

/*
 * The best symbol that the kernel resolves to this module, at a fixed distance from @variable.
 * Without CONFIG_KALLSYMS_ALL it knows a module's variables only while it loads the module.
 */
static const struct raw_symbol *find_base_symbol(struct probe_target *target, u64 variable,
						 size_t section)
{
	GUARD(name_uses__free) struct name_uses uses = {};
	const struct raw_symbol *best = NULL;
	bool loaded = is_loaded(target);
	int best_rank = -1;
	u64 unused;

	read_uses(target, loaded, &uses);
	vec__for_each(symbol, &target->symbols) {
		const struct name_use *use = find_use(&uses, symbol->name);
		int rank = (symbol->section == section) * 4 + !use->is_shared * 2 +
			   (symbol->address == variable);

		if (rank <= best_rank || use->in_file > 1 || use->is_hidden ||
		    (loaded && !use->is_listed) || strpbrk(symbol->name, "+-:") ||
		    *symbol->name == '.' ||
		    !section_distance(target->binary, symbol->section, section, &unused))
			continue;
		best = symbol;
		best_rank = rank;
	}
	return best;
}

struct error *module_data__format_fetch(struct probe_target *target, u64 variable, s64 offset,
					struct buf *out)
{
	const struct elf_file *file = target->binary;
	size_t section = elf_file__section_of(file, variable);
	const char *section_name = elf_file__section_name(file, section);
	u64 inside = variable - elf_file__section_address(file, section) + offset, distance;

	if (strstr(section_name, "percpu"))
		return error__coded(ENOTSUP,
				    "is a per-CPU variable, and a probe cannot find a CPU's copy");
	if (starts_with(section_name, ".init") && is_loaded(target))
		return error__coded(ENOTSUP,
				    "is __initdata, which was freed once the module had loaded");

	const struct raw_symbol *base_symbol = find_base_symbol(target, variable, section);

	if (base_symbol && section_distance(file, base_symbol->section, section, &distance)) {
		distance -= base_symbol->address -
			    elf_file__section_address(file, base_symbol->section);
		buf__printf(out, "@%s%+" PRId64, base_symbol->name, (s64)(distance + inside));
		return NULL;
	}

	u64 start = is_loaded(target) ? kernel__module_section(target->module, section_name) : 0;

	if (!start)
		return error__coded(
			ENOTSUP,
			"cannot be named to the kernel: each symbol near it has a "
			"namesake, or is not in kallsyms. Load the module first, and probe it as root");
	buf__printf(out, "%+" PRId64 "(\\%" PRIu64 ")", (s64)inside, start);
	return NULL;
}

struct error *module_data__format_import(struct probe_target *target, const char *name, s64 offset,
					 struct buf *out)
{
	const raw_symbol_vec *symbols = &probe_target__kallsyms(target)->symbols;
	const struct raw_symbol *exported = NULL;
	const struct raw_symbol *text =
		kallsyms__find(symbols, "_text") ?: kallsyms__find(symbols, "_stext");
	bool is_hidden = probe_target__count_named(target, name), met_private = false;

	vec__for_each(symbol, symbols) {
		if (!streq(symbol->name, name))
			continue;
		if (symbol->binding != STB_LOCAL && !exported) {
			exported = symbol;
			is_hidden |= met_private;
		} else {
			met_private = true;
			is_hidden |= !symbol->qualifier;
		}
	}
	if (!is_hidden)
		buf__printf(out, "@%s%+" PRId64, name, offset);
	else if (exported && !exported->qualifier && text && text->address)
		buf__printf(out, "@%s%+" PRId64, text->name,
			    (s64)(exported->address - text->address) + offset);
	else
		return error__coded(
			ENOTSUP, "is imported, and the kernel would read a private variable of the "
				 "same name. Probe the module that defines it");
	return NULL;
}

bool module_data__is_by_address(const char *arguments)
{
	return strstr(arguments, BY_ADDRESS);
}

static bool is_section_start(const char *module, u64 address)
{
	AUTO_FREE char *dir = xasprintf("/sys/module/%s/sections", module);
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	error__free(file__list_directory(dir, &arena, &names));
	vec__for_each(name, &names)
		if (kernel__module_section(module, *name) == address)
			return true;
	return false;
}

bool module_data__is_current(const char *module, const char *arguments)
{
	for (const char *at = arguments; (at = strstr(at, BY_ADDRESS)); at++)
		if (!is_section_start(module, strtoull(at + strlen("(\\"), NULL, 10)))
			return false;
	return true;
}
