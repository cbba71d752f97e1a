/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's %p and its extensions, as core-api/printk-formats in its manual defines them. */
#pragma once

#include "tracepoint/conversion.h"

/* Those that return a bool return false, perhaps after adding something, if the text is unknown. */
bool pointer__print(const struct conversion *conversion, struct value value,
		    const struct evaluator *evaluator, struct buf *out);

/* Two digits for each byte. @separator may be zero. */
void hex_bytes__print(struct cursor bytes, char separator, struct buf *out);
/* An array of longs in hexadecimal, the highest bit first, with a comma between 32 bits. */
bool bitmap__print(struct cursor bytes, size_t bits, u32 long_size, struct buf *out);
