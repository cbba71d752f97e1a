/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A jitdump file: each piece of code that a runtime generated, with its name and the time. An
 * address in such a dso is an offset in the file, so code that later reuses an address keeps its
 * own name. It starts zeroed.
 */
#pragma once

#include "elf/symtab.h"
#include "io/file.h"

#define JITDUMP_HEADER_SIZE 40

enum jitdump_kind {
	JIT_CODE_LOAD,
	JIT_CODE_MOVE,
	JIT_CODE_DEBUG_INFO,
	JIT_CODE_CLOSE,
	JIT_CODE_UNWINDING_INFO
};

struct jitdump_header {
	u32 machine, padding, pid;
	bool has_own_clock; /* JITDUMP_FLAGS_ARCH_TIMESTAMP: the times are TSC ticks */
};

/* It points into the file. */
struct jitdump_record {
	u32 kind;
	u64 time;
	u32 pid; /* this and the next three are of a load or a move */
	u64 start, size, index;
	const char *name;   /* of a load */
	struct cursor body; /* the code of a load, or all that another kind holds */
};

struct jit_load {
	u64 start, end;
	u64 time, offset;
};

struct jitdump {
	VEC(struct jit_load) loads; /* by time */
	/*
	 * A segment tree over the ranges between ->bounds. Node N has the children 2N and 2N + 1,
	 * and lists the loads that cover all its ranges: ->covering, from ->firsts[N] to ->firsts[N
	 * + 1].
	 */
	u64_vec bounds;
	u32_vec firsts, covering;
	u64 first_time;
	bool has_own_clock;
};

/* Whether a runtime would give its dump this name. */
bool jitdump__is_path(const char *path);
/* Steps over the header. Returns false if @bytes is no jitdump. */
bool jitdump__read_header(struct cursor *bytes, struct jitdump_header *header);
/* Steps over the next record. Returns false at the end. A damaged one has ->body.overrun set. */
bool jitdump__next(struct cursor *bytes, struct jitdump_record *record);
/* Reads every whole record, and appends symbols that point into @bytes. */
void jitdump__parse(struct jitdump *dump, struct cursor bytes, raw_symbol_vec *symbols);
/* Converts a runtime address at @time to a file offset. Returns false if no load covers it. */
bool jitdump__locate(const struct jitdump *dump, u64 time, u64 *address);
void jitdump__free(struct jitdump *dump);
