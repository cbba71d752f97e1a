/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A sample's branch stack as text. */
#pragma once

#include "script/instructions.h"

/* The list of brstack, brstacksym or brstackoff: the first of these that @fields has. */
void branches__print_list(const struct address_names *names, const struct sample *sample,
			  u64 fields, struct buf *out);

struct branch_path {
	struct instructions *instructions;
	struct source_lines *sources;
	u64 fields;
	u64 max_blocks; /* 0 for all */
	struct buf *out;
};

/* The instructions that ran from the oldest branch to the sample, for brstackinsn. */
void branches__print_path(struct branch_path path, const struct sample *sample);
