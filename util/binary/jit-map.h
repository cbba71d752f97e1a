/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of a JIT map, whose lines are "START SIZE NAME". */
#pragma once

#include "base/buf.h"
#include "elf/symtab.h"

/* Appends its symbols, which point into @text. */
void jit_map__parse(char *text, raw_symbol_vec *symbols);
/*
 * Adds to a saved map what a later state of the same map says of other addresses. The saved lines
 * stand, since code that came after the recording may have taken their places. A map of another
 * process, which does not have the first of them, adds nothing.
 */
void jit_map__extend(struct buf *saved, struct buf *later);
