/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a file has changed, where its build-id cannot be trusted to say. */
#pragma once

#include "elf/file.h"

/*
 * A number that differs between files with different contents. It is a hash of a small file, and of
 * a large one's inode and times, so a copy of a large file has another.
 */
u64 elf_file__fingerprint(const struct elf_file *file);
