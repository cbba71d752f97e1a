/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ways to copy and to fill memory that this machine has. */
#pragma once

#include "base/common.h"

#define MEM_FILL_BYTE 0x5a

struct mem_function {
	const char *name, *description;
	/* One that fills takes no notice of @from, and writes MEM_FILL_BYTE. */
	void (*run)(char *to, const char *from, size_t size);
};

/* Each ends with {}. */
extern const struct mem_function mem_copy_functions[], mem_fill_functions[];
