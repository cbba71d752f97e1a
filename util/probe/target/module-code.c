// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/target/module-code.h"

#include "elf/relocations.h"
#include "io/file.h"
#include "sys/kernel.h"

/* On arm64 the ftrace patch area may start this many bytes before its function. */
#define PATCH_AREA_BEFORE_ENTRY 8

static const char *section_at(const struct elf_file *file, u64 address)
{
	return elf_file__section_name(file, elf_file__section_of(file, address));
}

bool module_code__is_freed(const struct probe_target *target, u64 address)
{
	if (target->is_offline || target->is_live || !target->binary ||
	    !starts_with(section_at(target->binary, address), ".init"))
		return false;

	AUTO_FREE char *state = file__read_text("/sys/module/%s/initstate", target->module);

	return state && !streq(state, "coming");
}

/* Whether the first member of any entry of a table points into the @size bytes at @start. */
static bool table_points_into(const struct elf_file *file, const char *table, u64 entry_size,
			      u64 start, u64 size)
{
	AUTO_VEC relocation_vec relocations = {};
	GElf_Shdr header;
	Elf_Scn *section = elf_file__find_section(file, table, &header);
	u64 base = section ? elf_file__section_address(file, elf_ndxscn(section)) : 0;

	if (section)
		relocations__read(file, base, header.sh_size, &relocations);
	vec__for_each(relocation, &relocations)
		if (!relocation->name && (relocation->address - base) % entry_size == 0 &&
		    relocation->value - start < size)
			return true;
	return false;
}

static bool has_ftrace_call(const struct probe_target *target, const struct raw_symbol *function)
{
	const struct elf_file *file = target->binary;
	u64 size = probe_target__size_of(target, function);

	/* On x86 the second table lists the padding that every function has. */
	return table_points_into(file, "__mcount_loc", 1, function->address, size) ||
	       (file->header.e_machine != EM_X86_64 &&
		table_points_into(file, "__patchable_function_entries", 1,
				  function->address - PATCH_AREA_BEFORE_ENTRY, size));
}

/* A part such as NAME.cold has no ftrace call, and the kernel checks that of NAME. */
static bool is_notrace(const struct probe_target *target, const struct raw_symbol *function)
{
	AUTO_FREE char *stem = xstrndup(function->name, strcspn(function->name, "."));
	const struct raw_symbol *whole =
		streq(stem, function->name) ? NULL : kallsyms__find(&target->symbols, stem);

	return !has_ftrace_call(target, function) && !(whole && has_ftrace_call(target, whole)) &&
	       kernel__refuses_notrace();
}

static const char *function_refusal_reason(const struct probe_target *target,
					   const struct raw_symbol *function)
{
	const char *section = section_at(target->binary, function->address);

	if (streq(section, ".kprobes.text") || streq(section, ".noinstr.text") ||
	    table_points_into(target->binary, "_kprobe_blacklist", 1, function->address, 1))
		return "the module puts it on the kprobe blacklist, with NOKPROBE_SYMBOL, __kprobes or noinstr";
	if (!is_notrace(target, function))
		return NULL;
	if (starts_with(section, ".exit"))
		return "it is __exit code, which is always notrace. Probe a function that it calls, "
		       "or build it without __exit";
	return "it is a notrace function, or its file was built without ftrace. Probe its callers";
}

const char *module_code__refusal_reason(const struct probe_target *target, u64 address)
{
	const struct elf_file *file = target->binary;

	if (target->kind != BINARY_MODULE || target->is_live || !file)
		return NULL;

	const struct raw_symbol *function = probe_target__function_at(target, address);
	const char *reason = function ? function_refusal_reason(target, function) : NULL;

	if (reason)
		return reason;
	if (table_points_into(file, "__jump_table", 16, address, 1) ||
	    table_points_into(file, ".static_call_sites", 8, address, 1))
		return "the kernel patches the instruction there, for a static branch or call such as "
		       "that of pr_debug() or a tracepoint. Probe a line near it";
	if (table_points_into(file, "__bug_table", 1, address, 1))
		return "the instruction there is the trap of a BUG() or WARN(). Probe a line near it";
	return NULL;
}
