// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define DELAY_NS 500000000
#define REDRAW_NS 100000000
#define BAR "##############################"

void progress__start(struct progress *progress, const char *label, u64 total)
{
	/* Only the foreground process group draws on the terminal. */
	if (!isatty(STDERR_FILENO) || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	progress->label = label;
	progress->done = 0;
	progress->total = total ?: 1;
	progress->due = progress->due ?: clock__now() + DELAY_NS;
}

void progress__add(struct progress *progress, u64 amount)
{
	progress->done += amount;
	if (!progress->label || clock__now() < progress->due)
		return;

	double share = (double)min(progress->done, progress->total) / (double)progress->total;
	int width = sizeof(BAR) - 1;

	/* The cursor is left at the start of the line, so that a warning overwrites the bar. */
	fprintf(stderr, "%s [%-*.*s] %3d%%\033[K\r", progress->label, width, (int)(share * width),
		BAR, (int)(share * 100));
	progress->due = clock__now() + REDRAW_NS;
	progress->is_drawn = true;
}

void progress__end(struct progress *progress)
{
	if (progress->is_drawn)
		fputs("\033[K", stderr);
	progress->label = NULL;
	progress->is_drawn = false;
}
