/* SPDX-License-Identifier: GPL-2.0-or-later */
/* kperf ftrace trace: prints calls as they happen, in the layouts of the kernel's tracers. */
#pragma once

#include "ftrace/options.h"

struct error *ftrace_trace__run(struct ftrace_options *options);
