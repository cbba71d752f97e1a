/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a load or store found its data: a sample's ->data_source, and perf's texts for it. */
#pragma once

#include "base/buf.h"
#include "data/format.h"

/* Each member holds the kernel's PERF_MEM_ values of that name, not shifted. */
struct data_source {
	u8 operation; /* OP */
	u16 level;    /* LVL: hit or miss, and the older way to name a level */
	u8 level_number, hops;
	bool is_remote;
	u8 snoop, extended_snoop; /* SNOOP, SNOOPX */
	u8 lock, tlb, blocked;
};

struct data_source data_source__decode(u64 word);
/* @operations has PERF_MEM_OP_ bits. With none, every sample is among them. */
bool data_source__is_among(u64 word, unsigned int operations);

/* Each adds one part's text: "LOAD", "L1 hit", "HitM", "L1 or L2 hit", "Yes" or " Data". */
void data_source__add_operation(struct buf *out, u64 word);
void data_source__add_level(struct buf *out, u64 word);
void data_source__add_snoop(struct buf *out, u64 word);
void data_source__add_tlb(struct buf *out, u64 word);
void data_source__add_lock(struct buf *out, u64 word);
void data_source__add_blocked(struct buf *out, u64 word);
/* All of them, as script has it: "|OP LOAD|LVL L1 hit|SNP None|TLB L1 hit|LCK No|BLK  N/A". */
void data_source__add_all(struct buf *out, u64 word);
