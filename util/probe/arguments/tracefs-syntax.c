// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/tracefs-syntax.h"

#include <errno.h>

#include "base/text.h"
#include "probe/target/module-code.h"
#include "probe/target/module-data.h"

static struct error *locate_in_program(const struct probe_target *target, const struct site *site,
				       struct buf *out)
{
	u64 offset;

	if (!elf_file__address_to_offset(target->binary, site->address, &offset))
		return error__coded(
			ENXIO, "cannot probe '%s': its address %#" PRIx64 " is in no segment of %s",
			site->function, site->address, target->path);
	buf__printf(out, "%#" PRIx64, offset);
	return NULL;
}

/* When kptr_restrict hides the addresses, only a unique name can identify a function. */
static struct error *locate_by_name(const struct probe_target *target, const struct site *site,
				    struct buf *out)
{
	if (probe_target__count_named(target, site->symbol->name) > 1)
		return error__new(
			"several functions are called '%s', and the kernel hides their addresses from you. "
			"Run as root, or name the kernel's file with -k.",
			site->function);
	buf__printf(out, "%s%s%s+%" PRIu64, target->module ?: "", target->module ? ":" : "",
		    site->symbol->name, site->offset);
	return NULL;
}

/* The kernel refuses a name that several functions have, but takes an offset from _text. */
static struct error *locate_in_kernel(struct probe_target *target, const struct site *site,
				      struct buf *out)
{
	bool by_name = target->is_offline && target->path;
	const struct raw_symbol *function =
		by_name ? site->symbol ?: probe_target__function_at(target, site->address) : NULL;

	/* As perf does, a definition that is only printed from a file keeps the function's name. */
	if (function && probe_target__count_named(target, function->name) == 1) {
		buf__printf(out, "%s+%" PRIu64, function->name, site->address - function->address);
		return NULL;
	}
	if (!target->text_end) {
		const struct raw_symbol *end = kallsyms__find(&target->symbols, "_etext");

		target->text_end = end ? end->address : UINT64_MAX;
	}
	if (site->address < target->base_symbol->address || site->address >= target->text_end)
		return error__coded(ENXIO,
				    "cannot probe '%s' at %#" PRIx64
				    ": that is start-up code, which the kernel "
				    "frees once it has booted",
				    site->function, site->address);
	buf__printf(out, "%s+%" PRIu64, target->base_symbol->name,
		    site->address - target->base_symbol->address);
	return NULL;
}

static struct error *locate_in_module(const struct probe_target *target, const struct site *site,
				      struct buf *out)
{
	const struct raw_symbol *function =
		site->symbol ?: probe_target__function_at(target, site->address);

	if (module_code__is_freed(target, site->address))
		return error__coded(
			ENXIO,
			"cannot probe '%s' in the __init code of %s: the kernel freed "
			"that once the module had loaded. Add the probe before loading it",
			site->function, target->title);
	/* Sections move apart when the module is loaded, so only a name in the same one will do. */
	for (size_t i = function ? function - target->symbols.items + 1 : 0; i--;) {
		const struct raw_symbol *base_symbol = &target->symbols.items[i];

		if (base_symbol->is_code && base_symbol->section == function->section &&
		    !starts_with(base_symbol->name, ".L") &&
		    probe_target__count_named(target, base_symbol->name) == 1) {
			buf__printf(out, "%s:%s+%" PRIu64, target->module, base_symbol->name,
				    site->address - base_symbol->address);
			return NULL;
		}
	}
	if (target->is_live) {
		buf__printf(out, "%#" PRIx64, site->address);
		return NULL;
	}
	return error__coded(
		ENOTUNIQ,
		"cannot probe the first '%s' in %s: no name before it is unique in the module. "
		"Give one of the functions another name.",
		site->function, target->title);
}

struct error *tracefs_syntax__location(struct probe_target *target, const struct site *site,
				       struct buf *out)
{
	if (target->kind == BINARY_USER)
		return locate_in_program(target, site, out);
	if (target->is_live && target->kallsyms.hidden)
		return locate_by_name(target, site, out);
	return target->module ? locate_in_module(target, site, out) :
				locate_in_kernel(target, site, out);
}

/* Appends a load from @offset bytes after the place's base, which is an address. */
static struct error *add_address(struct probe_target *target, const struct site *site,
				 const struct place *place, s64 offset, struct buf *out)
{
	u64 site_offset = 0;

	if (place->base == BASE_SYMBOL && target->kind == BINARY_MODULE) {
		return module_data__format_import(target, place->symbol, offset, out);
	} else if (place->base == BASE_SYMBOL) {
		buf__printf(out, "@%s%+" PRId64, place->symbol, offset);
	} else if (target->kind == BINARY_MODULE) {
		return module_data__format_fetch(target, place->number, offset, out);
	} else if (target->kind == BINARY_KERNEL) {
		if (strstr(elf_file__section_name(
				   target->binary,
				   elf_file__section_of(target->binary, place->number)),
			   "percpu"))
			return error__coded(
				ENOTSUP,
				"is a per-CPU variable, and a probe cannot find a CPU's copy");
		buf__printf(out, "@%s%+" PRId64, target->base_symbol->name,
			    (s64)(place->number - target->base_symbol->address) + offset);
	} else {
		/*
		 * The kernel resolves @+OFFSET as if the whole file were mapped like the probed
		 * segment.
		 */
		elf_file__address_to_offset(target->binary, site->address, &site_offset);
		buf__printf(out, "@+%" PRId64,
			    (s64)(place->number - site->address + site_offset) + offset);
	}
	return NULL;
}

struct error *tracefs_syntax__fetch(struct probe_target *target, const struct site *site,
				    const struct fetch *fetch, struct buf *out)
{
	struct place place = fetch->place;
	AUTO_BUF struct buf address = {};

	if (place.base == BASE_ADDRESS || place.base == BASE_SYMBOL)
		TRY(add_address(target, site, &place, place__first_offset(&place), &address));
	if (place.base == BASE_RETURN_VALUE && site->is_exit) {
		place.base = BASE_REGISTER;
		place.number = target->arch->return_value;
	}
	place__format(&place, target->arch, buf__string(&address), fetch->in_user_space, out);
	return NULL;
}
