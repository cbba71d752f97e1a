/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the terminal can do, and the colours that are used on it. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

#define COLOUR_RED "\033[31m"
#define COLOUR_GREEN "\033[32m"
#define COLOUR_RESET "\033[m"

enum colour_choice {
	COLOUR_AUTO,
	COLOUR_ALWAYS,
	COLOUR_NEVER
};

/* Call before starting a pager, which replaces standard output with a pipe. */
bool colour__is_wanted(enum colour_choice choice);
/* The escape code for the colour of a percentage, or NULL. */
const char *colour__of_percent(double percent);

/* Appends a percentage as buf__percent() does, in that colour if it is @wanted. */
void colour__percent(struct buf *out, double percent, size_t width, bool wanted);

/* Whether standard output is a terminal that knows escape codes. */
bool terminal__is_capable(void);
/* Whether both input and output are a terminal that can be drawn on. */
bool terminal__is_interactive(void);
