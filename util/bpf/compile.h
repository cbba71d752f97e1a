/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compiles C to a BPF object with the installed clang. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/vec.h"

struct clang_options {
	const char *path; /* NULL for "clang" */
	string_vec flags; /* each may hold several words */
};

/* clang's own messages go to standard error. */
struct error *compile__to_bpf(const char *source, const struct clang_options *options,
			      struct buf *object);
