/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instructions and source lines in a DSO_JITDUMP. They are read from its file when asked for.
 */
#pragma once

#include "binary/dso.h"
#include "binary/jit-debug-info.h"

/* It starts zeroed. */
struct jit_code {
	const struct jit_load *load; /* its first; the dso owns it */
	u32 machine;		     /* as in an ELF header */
	struct buf bytes;	     /* for the caller to free */
};

/* For the code that starts at @offset in the file. */
struct error *dso__jit_code(struct dso *dso, const struct dso_context *context, u64 offset,
			    struct jit_code *code);
/* The line of the code at @offset in the file, or NULL. The dso owns it. */
const struct jit_line *dso__jit_line(struct dso *dso, const struct dso_context *context,
				     u64 offset);
