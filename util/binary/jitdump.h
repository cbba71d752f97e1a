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
	bool has_own_clock; /* JITDUMP_FLAGS_ARCH_TIMESTAMP: the times are TSC ticks */
};

/* Whether a runtime would give its dump this name. */
bool jitdump__is_path(const char *path);
/* Reads every whole record, and appends symbols that point into @bytes. */
void jitdump__parse(struct jitdump *dump, struct cursor bytes, raw_symbol_vec *symbols);
/* Converts a runtime address at @time to a file offset. Returns false if no load covers it. */
bool jitdump__locate(const struct jitdump *dump, u64 time, u64 *address);
void jitdump__free(struct jitdump *dump);
