// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/length.h"

#define MAX_LENGTH 15

enum opcode_map {
	MAP_NONE,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A
};

static bool is_prefix(u8 byte)
{
	return (byte & 0xf0) == 0x40 ||
	       (byte && strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", byte));
}

/* Steps over all that comes before the opcode. */
static unsigned int read_map(struct cursor *bytes)
{
	u8 first, second;

	do {
		first = cursor__u8(bytes);
	} while (is_prefix(first));

	struct cursor after_first = *bytes;

	second = cursor__u8(bytes);
	switch (first) {
	case 0xc5: /* VEX, in two bytes */
		return MAP_0F;
	case 0xc4: /* in three */
		cursor__u8(bytes);
		return second & 0x1f;
	case 0x62: /* EVEX */
		cursor__u16(bytes);
		return second & 7;
	case 0x0f:
		if (second == 0x38 || second == 0x3a)
			return second == 0x38 ? MAP_0F38 : MAP_0F3A;
		*bytes = after_first;
		return MAP_0F;
	default:
		return MAP_NONE;
	}
}

static void skip_operand(struct cursor *bytes)
{
	u8 modrm = cursor__u8(bytes), mode = modrm >> 6, base = modrm & 7;

	if (mode == 3)
		return;
	if (base == 4)
		base = cursor__u8(bytes) & 7;
	cursor__bytes(bytes, mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

/* Every opcode that has been added to these maps for decades has a ModRM byte. */
size_t x86__extended_length(struct cursor bytes)
{
	size_t before = bytes.left;
	unsigned int map = read_map(&bytes);
	u8 opcode = cursor__u8(&bytes);

	skip_operand(&bytes);
	if (map == MAP_0F3A ||
	    (map == MAP_0F && opcode && strchr("\x70\x71\x72\x73\xc2\xc4\xc5\xc6", opcode)))
		cursor__u8(&bytes);
	return map && !bytes.overrun && before - bytes.left <= MAX_LENGTH ? before - bytes.left : 0;
}
