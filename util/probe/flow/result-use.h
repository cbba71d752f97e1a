/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a static function still returns its value, or the compiler has dropped that as unused. */
#pragma once

#include "probe/target/target.h"

enum result_use {
	RESULT_NO_CALLS, /* no direct call was found */
	RESULT_NOT_READ,
	RESULT_IN_USE,
};

/* What the function at @address and its callers do with the register of this @number. */
enum result_use result_use__find(struct probe_target *target, u64 address, u32 number);
