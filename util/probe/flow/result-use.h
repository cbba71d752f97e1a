/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a private function still produces the result that its source declares. */
#pragma once

#include "probe/target/target.h"

enum result_use {
	RESULT_NO_CALLS, /* none that are direct and at hand */
	RESULT_NOT_READ,
	RESULT_IN_USE,
};

/* What the function at @address and its callers do with the register that holds its result. */
enum result_use result_use__find(struct probe_target *target, u64 address);
