/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * With -fpatchable-function-entry, as in an arm64 kernel, a function starts with nops. gcc before
 * 13 leaves them out of the debug information, whose entry is then later than the symbol.
 */
#pragma once

#include "probe/target/target.h"

/* The start of the function that the debug information has at @entry. */
u64 patch_area__start(const struct probe_target *target, u64 entry);
/* Where the debug information, which must be loaded, has the entry of @function. */
u64 patch_area__end(const struct probe_target *target, const struct raw_symbol *function);
