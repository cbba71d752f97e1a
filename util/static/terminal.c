// SPDX-License-Identifier: GPL-2.0-or-later
#include "static/terminal.h"

#include <curses.h>

#include "base/text.h"
#include "static/wrap.h"

WRAPS(newterm);

/* Variants are named as in screen-256color. Any other terminal of today understands xterm's codes.
 */
static const struct terminal_description *nearest_to(const char *type)
{
	for (const struct terminal_description *it = terminal_descriptions; it->name; it++)
		if (starts_with(type, it->name))
			return it;
	return terminal_descriptions;
}

SCREEN *wrapped_newterm(const char *type, FILE *out, FILE *in)
{
	SCREEN *screen = real_newterm(type, out, in);

	type = type ?: getenv("TERM");
	if (screen || !type || !*type || streq(type, "dumb"))
		return screen;
	setenv("TERMINFO", nearest_to(type)->compiled, true);
	return real_newterm(nearest_to(type)->name, out, in);
}
