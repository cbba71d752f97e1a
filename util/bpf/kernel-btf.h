/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the members of the running kernel's structs are, for generated programs. */
#pragma once

#include <bpf/btf.h>

#include "base/error.h"

/* The caller passes *@btf to btf__free(). */
struct error *kernel_btf__open(struct btf **btf);
/* In bytes, or negative if this kernel lacks the member. */
int kernel_btf__offset_of(const struct btf *btf, const char *structure, const char *member);
