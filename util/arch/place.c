// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/place.h"

bool place__is_followed_by(const struct place *place, const struct place *next, u32 bytes)
{
	if (place->base != next->base || place->number != next->number ||
	    place->in_memory != next->in_memory || place->load_count != next->load_count ||
	    memcmp(place->loads, next->loads, place->load_count * sizeof(*place->loads)) != 0)
		return false;
	return place->in_memory ?
		       (u64)next->offset - place->offset == bytes :
		       place->base == BASE_CONSTANT && !place->shift && next->shift == bytes * 8;
}

void place__format(const struct place *place, const struct arch *arch, const char *address,
		   bool in_user_space, struct buf *out)
{
	bool from_address = place->base == BASE_ADDRESS || place->base == BASE_SYMBOL;
	u32 count = place->load_count + place->in_memory;

	for (u32 i = count; i > from_address; i--) {
		s64 offset = i > place->load_count ? place->offset : place->loads[i - 1];

		buf__printf(out, "%c%s%" PRIu64 "(", offset < 0 ? '-' : '+',
			    in_user_space && i == count ? "u" : "",
			    offset < 0 ? -(u64)offset : (u64)offset);
	}
	if (from_address)
		buf__puts(out, address);
	else if (place->base == BASE_CONSTANT)
		buf__printf(out, "\\%" PRId64, (s64)(place->number + (count ? 0 : place->offset)));
	else if (place->base == BASE_RETURN_VALUE)
		buf__puts(out, "$retval");
	else
		buf__printf(out, "%%%s", arch->registers[place->number].name);
	buf__fill(out, ')', count - min(count, from_address));
}
