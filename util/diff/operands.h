/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The operands of kperf diff, and the recordings that each names. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct diff_operand {
	const char *
		text; /* a recording, a directory of them, a glob, or a list of those with commas */
	string_vec paths;  /* of its runs */
	const char *times; /* its part of --time, or NULL */
};

/* The first is the baseline. It starts zeroed, borrows the arguments and owns the rest. */
struct diff_operands {
	VEC(struct diff_operand) all;
	struct arena arena;
};

/* There are then two or more. @usual is the recording of the command above, or NULL. */
struct error *diff_operands__choose(struct diff_operands *operands, const char **args,
				    const char *usual);
/* In place of that: a side for each use of -i, which has ->takes_files. */
struct error *diff_operands__take_inputs(struct diff_operands *operands, const string_vec *inputs);
/* Gives each its part of "TIMES:TIMES...", which may be NULL. The last part is for all the rest. */
struct error *diff_operands__share_times(struct diff_operands *operands, const char *times);
void diff_operands__free(struct diff_operands *operands);
