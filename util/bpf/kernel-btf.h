/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the members of the running kernel's structs are, for generated programs. */
#pragma once

#include "base/error.h"

struct btf;

struct error *kernel_btf__open(struct btf **btf);
void kernel_btf__close(struct btf *btf);
/* Its id, or negative if this kernel lacks it. */
int kernel_btf__variable(const struct btf *btf, const char *name);
/* In bytes, or negative if this kernel lacks the member. */
int kernel_btf__offset_of(const struct btf *btf, const char *structure, const char *member);
