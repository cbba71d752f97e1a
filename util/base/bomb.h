/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limit on compression ratios that stops a decompression bomb. */
#pragma once

#include "base/error.h"

/* Output up to this size is accepted at any ratio. */
#define BOMB_ALLOWANCE (64 << 20)
/* PERF_SAMPLE_STACK_USER dumps are mostly repeats or zeroes, and compress very well. */
#define BOMB_RATIO_OF_RECORDINGS 10000

static inline struct error *bomb__check(const char *name, u64 packed, u64 unpacked, u32 ratio)
{
	if (unpacked <= BOMB_ALLOWANCE || unpacked / ratio <= packed)
		return NULL;
	return error__new("%s unpacks to more than the limit of %u times its size", name, ratio);
}
