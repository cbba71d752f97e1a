/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows an argument's expression to its value:
 *
 *	EXPRESSION = &EXPRESSION | *EXPRESSION | (TYPE)EXPRESSION | PRIMARY STEP...
 *	PRIMARY    = NAME | $retval | current | FETCH | NUMBER | (EXPRESSION)
 *	STEP       = ->MEMBER | .MEMBER | [NUMBER]
 */
#pragma once

#include "probe/arguments/value.h"

struct error *expression__evaluate(const char *text, struct value *value);
