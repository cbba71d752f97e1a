/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a command such as "mem report" changes in report. */
#pragma once

#include "print/view.h"

struct report_preset {
	const struct option *options; /* more rows for the command's table; may be NULL */
	/* Optional: runs once the options are parsed. It may set ->show. */
	struct error *(*adjust)(struct report_preset *preset, struct view *view);
	/* Optional: prints something else in place of the table. */
	struct error *(*show)(const struct report_preset *preset, struct session *session);
	bool is_of_memory; /* --mem-mode and -n are the default */
	void *context;
};
