/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Synthesizes PERF_RECORD_KSYMBOL for ftrace's trampolines, in which ftrace:function is sampled. */
#pragma once

#include "data/records.h"

/* The kernel makes one when the event is opened, and so before it can be reported. Appends their
 * addresses. */
void trampolines__synthesize(const struct record_maker *maker, u64_vec *code_starts);
