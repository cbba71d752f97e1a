/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * inject --jit, first step: writes an ELF file for each function in the jitdumps of a recording,
 * and lists where and when each was mapped. It starts zeroed except for its first group of members.
 */
#pragma once

#include "replay/session.h"

struct jit_mapping {
	u64 time;
	size_t serial; /* keeps the order of those with one time */
	s32 pid;
	u64 start, code_size;
	u64 size; /* with the unwinding data, if the runtime wants that mapped */
	const char *path;
};

struct jit_files {
	struct session *session;
	const char *output;    /* the new recording */
	struct buf *build_ids; /* gets a record for each file */

	VEC(struct jit_mapping) mappings; /* by time */
	dso_vec converted;		  /* the jitdumps */
	struct intern_table paths;
	bool cache_has_failed;
	struct arena arena;
};

/* The session has been replayed. */
struct error *jit_files__write(struct jit_files *files);
void jit_files__free(struct jit_files *files);
