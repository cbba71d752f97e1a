/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the instructions of a dso are: in its own file, in vmlinux, or in a copy of kcore. */
#pragma once

#include "binary/dso.h"

struct image {
	const struct elf_file *file; /* the dso owns it */
	u64 shift;		     /* added to a symbol's address to give that in the file */
	bool has_runtime_addresses;  /* the file is addressed as at run time, like kcore */
};

/* The error says where it looked, and how to provide the code. */
struct error *dso__image(struct dso *dso, const struct dso_context *context, struct image *image);
