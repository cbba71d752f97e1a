// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/arm64.h"

#define LINK_REGISTER 30
#define ZERO_OR_SP 31
/* The architecture promises progress only if the store is within 128 bytes of the load. */
#define LONGEST_EXCLUSIVE 32

struct encoding {
	u32 mask, value;
};

static const struct encoding AUTHENTICATED_BRANCH = { 0xfe9ff800, 0xd61f0800 },
			     HINT = { 0xfffff01f, 0xd503201f },
			     UNDEFINED = { 0xffff0000, 0x00000000 },
			     ATOMIC = { 0x3f200c00, 0x38200000 },
			     LOAD_ACQUIRE_PC = { 0x3f20fc00, 0x3820c000 },
			     COMPARE_AND_SWAP = { 0x3fa07c00, 0x08a07c00 },
			     COMPARE_AND_SWAP_PAIR = { 0xbfa07c00, 0x08207c00 },
			     EXCLUSIVE_LOAD = { 0x3fc00000, 0x08400000 },
			     EXCLUSIVE_STORE = { 0x3fc00000, 0x08000000 };

/* The kernel neither steps over these nor simulates them for a program. */
static const struct encoding REFUSED[] = {
	{ 0xfe9ff800, 0xd61f0800 }, /* braa, blraa, retaa and their kin */
	{ 0xff000010, 0x54000010 }, /* bc.cond */
	{ 0xff000000, 0xd4000000 }, /* svc, brk and the other exceptions */
	{ 0xfff8f01f, 0xd500401f }, /* msr of an immediate */
	{ 0xfff00000, 0xd5100000 }, /* msr of a register */
	{ 0xffffffe0, 0xd53b4220 }, /* mrs of DAIF */
	{ 0x3b000000, 0x18000000 }, /* ldr, ldrsw and prfm of a literal */
	{ 0x3f800000, 0x08000000 }, /* exclusive accesses, and casp */
	{ 0x3b200c00, 0x19000400 }, /* cpy and set */
	{ 0xffff0000, 0x00000000 }, /* udf */
};

/* The numbers of hints, as in "hint #25". */
enum {
	NOP = 0,
	XPACLRI = 7,
	PACIA1716 = 8,
	PACIB1716 = 10,
	AUTIB1716 = 14,
	PACIAZ = 24,
	PACIBSP = 27,
	AUTIBSP = 31,
	BTI = 32,
	BTI_JC = 38,
};

static bool is(u32 word, struct encoding encoding)
{
	return (word & encoding.mask) == encoding.value;
}

static u32 field(u32 word, int shift, int width)
{
	return word >> shift & ((1U << width) - 1);
}

/* Of a register in a place where 31 is the zero register. */
static u64 bit_of(u32 number)
{
	return number >= ZERO_OR_SP ? 0 : 1ULL << number;
}

static void complete_branch(struct instruction *in, u32 word)
{
	static const u8 flows[] = { FLOW_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_TRAP };

	in->flow = flows[field(word, 21, 2)];
	in->effects = (struct effects){
		.read = bit_of(in->flow == FLOW_RETURN ? LINK_REGISTER : field(word, 5, 5)) |
			bit_of(field(word, 0, 5)),
		.written = in->flow == FLOW_CALL ? ~ARM64_PRESERVED : 0,
		.base = NO_REGISTER,
	};
}

static void complete_hint(struct instruction *in, u32 number)
{
	bool is_bti = number >= BTI && number <= BTI_JC && number % 2 == 0;
	bool changes_link = number == XPACLRI || (number >= PACIAZ && number <= AUTIBSP);
	bool changes_x17 = number >= PACIA1716 && number <= AUTIB1716;
	bool is_stepped = number == NOP || number == XPACLRI || number == PACIA1716 ||
			  number == PACIB1716 || (number >= PACIAZ && number <= PACIBSP) || is_bti;
	u64 changed = changes_link ? bit_of(LINK_REGISTER) : changes_x17 ? bit_of(17) : 0;

	in->flow = FLOW_NEXT;
	in->effects =
		(struct effects){ changed, changed, .base = NO_REGISTER,
				  .is_padding = number == NOP, .unsafe_for_uprobe = !is_stepped };
}

static void complete_atomic(struct instruction *in, u32 word)
{
	u32 first = field(word, 16, 5), second = field(word, 0, 5), base = field(word, 5, 5);
	bool is_pair = is(word, COMPARE_AND_SWAP_PAIR), swaps = !is(word, ATOMIC);
	u64 firsts = bit_of(first) | (is_pair ? bit_of(first + 1) : 0);
	u64 seconds = bit_of(second) | (is_pair ? bit_of(second + 1) : 0);

	in->flow = FLOW_NEXT;
	in->effects = (struct effects){ .read = 1ULL << base | firsts | (swaps ? seconds : 0),
					.written = swaps ? firsts : seconds,
					.has_memory_operand = true,
					.stores = !is(word, LOAD_ACQUIRE_PC),
					.base = base };
}

static void complete(struct instruction *in, u32 word)
{
	if (is(word, AUTHENTICATED_BRANCH))
		complete_branch(in, word);
	else if (is(word, HINT))
		complete_hint(in, field(word, 5, 7));
	else if (is(word, ATOMIC) || is(word, COMPARE_AND_SWAP) || is(word, COMPARE_AND_SWAP_PAIR))
		complete_atomic(in, word);
	else if (is(word, UNDEFINED))
		in->flow = FLOW_TRAP;
	for (size_t i = 0; i < ARRAY_SIZE(REFUSED); i++)
		in->effects.unsafe_for_uprobe |= is(word, REFUSED[i]);
}

/*
 * A breakpoint between an exclusive load and its store makes the store fail each time, and the
 * program never leaves that loop. The kernel checks this for kprobes only.
 */
void arm64__complete(struct instruction *instructions, size_t count, struct cursor bytes)
{
	int exclusive_left = 0;

	for (struct instruction *in = instructions; in < instructions + count && bytes.left >= 4;
	     in++) {
		u32 word = cursor__u32(&bytes);

		complete(in, word);
		if (exclusive_left) {
			in->effects.unsafe_for_uprobe = true;
			exclusive_left--;
		}
		if (is(word, EXCLUSIVE_LOAD) && !is(word, COMPARE_AND_SWAP_PAIR))
			exclusive_left = LONGEST_EXCLUSIVE;
		else if (is(word, EXCLUSIVE_STORE))
			exclusive_left = 0;
	}
}
