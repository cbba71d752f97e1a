/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The bounds of functions according to .eh_frame, which stripping leaves in place. */
#pragma once

#include "elf/file.h"

/* Returns false if .eh_frame_hdr lists no FDE for @address. */
bool eh_frame__function_at(const struct elf_file *file, u64 address, u64 *start, u64 *size);
