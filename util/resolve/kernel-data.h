/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names the static variables of the recorded kernel and its modules. It starts zeroed below the
 * gap. */
#pragma once

#include "binary/dsos.h"

struct kernel_data {
	struct dsos *dsos;

	bool has_modules; /* their symbols have been looked for */
	struct kallsyms running;
	raw_symbol_vec module_symbols; /* by address */
};

/* Appends "name" or "name+0xOFFSET", safe for a terminal. Returns false for any other memory. */
bool kernel_data__describe(struct kernel_data *data, u64 address, struct buf *out);
/* Whether the address is in a symbol of the kernel proper. */
bool kernel_data__is_in_image(struct dsos *dsos, u64 address);
void kernel_data__free(struct kernel_data *data);
