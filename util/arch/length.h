/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The length of x86-64 instructions that are newer than the decoder, such as many of AVX-512. */
#pragma once

#include "base/cursor.h"

/* The size of the instruction that @bytes starts with, or 0 if it is in no extended opcode map. */
size_t x86__extended_length(struct cursor bytes);
