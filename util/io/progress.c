// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/clock.h"

#define DELAY_NS 500000000
#define REDRAW_NS 100000000
#define BAR "##############################"
#define WIDTH ((int)sizeof(BAR) - 1)
#define MARK_WIDTH 3

void progress__start(struct progress *progress, const char *label, u64 total)
{
	/* Only the foreground process group draws on the terminal. */
	if (!isatty(STDERR_FILENO) || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	progress->label = label;
	progress->done = 0;
	progress->total = total;
	progress->due = progress->due ?: clock__now() + DELAY_NS;
}

static void draw_share(const struct progress *progress)
{
	double share =
		(double)min(progress->done, progress->total) / (double)(progress->total ?: 1);

	fprintf(stderr, "%s [%-*.*s] %3d%%\033[K\r", progress->label, WIDTH, (int)(share * WIDTH),
		BAR, (int)(share * 100));
}

static void draw_moving_mark(const struct progress *progress)
{
	int before = (int)(clock__now() / REDRAW_NS % (WIDTH - MARK_WIDTH + 1));
	AUTO_BUF struct buf size = {};

	buf__size(&size, progress->done);
	fprintf(stderr, "%s [%*s%-*.*s] %s\033[K\r", progress->label, before, "", WIDTH - before,
		MARK_WIDTH, BAR, buf__string(&size));
}

void progress__add(struct progress *progress, u64 amount)
{
	progress->done += amount;
	if (!progress->label || clock__now() < progress->due)
		return;

	/* The cursor is left at the start of the line, so that a warning overwrites the bar. */
	if (progress->total == PROGRESS_UNKNOWN_TOTAL)
		draw_moving_mark(progress);
	else
		draw_share(progress);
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
