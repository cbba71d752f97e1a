// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/sites/site.h"

#include "probe/target/patch-area.h"

const struct scope *site__scope(struct probe_target *target, struct site *site)
{
	if (site->scope || site->is_statement || !probe_target__index(target))
		return site->scope;
	if (site->instance)
		return site->scope = scope__of_instance(target->debug.info, site->instance);

	const struct raw_symbol *function = probe_target__function_at(target, site->address);
	u64 entry = function ? patch_area__end(target, function) : site->address;

	return site->scope =
		       scope__of_address(target->debug.info, entry, max(site->address, entry));
}

void site__move_across(struct site *site, const struct instruction *instruction, u64 address)
{
	site->address = address;
	site->changed_registers |= instruction->effects.written;
	site->changes_memory |= instruction->effects.stores || instruction->flow == FLOW_CALL ||
				instruction->flow == FLOW_UNKNOWN;
	site->latest_address = 0;
}

size_t sites__count_in_point(const site_vec *sites, size_t first)
{
	size_t count = 1;

	while (first + count < sites->len &&
	       sites->items[first + count].point_id == sites->items[first].point_id)
		count++;
	return count;
}
