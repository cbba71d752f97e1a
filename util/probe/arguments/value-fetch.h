/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses how a probe reads a value that is one number, array or string. */
#pragma once

#include "probe/arguments/fetch.h"

/* @cast is the type after the argument's colon, or NULL. This uses @value up, and gives no name. */
struct error *value__fetch(struct value *value, const char *cast, bool in_user_space,
			   struct fetch *fetch);
