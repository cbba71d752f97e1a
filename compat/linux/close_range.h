/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system's header, with what kperf uses of the kernels after 5.10. */
#pragma once

#include_next <linux/close_range.h>

#ifndef CLOSE_RANGE_CLOEXEC
#define CLOSE_RANGE_CLOEXEC 4
#endif
