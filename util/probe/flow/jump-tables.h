/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the targets of an indirect jump in its jump table. */
#pragma once

#include "probe/target/target-code.h"

/*
 * Returns false if @jump leaves @function, as a tail call through a pointer does. Otherwise it
 * appends the targets, which are none if no table shows them.
 */
bool jump_tables__read(struct target_code *code, const struct code *function,
		       const struct instruction *jump, u64_vec *targets);
