/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The BTF of a kernel or module, which is enough to read a function's arguments at its entry. */
#pragma once

#include "elf/file.h"
#include "elf/type.h"

/* It starts zeroed. */
struct kernel_types {
	struct btf *own, *base, *distilled;
	bool lacks_libbpf; /* which is then why the types are empty */
};

/* From a vmlinux, or with NULL from the running kernel. Without BTF, the types stay empty. */
void kernel_types__load(struct kernel_types *types, const struct elf_file *vmlinux);
/* From the loaded module if it is the wanted build, or else from @file, which may be NULL. */
void kernel_types__load_module(struct kernel_types *types, const char *module, bool is_loaded,
			       const struct elf_file *file);
/* Returns false if there is no BTF for that function. */
bool kernel_types__function(const struct kernel_types *types, const char *name,
			    variable_vec *parameters, struct type *result);
/* A module's own types come first. Returns 0, 1, or 2 if types of different sizes have the name. */
int kernel_types__find(const struct kernel_types *types, enum type_keyword keyword,
		       const char *name, struct type *type);
void kernel_types__free(struct kernel_types *types);
