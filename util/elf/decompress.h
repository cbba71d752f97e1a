/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Unpacks gzip, xz and zstd, told apart by their first bytes. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

#define DECOMPRESS_MAGIC_SIZE 6

bool decompress__recognises(struct cursor bytes);
/* Gives the caller a file in memory with the unpacked bytes; plain bytes are copied as they are. */
struct error *decompress__to_memfd(struct cursor bytes, const char *name, int *fd);
/* Refuses a size that no binary, and no section of one, unpacks to. */
struct error *decompress__check(const char *name, u64 packed, u64 unpacked);
