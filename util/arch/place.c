// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/place.h"

#include "base/text.h"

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
	else if (place->base == BASE_CURRENT)
		buf__puts(out, FETCH_CURRENT);
	else if (place->base == BASE_FETCH)
		buf__puts(out, place->symbol);
	else
		buf__printf(out, "%%%s", arch->registers[place->number].name);
	buf__fill(out, ')', count - min(count, from_address));
}

static bool parse_base(const char *text, const struct arch *arch, struct place *place)
{
	char *end;

	if (*text == '\\') {
		*place = (struct place){ BASE_CONSTANT, .number = strtoull(text + 1, &end, 0) };
		return end > text + 1 && !*end;
	}
	if (*text != '%') {
		*place = (struct place){ BASE_FETCH, .symbol = text };
		return *text;
	}
	for (u32 i = 0; arch && i < arch->register_count; i++) {
		if (streq(text + 1, arch->registers[i].name)) {
			*place = (struct place){ BASE_REGISTER, .number = i };
			return true;
		}
	}
	return false;
}

bool place__parse(const char *text, const struct arch *arch, struct arena *arena,
		  struct place *place)
{
	char *rest = arena__strdup(arena, text), *end = strchr(rest, '\0');
	s64 offsets[PLACE_MAX_LOADS];
	u32 count = 0;

	for (; (*rest == '+' || *rest == '-') && rest[1] != 'u'; rest++) {
		if (count == PLACE_MAX_LOADS)
			return false;
		offsets[count++] = strtoll(rest, &rest, 0);
		if (*rest != '(' || *--end != ')')
			return false;
		*end = '\0';
	}
	if (!parse_base(rest, arch, place))
		return false;
	while (count--) {
		place__follow(place);
		place__add(place, offsets[count]);
	}
	return true;
}
