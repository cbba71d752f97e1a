/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is read from arm64's encodings themselves, since capstone lacks it in some or all versions.
 */
#pragma once

#include "arch/instruction.h"
#include "base/cursor.h"

/* x19 to x29, and sp. A callee may change the others. */
#define ARM64_PRESERVED 0xbff80000ULL

/*
 * Completes the @count instructions that were decoded from @bytes: branches that authenticate a
 * pointer, atomic operations, and where a uprobe cannot be.
 */
void arm64__complete(struct instruction *instructions, size_t count, struct cursor bytes);
