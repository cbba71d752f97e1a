/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parses and merges /tmp/perf-PID.map files, whose lines are "START SIZE NAME". */
#pragma once

#include "base/buf.h"
#include "elf/symtab.h"

/* Appends its symbols, which point into @text. */
void jit_map__parse(char *text, raw_symbol_vec *symbols);
/*
 * Appends to @saved the symbols of @later, a newer version of the map, that overlap none of its
 * own. The saved lines win, since code generated after the recording may reuse their addresses. If
 * @later lacks the first saved line, it is another process's map and adds nothing.
 */
void jit_map__extend(struct buf *saved, struct buf *later);
