/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The terminal while the browser has it: a title, a page of lines and a footer. This is the only
 * user of ncurses. A screen starts zeroed, and closing it leaves the terminal as it was found.
 */
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "sys/signals.h"

/* Other keys are their characters. */
enum key {
	PRESSED_ENTER = '\n',
	PRESSED_TAB = '\t',
	PRESSED_ESCAPE = 27,
	PRESSED_UP = 0x100,
	PRESSED_DOWN,
	PRESSED_LEFT,
	PRESSED_RIGHT,
	PRESSED_PAGE_UP,
	PRESSED_PAGE_DOWN,
	PRESSED_HOME,
	PRESSED_END,
	PRESSED_BACK_TAB,
	PRESSED_BACKSPACE,
	PRESSED_HELP,
	PRESSED_NOTHING, /* no key: a resize, or a refresh of the live source */
	PRESSED_STOP,	 /* a signal, an error or the end of the live source; it repeats */
};

enum live_status {
	LIVE_UNCHANGED,
	LIVE_REFRESHED,
	LIVE_ENDED
};

/* Polled between keys to refresh top's table. It handles signals itself. */
struct live_source {
	/* Blocks only briefly. */
	struct error *(*poll)(struct live_source *live, enum live_status *status);
	bool zeroes;	 /* top -z: each refresh discards the earlier samples */
	bool is_frozen;	 /* each refresh gives the same rows */
	u32_vec *pinned; /* locations that a refresh keeps, and gives new ids */
};

struct screen {
	struct screen_terminal *terminal;
	struct live_source *live; /* may be NULL */
	u64 refreshes;		  /* each invalidates all rows, and all locations but the pinned */
	struct signals signals;
	int log_level;
	bool has_colour, is_stopped;
	struct error *error; /* why it stopped, or NULL */
};

#define AUTO_SCREEN GUARD(screen__close)

/* A page's lines, and the cursor and scroll position. */
struct list {
	size_t count, current, top, shift;
	/* Appends a line and returns the share that colours it. */
	double (*format)(void *context, size_t index, struct buf *out);
	void *context;
};

struct error *screen__open(struct screen *screen, struct live_source *live);
void screen__close(struct screen *screen);

/* All text must be safe for a terminal. */
void screen__draw(const struct screen *screen, const char *title, const char *heading,
		  struct list *list, const char *footer);
/* Waits for a key. The live source is polled meanwhile, as in the next two. */
int screen__key(struct screen *screen);
/* Has the user edit @text in the footer. Returns false if they gave up. */
bool screen__prompt(struct screen *screen, const char *label, struct buf *text);
/* Shows lines of text until a key other than one that moves is pressed. */
void screen__show(struct screen *screen, const char *title, const char *text);

/* Applies a key that moves, and says whether it was one. */
bool list__move(struct list *list, int key);
