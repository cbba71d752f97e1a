/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bounds of functions as the unwinding tables give them, which stripping leaves in place. */
#pragma once

#include "elf/file.h"

/* Returns false if the file's table of frame descriptions has none for @address. */
bool eh_frame__function_at(const struct elf_file *file, u64 address, u64 *start, u64 *size);
