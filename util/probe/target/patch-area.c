// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/target/patch-area.h"

#define LONGEST_PATCH_AREA 64 /* bytes */

static bool may_have_one(const struct probe_target *target)
{
	return target->arch && target->arch->machine == EM_AARCH64;
}

u64 patch_area__start(const struct probe_target *target, u64 entry)
{
	const struct raw_symbol *function =
		may_have_one(target) ? probe_target__function_at(target, entry) : NULL;

	return function && entry - function->address <= LONGEST_PATCH_AREA ? function->address :
									     entry;
}

u64 patch_area__end(const struct probe_target *target, const struct raw_symbol *function)
{
	const struct name_index *index = &target->debug.index;
	u64 limit = may_have_one(target) ? min(function->size, LONGEST_PATCH_AREA + 1) : 0;
	u64 nearest = limit;

	for (u32 i = 0; nearest && i < index->header.instance_count; i++)
		if (!index->instances[i].is_inlined)
			nearest = min(nearest, index->instances[i].entry - function->address);
	return function->address + (nearest < limit ? nearest : 0);
}
