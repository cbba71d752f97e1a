// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/data-source.h"

#define FIELD(word, name, width) ((word) >> PERF_MEM_##name##_SHIFT & ((1U << (width)) - 1))

/* The lowest bits of the level and of the TLB: not available, hit and miss. */
#define OUTCOME_BITS 3

struct data_source data_source__decode(u64 word)
{
	return (struct data_source){ .operation = FIELD(word, OP, 5),
				     .level = FIELD(word, LVL, 14),
				     .level_number = FIELD(word, LVLNUM, 4),
				     .hops = FIELD(word, HOPS, 3),
				     .is_remote = FIELD(word, REMOTE, 1),
				     .snoop = FIELD(word, SNOOP, 5),
				     .extended_snoop = FIELD(word, SNOOPX, 2),
				     .lock = FIELD(word, LOCK, 2),
				     .tlb = FIELD(word, TLB, 7),
				     .blocked = FIELD(word, BLK, 3) };
}

bool data_source__is_among(u64 word, unsigned int operations)
{
	return !operations || FIELD(word, OP, 5) & operations;
}

/* Joins the names of the bits that are set, or says that none is. */
static void add_alternatives(struct buf *out, unsigned int bits, const char *const *names)
{
	if (!bits)
		buf__puts(out, "N/A");
	for (; bits; bits &= bits - 1) {
		buf__puts(out, names[__builtin_ctz(bits)]);
		if (bits & (bits - 1))
			buf__puts(out, " or ");
	}
}

void data_source__add_operation(struct buf *out, u64 word)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };
	unsigned int bits = data_source__decode(word).operation;

	buf__puts(out, bits ? names[__builtin_ctz(bits)] : "No");
}

static void add_numbered_level(struct buf *out, const struct data_source *source)
{
	static const char *const names[] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		"L0",	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM",
	};
	static const char *const distances[8] = { NULL, "core, same node", "node, same socket",
						  "socket, same board", "board" };

	if (source->is_remote)
		buf__puts(out, "Remote ");
	if (distances[source->hops])
		buf__printf(out, "%s ", distances[source->hops]);
	buf__puts(out, names[source->level_number]);
}

/* A CPU's driver may name the level both ways, and then the number is the more exact. */
void data_source__add_level(struct buf *out, u64 word)
{
	static const char *const names[] = { "L1",
					     "LFB/MAB",
					     "L2",
					     "L3",
					     "Local RAM",
					     "Remote RAM (1 hop)",
					     "Remote RAM (2 hops)",
					     "Remote Cache (1 hop)",
					     "Remote Cache (2 hops)",
					     "I/O",
					     "Uncached" };
	struct data_source source = data_source__decode(word);

	if (source.level_number && source.level_number != PERF_MEM_LVLNUM_NA)
		add_numbered_level(out, &source);
	else
		add_alternatives(out, source.level >> OUTCOME_BITS, names);
	if (source.level & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS))
		buf__puts(out, source.level & PERF_MEM_LVL_HIT ? " hit" : " miss");
}

void data_source__add_snoop(struct buf *out, u64 word)
{
	static const char *const names[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };
	struct data_source source = data_source__decode(word);

	add_alternatives(out, source.snoop | source.extended_snoop << 5, names);
}

void data_source__add_tlb(struct buf *out, u64 word)
{
	static const char *const names[] = { "N/A", NULL, NULL, "L1", "L2", "Walker", "Fault" };
	unsigned int bits = data_source__decode(word).tlb;

	add_alternatives(out, bits & ~(PERF_MEM_TLB_HIT | PERF_MEM_TLB_MISS), names);
	if (bits & PERF_MEM_TLB_HIT)
		buf__puts(out, " hit");
	if (bits & PERF_MEM_TLB_MISS)
		buf__puts(out, " miss");
}

void data_source__add_lock(struct buf *out, u64 word)
{
	unsigned int bits = data_source__decode(word).lock;

	buf__puts(out, bits & PERF_MEM_LOCK_NA ? "N/A" : bits ? "Yes" : "No");
}

void data_source__add_blocked(struct buf *out, u64 word)
{
	unsigned int bits = data_source__decode(word).blocked;

	if (!bits || bits & PERF_MEM_BLK_NA) {
		buf__puts(out, " N/A");
		return;
	}
	if (bits & PERF_MEM_BLK_DATA)
		buf__puts(out, " Data");
	if (bits & PERF_MEM_BLK_ADDR)
		buf__puts(out, " Addr");
}

void data_source__add_all(struct buf *out, u64 word)
{
	buf__puts(out, "|OP ");
	data_source__add_operation(out, word);
	buf__puts(out, "|LVL ");
	data_source__add_level(out, word);
	buf__puts(out, "|SNP ");
	data_source__add_snoop(out, word);
	buf__puts(out, "|TLB ");
	data_source__add_tlb(out, word);
	buf__puts(out, "|LCK ");
	data_source__add_lock(out, word);
	buf__puts(out, "|BLK ");
	data_source__add_blocked(out, word);
}
