/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Casts. A probe cannot convert: it can only read the same bits, or fewer, in another way. */
#pragma once

#include "probe/arguments/value.h"

/* Fails if the result could differ from that of the cast in C or C++. */
struct error *cast__apply(struct value *value, struct type to);
