// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/terminal.h"

#include <unistd.h>

#include "base/text.h"

#define HOT_PERCENT 5
#define WARM_PERCENT 0.5

bool terminal__is_capable(void)
{
	const char *kind = getenv("TERM");

	return isatty(STDOUT_FILENO) && kind && *kind && !streq(kind, "dumb");
}

bool colour__is_wanted(enum colour_choice choice)
{
	return choice == COLOUR_ALWAYS ||
	       (choice == COLOUR_AUTO && terminal__is_capable() && !*(getenv("NO_COLOR") ?: ""));
}

const char *colour__of_percent(double percent)
{
	return percent >= HOT_PERCENT ? COLOUR_RED : percent > WARM_PERCENT ? COLOUR_GREEN : NULL;
}

void colour__percent(struct buf *out, double percent, size_t width, bool wanted)
{
	const char *code = wanted ? colour__of_percent(percent) : NULL;

	buf__puts(out, code ?: "");
	buf__percent(out, percent, width);
	buf__puts(out, code ? COLOUR_RESET : "");
}

bool terminal__is_interactive(void)
{
	return terminal__is_capable() && isatty(STDIN_FILENO);
}
