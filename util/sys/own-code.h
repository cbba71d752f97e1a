/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where code of the running kperf is in its file. No symbols are needed, so it may be stripped. */
#pragma once

#include "base/common.h"

#define OWN_BINARY "/proc/self/exe"

/* For a function that is probed or looked for in a stack: it stays whole, and is really called. */
#if __has_attribute(noipa)
#define OUT_OF_LINE __attribute__((noipa))
#else
#define OUT_OF_LINE __attribute__((noinline))
#endif

/* The link-time address, as nm shows it. */
u64 own_code__address(const void *code);
u64 own_code__file_offset(const void *code);
