/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a guest's kernel and modules lie, according to its files. It starts zeroed. */
#pragma once

#include "binary/guest-files.h"
#include "data/records.h"

struct guest_layout {
	const char *name;	  /* of the kernel's dso */
	struct mmap_record image; /* its size is 0 if no file gives the kernel's addresses */
	bool is_as_linked;	  /* they are those of vmlinux, which KASLR may have moved */
	VEC(struct mmap_record) modules;
	struct arena arena;
};

#define AUTO_GUEST_LAYOUT GUARD(guest_layout__free)

void guest_layout__read(struct guest_layout *layout, const struct guest_options *options, s32 pid);
void guest_layout__free(struct guest_layout *layout);
