/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How well-known functions of the C and C++ runtimes affect their caller's control flow. */
#pragma once

#include "base/common.h"

enum call_behaviour {
	CALL_IS_KNOWN = 1,
	CALL_NEVER_RETURNS = 2,
	CALL_UNWINDS = 4, /* it may leave by an exception, a longjmp or a switch of stacks */
	CALL_EXITS = 8,	  /* it may end the program in the ordinary course of things */
	CALL_CAN_BE_CANCELLED = 16,
	CALL_READS_RETURN_ADDRESS = 32,
	CALL_IS_OPAQUE = 64, /* it may run code that kperf cannot see */
	CALL_RECURSES = 128, /* into the function that is probed */
};

/* A set of the above; 0 for a name that is NULL or not known. */
unsigned int library_function__find(const char *name);
