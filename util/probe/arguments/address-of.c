// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/address-of.h"

#include <errno.h>

#include "probe/arguments/variable-location.h"
#include "sys/kernel.h"

/* For a kernel without CONFIG_KALLSYMS_ALL, which lists no variables. Returns 0 if it is not known.
 */
static u64 address_by_file(const struct probe_target *target, u64 linked)
{
	size_t section = elf_file__section_of(target->binary, linked);
	const char *name = elf_file__section_name(target->binary, section);
	bool is_module = target->kind == BINARY_MODULE;
	u64 start = is_module ? kernel__module_section(target->module, name) :
				kallsyms__peek(KALLSYMS_PATH, target->base_symbol->name);

	if (!start || !section || strstr(name, "percpu") || starts_with(name, ".init"))
		return 0;
	return start + linked -
	       (is_module ? elf_file__section_address(target->binary, section) :
			    target->base_symbol->address);
}

/* A run sees one load of the kernel and its modules, so it can use their addresses as they are. */
static struct error *locate_kernel_global(struct value *value, struct fetch *fetch)
{
	struct probe_target *target = value->variables->target;
	const char *name = value->variable.name;
	struct place start;
	u64 address = 0;
	size_t count = 0;

	if (!target->may_defer || !value->variable.is_global)
		return error__coded(ENOTSUP,
				    "is an address that changes with each boot or load; use "
				    "--probe of kperf trace or kperf record");
	TRY(variable_location__find(value->variables, &value->variable, 0, 1, &start));
	vec__for_each(symbol, &probe_target__kallsyms(target)->symbols) {
		if (streq(symbol->name, name) &&
		    (start.base == BASE_SYMBOL ||
		     streq(symbol->qualifier ?: "", target->module ?: ""))) {
			address = symbol->address;
			count++;
		}
	}
	if (!count && start.base == BASE_ADDRESS && target->binary)
		address = address_by_file(target, start.number + start.offset);
	if (count > 1 || (s64)address >= 0)
		return error__coded(ENOTSUP, "has no single address in /proc/kallsyms");
	fetch->addend -= start.offset;
	value->place = (struct place){ BASE_CONSTANT, .number = address };
	return NULL;
}

/* A program's global is found from the probe's own address. */
struct error *address_of__fetch(struct value *value, struct fetch *fetch)
{
	const struct variables *variables = value->variables;
	const struct probe_target *target = variables->target;
	struct place *place = &value->place;

	if (variables->are_for_bpf)
		return error__new(
			"cannot be passed to a BPF program; pass the pointer that it starts from");
	fetch->tag = TAG_ADDEND;
	fetch->addend = place->offset;
	fetch->type = place->load_count && value__word_size(value) == 4 ? "x32" : "x64";
	place->offset = 0;
	if (!place__is_constant_address(place))
		return NULL;
	if (target->kind != BINARY_USER)
		return locate_kernel_global(value, fetch);
	if (!target->arch || (value->at_return && !variables->site->is_exit))
		return error__coded(ENOTSUP,
				    "is the address of a global, which a uretprobe cannot find");
	fetch->addend += (s64)(place->number - variables->site->address);
	*place = (struct place){ BASE_REGISTER, .number = target->arch->program_counter };
	return NULL;
}
