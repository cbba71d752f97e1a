// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/locate.h"

#include <errno.h>

#include "base/text.h"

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

/* Without addresses, all there is to go by is a name that only one function has. */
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

/* The kernel refuses a name that several functions have, but takes an offset from its start. */
static struct error *locate_in_kernel(struct probe_target *target, const struct site *site,
				      struct buf *out)
{
	if (!target->text_end) {
		const struct raw_symbol *end = kallsyms__find(&target->symbols, "_etext");

		target->text_end = end ? end->address : UINT64_MAX;
	}
	if (site->address < target->anchor->address || site->address >= target->text_end)
		return error__coded(ENXIO,
				    "cannot probe '%s' at %#" PRIx64
				    ": that is start-up code, which the kernel "
				    "frees once it has booted",
				    site->function, site->address);
	buf__printf(out, "%s+%" PRIu64, target->anchor->name,
		    site->address - target->anchor->address);
	return NULL;
}

static struct error *locate_in_module(const struct probe_target *target, const struct site *site,
				      struct buf *out)
{
	const struct raw_symbol *function =
		site->symbol ?: probe_target__function_at(target, site->address);

	/* Sections move apart when the module is loaded, so only a name in the same one will do. */
	for (size_t i = function ? function - target->symbols.items + 1 : 0; i--;) {
		const struct raw_symbol *anchor = &target->symbols.items[i];

		if (anchor->is_code && anchor->section == function->section &&
		    !starts_with(anchor->name, ".L") &&
		    probe_target__count_named(target, anchor->name) == 1) {
			buf__printf(out, "%s:%s+%" PRIu64, target->module, anchor->name,
				    site->address - anchor->address);
			return NULL;
		}
	}
	if (target->is_live) {
		buf__printf(out, "%#" PRIx64, site->address);
		return NULL;
	}
	return error__coded(
		ENXIO,
		"cannot probe the first '%s' in %s: no name before it is unique in the module",
		site->function, target->title);
}

struct error *locate__site(struct probe_target *target, const struct site *site, struct buf *out)
{
	if (target->kind == BINARY_USER)
		return locate_in_program(target, site, out);
	if (target->is_live && target->kallsyms.hidden)
		return locate_by_name(target, site, out);
	return target->module ? locate_in_module(target, site, out) :
				locate_in_kernel(target, site, out);
}
