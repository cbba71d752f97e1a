/* SPDX-License-Identifier: GPL-2.0-or-later */
/* arm64's jump tables, whose entries of 1, 2 or 4 bytes are distances from a label in the code. */
#pragma once

#include "probe/target/target-code.h"

/* Appends the targets of @jump, and perhaps a few more. It appends none if the table is not found.
 */
void arm64_tables__read(const struct probe_target *target, const struct code *function,
			const struct instruction *jump, u64_vec *targets);
