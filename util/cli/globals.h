/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What holds for every command: the options before its name, and ~/.perfconfig. main() owns the
 * one instance. A zeroed one means that no option was given.
 */
#pragma once

#include "cli/options.h"

struct global_options {
	const char *buildid_dir; /* or NULL */
	bool no_pager, no_pager_by_setting;
	struct config config; /* whoever needs it calls config__load() first */
};

/* A row for each command that uses the pager. */
#define PAGER_SETTING(globals, command) \
	OPT_SETTING(FLAG, "pager." command, &(globals)->no_pager_by_setting, .key_inverted = true)

static inline bool wants_pager(const struct global_options *globals)
{
	return !globals->no_pager && !globals->no_pager_by_setting;
}
