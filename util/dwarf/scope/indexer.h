/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds the name index from a binary's DWARF. */
#pragma once

#include "dwarf/debuginfo.h"
#include "dwarf/scope/index.h"

/* Fills @out with the block that name_index__open() reads. */
void debuginfo__build_index(struct debuginfo *info, struct buf *out);
