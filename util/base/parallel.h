/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Independent jobs on several threads. */
#pragma once

#include "base/common.h"

/* Calls @job for each index below @count, on at most @threads threads and one for each CPU. */
void parallel__for(size_t count, size_t threads, void (*job)(void *context, size_t index),
		   void *context);
