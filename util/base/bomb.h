/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling compressed data from a bomb. */
#pragma once

#include "base/error.h"

/* Up to this size, anything may pack as well as it likes. */
#define BOMB_ALLOWANCE (64 << 20)
/* Copies of stacks are mostly alike, or empty. */
#define BOMB_RATIO_OF_RECORDINGS 10000

static inline struct error *bomb__check(const char *name, u64 packed, u64 unpacked, u32 ratio)
{
	if (unpacked <= BOMB_ALLOWANCE || unpacked / ratio <= packed)
		return NULL;
	return error__new("%s unpacks to more than the limit of %u times its size", name, ratio);
}
