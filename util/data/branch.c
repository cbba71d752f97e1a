// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/branch.h"

#define TYPE_IS_EXTENDED 15

/* A big-endian machine fills a word with bit fields from the top. */
static u64 bit_field(u64 word, bool big_endian, unsigned int start, unsigned int width)
{
	return word >> (big_endian ? 64 - start - width : start) & ((1ULL << width) - 1);
}

bool branch__next(struct cursor *entries, struct branch *branch)
{
	if (entries->left < BRANCH_ENTRY_SIZE)
		return false;

	bool big_endian = entries->swap != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	u64 from = cursor__u64(entries), to = cursor__u64(entries), flags = cursor__u64(entries);

	*branch = (struct branch){ from,
				   to,
				   .mispredicted = bit_field(flags, big_endian, 0, 1),
				   .predicted = bit_field(flags, big_endian, 1, 1),
				   .in_transaction = bit_field(flags, big_endian, 2, 1),
				   .aborted = bit_field(flags, big_endian, 3, 1),
				   .cycles = bit_field(flags, big_endian, 4, 16),
				   .type = bit_field(flags, big_endian, 20, 4),
				   .speculation = bit_field(flags, big_endian, 24, 2),
				   .extended_type = bit_field(flags, big_endian, 26, 4) };
	return true;
}

const char *branch__type_name(const struct branch *branch)
{
	static const char *const names[] = { NULL,	 "COND", "UNCOND",  "IND",    "CALL",
					     "IND_CALL", "RET",	 "SYSCALL", "SYSRET", "COND_CALL",
					     "COND_RET", "ERET", "IRQ",	    "SERROR", "NO_TX" };
	static const char *const extended[16] = { "FAULT_ALGN", "FAULT_DATA", "FAULT_INST",
						  "ARCH_1",	"ARCH_2",     "ARCH_3",
						  "ARCH_4",	"ARCH_5" };

	return branch->type == TYPE_IS_EXTENDED ? extended[branch->extended_type] :
						  names[branch->type];
}
