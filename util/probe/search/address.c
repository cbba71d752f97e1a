// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/address.h"

#include "io/log.h"
#include "probe/sites/site-check.h"

bool address__is_in_spec(const struct probe_spec *spec)
{
	u64 number;

	return spec->function && starts_with(spec->function, "0x") &&
	       text__to_u64(spec->function, &number);
}

static bool starts_function(const struct probe_target *target, u64 address)
{
	struct function_bounds function;

	return target_code__function_at(target, address, &function) && function.start == address;
}

/* nm and disassemblers show addresses, and perf and tracefs take offsets in the file. */
static u64 to_program_address(struct site_finder *finder, u64 number)
{
	const struct probe_target *target = finder->target;
	u64 other;

	if (!elf_file__offset_to_address(target->binary, number, &other) || other == number ||
	    failed(site_check__address(&finder->graphs.code, other)))
		return number;
	if (!target_code__is_executable(target, number))
		return other;

	bool is_offset = starts_function(target, other) && !starts_function(target, number);

	if (is_offset || !starts_function(target, number) || starts_function(target, other))
		log__warn(
			"%#" PRIx64
			" is both an address and an offset in %s, and is taken as the %s; the code at that offset has the address %#" PRIx64,
			number, target->title, is_offset ? "offset" : "address", other);
	return is_offset ? other : number;
}

/* KASLR has moved the running kernel from the addresses in vmlinux. */
static u64 to_kernel_address(const struct probe_target *target, u64 number)
{
	u64 start = target->kind == BINARY_KERNEL && !target->is_live &&
				    !(target->is_offline && target->path) ?
			    kallsyms__peek(KALLSYMS_PATH, target->base_symbol->name) :
			    0;

	return start ? number - start + target->base_symbol->address : number;
}

struct error *address__find(struct site_finder *finder, site_vec *sites)
{
	struct probe_target *target = finder->target;
	const struct probe_spec *spec = finder->spec;
	bool is_program = target->kind == BINARY_USER;
	u64 number = strtoull(spec->function, NULL, 16);

	if (spec->offset || spec->file || spec->has_line)
		return error__new("an address takes no offset, line or file");

	u64 address =
		is_program ? to_program_address(finder, number) : to_kernel_address(target, number);
	const struct raw_symbol *symbol = probe_target__function_at(target, address);
	AUTO_ERROR struct error *err =
		is_program ? site_check__address(&finder->graphs.code, address) : NULL;

	if (err)
		return error__new("%s %s", spec->function, err->message);
	if (!is_program && (!symbol || (target->is_live && target->kallsyms.hidden)))
		return error__new("%s is in no function of %s", spec->function, target->title);
	if (spec->is_return &&
	    !(is_program ? starts_function(target, address) : symbol->address == address))
		return error__new("%%return needs the start of a function, and %s is inside one",
				  spec->function);

	struct site *site = vec__push(
		sites, { address, arena__printf(&target->arena, "abs_%" PRIx64, number), symbol,
			 symbol ? address - symbol->address : 0, .is_fixed = !spec->is_return });

	site_check__find_host(finder, site);
	return NULL;
}
