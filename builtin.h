/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands. Each takes its arguments, ending with NULL, and may reorder them. */
#pragma once

#include "base/error.h"
#include "cli/options.h"

struct invocation {
	const char **args;		 /* what follows the command's name */
	const char *const *command_line; /* all of it, as it was typed */
};

struct error *cmd_annotate(const struct invocation *invocation);
struct error *cmd_archive(const struct invocation *invocation);
struct error *cmd_buildid_cache(const struct invocation *invocation);
struct error *cmd_buildid_list(const struct invocation *invocation);
struct error *cmd_diff(const struct invocation *invocation);
struct error *cmd_evlist(const struct invocation *invocation);
struct error *cmd_inject(const struct invocation *invocation);
struct error *cmd_list(const struct invocation *invocation);
struct error *cmd_probe(const struct invocation *invocation);
struct error *cmd_record(const struct invocation *invocation);
struct error *cmd_report(const struct invocation *invocation);
struct error *cmd_script(const struct invocation *invocation);
struct error *cmd_stat(const struct invocation *invocation);
struct error *cmd_top(const struct invocation *invocation);
struct error *cmd_trace(const struct invocation *invocation);
