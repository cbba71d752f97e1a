/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Rewrites the batches of a source for record --call-graph unwind: the registers and the stack dump
 * of a sample become the user part of its call chain. All other records are kept.
 */
#pragma once

#include "data/unwound-chain.h"
#include "measure/setup.h"
#include "measure/source.h"
#include "replay/session.h"

/* It starts zeroed, owns its members, and must not move. */
struct chain_converter {
	struct source *source; /* NULL unless it is open */
	struct event_list written;
	struct session session;
	/* Not the source's, to which a mapping that is looked up twice seems to be made twice. */
	struct mapped_files mapped_files;
	u64_vec addresses;	 /* of the current sample's user frames */
	struct hashmap reloaded; /* the Python maps that were read for this batch */
	struct buf out;
	bool has_initial_state, warned_of_jitdump;
	u64 last_gc; /* by clock__now() */
	u64 copied;  /* bytes of files, since then */
	u64 ends[CHAIN_END_COUNT];
};

/* Call it between source__open() and source__start(), once the source has any other rewriter. */
struct error *chain_converter__open(struct chain_converter *converter, struct source *source,
				    const struct measure_setup *setup);
/* Call it once for each batch, whose records then belong to ->written. */
void chain_converter__convert(struct chain_converter *converter);
/* Says how many stacks were unwound, and why those that are cut are. */
void chain_converter__summarize(const struct chain_converter *converter);
void chain_converter__close(struct chain_converter *converter);
