/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fetches the value of &x. A probe cannot add, so that takes a base and a constant. */
#pragma once

#include "probe/arguments/fetch.h"

/* Moves @value to the base. */
struct error *address_of__fetch(struct value *value, struct fetch *fetch);
