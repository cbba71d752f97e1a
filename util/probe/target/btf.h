/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The types that a kernel carries for BPF: enough to read a function's arguments at its entry. */
#pragma once

#include "elf/type.h"

struct probe_target;

/* It starts zeroed. */
struct kernel_types {
	struct btf *own, *base, *distilled;
	bool loaded;
};

/* Returns false if the target has no BTF, or none for that function. */
bool kernel_types__function(struct probe_target *target, const char *name, variable_vec *parameters,
			    struct type *result);
void kernel_types__free(struct kernel_types *types);
