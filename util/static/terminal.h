/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Descriptions of common terminals, for a root that has none; see scripts/terminal-descriptions. */
#pragma once

struct terminal_description {
	const char *name;
	const char *compiled; /* as ncurses takes it in $TERMINFO */
};

/* It starts with xterm's, and ends with {}. */
extern const struct terminal_description terminal_descriptions[];
