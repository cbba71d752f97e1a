/* SPDX-License-Identifier: GPL-2.0-or-later */
/* kperf ftrace profile: the calls and the time of each function. */
#pragma once

#include "ftrace/options.h"

#define PROFILE_SORT_KEYS VALUES("total", "avg", "max", "count", "name")

enum profile_sort {
	PROFILE_BY_TOTAL,
	PROFILE_BY_AVERAGE,
	PROFILE_BY_MAX,
	PROFILE_BY_COUNT,
	PROFILE_BY_NAME,
};

struct error *ftrace_profile__run(struct ftrace_options *options, enum profile_sort sort,
				  bool is_json);
