// SPDX-License-Identifier: GPL-2.0-or-later
#include "ui/screen.h"

#include <locale.h>
#include <poll.h>
#include <unistd.h>
#include <wchar.h>

#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "base/text.h"
#include "io/log.h"
#include "output/terminal.h"

#define ESCAPE_DELAY_MS 50
#define FRAME_LINES 3 /* the title, the heading and the footer */
#define SHIFT_STEP 8
#define ERASE_LINE ('U' & 0x1f)

enum {
	PAIR_HOT = 1,
	PAIR_WARM
};

static const int crashes[] = { SIGSEGV, SIGABRT, SIGFPE, SIGILL };

static void restore_terminal(void)
{
	if (stdscr && !isendwin())
		endwin();
}

static void on_crash(int number)
{
	restore_terminal();
	raise(number);
}

static void catch_crashes(void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESETHAND };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(crashes); i++) {
		sigaction(crashes[i], &action, NULL);
		sigaddset(&set, crashes[i]);
	}
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

/* SIGWINCH is unblocked only inside ppoll(), or one just before the wait would go unnoticed. */
static void block_sigwinch(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGWINCH);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

struct error *screen__open(struct screen *screen, struct live_source *live)
{
	TRY(signals__hold(&screen->signals));
	block_sigwinch();
	setlocale(LC_CTYPE, "");
	screen->terminal = (struct screen_terminal *)newterm(NULL, stdout, stdin);
	if (!screen->terminal)
		return error__new(
			"cannot draw on a terminal of type '%s'; set TERM, or use --stdio",
			getenv("TERM"));
	screen->live = live;
	screen->log_level = log__swap_level(LOG_LEVEL_QUIET);
	catch_crashes(on_crash);
	atexit(restore_terminal);
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	screen->has_colour = colour__is_wanted(COLOUR_AUTO) && has_colors() && start_color() == OK;
	if (screen->has_colour) {
		use_default_colors();
		init_pair(PAIR_HOT, COLOR_RED, -1);
		init_pair(PAIR_WARM, COLOR_GREEN, -1);
	}
	return NULL;
}

void screen__close(struct screen *screen)
{
	if (screen->terminal) {
		restore_terminal();
		delscreen((SCREEN *)screen->terminal);
		catch_crashes(SIG_DFL);
		setlocale(LC_CTYPE, "C");
		log__swap_level(screen->log_level);
	}
	signals__release(&screen->signals);
	error__free(screen->error);
}

/* Fills a line of the screen with what is left of @text after @shift columns. */
static void draw_line(int y, const char *text, size_t shift, attr_t style)
{
	mbstate_t state = {};
	int x = 0;

	attrset(style);
	mvhline(y, 0, ' ' | style, COLS);
	for (size_t left = strlen(text), column = 0; left;) {
		wchar_t character;
		size_t size = mbrtowc(&character, text, left, &state);

		if (size > left || wcwidth(character) < 0) {
			character = '?';
			size = size > left ? 1 : size;
			state = (mbstate_t){};
		}
		text += size;
		left -= size;
		column += wcwidth(character);
		if (column <= shift)
			continue;
		if ((x += wcwidth(character)) > COLS)
			break;
		addnwstr(&character, 1);
	}
}

static size_t page_height(void)
{
	return max(LINES - FRAME_LINES, 1);
}

static attr_t style_of(const struct screen *screen, double share)
{
	const char *colour = screen->has_colour ? colour__of_percent(share) : NULL;

	return !colour ? A_NORMAL : COLOR_PAIR(streq(colour, COLOUR_RED) ? PAIR_HOT : PAIR_WARM);
}

void screen__draw(const struct screen *screen, const char *title, const char *heading,
		  struct list *list, const char *footer)
{
	AUTO_BUF struct buf line = {};
	size_t height = page_height();

	list->current = min(list->current, list->count - !!list->count);
	list->top = min(list->top, min(list->current, list->count - min(list->count, height)));
	if (list->current >= list->top + height)
		list->top = list->current >= list->top + 2 * height ? list->current - height / 2 :
								      list->current + 1 - height;
	erase();
	draw_line(0, title, 0, A_REVERSE);
	draw_line(1, heading, list->shift, A_BOLD);
	for (size_t at = list->top; at < min(list->count, list->top + height); at++) {
		line.len = 0;

		attr_t style = style_of(screen, list->format(list->context, at, &line));

		draw_line((int)(at - list->top) + 2, buf__string(&line), list->shift,
			  at == list->current ? A_REVERSE : style);
	}
	draw_line(LINES - 1, footer, 0, A_REVERSE);
	refresh();
}

static int translate(int key)
{
	static const int pairs[][2] = {
		{ KEY_UP, PRESSED_UP },		{ KEY_DOWN, PRESSED_DOWN },
		{ KEY_LEFT, PRESSED_LEFT },	{ KEY_RIGHT, PRESSED_RIGHT },
		{ KEY_PPAGE, PRESSED_PAGE_UP }, { KEY_NPAGE, PRESSED_PAGE_DOWN },
		{ KEY_HOME, PRESSED_HOME },	{ KEY_END, PRESSED_END },
		{ KEY_BTAB, PRESSED_BACK_TAB }, { KEY_BACKSPACE, PRESSED_BACKSPACE },
		{ 0x7f, PRESSED_BACKSPACE },	{ '\b', PRESSED_BACKSPACE },
		{ KEY_ENTER, PRESSED_ENTER },	{ KEY_F(1), PRESSED_HELP },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (pairs[i][0] == key)
			return pairs[i][1];
	return key < KEY_MIN ? key : PRESSED_NOTHING;
}

/* Returns whether the live source has refreshed the table. */
static bool poll_input(struct screen *screen)
{
	struct pollfd fds[] = { { STDIN_FILENO, POLLIN, 0 }, { screen->signals.fd, POLLIN, 0 } };
	enum live_status status = LIVE_UNCHANGED;
	sigset_t mask;
	int number;

	sigprocmask(SIG_BLOCK, NULL, &mask);
	sigdelset(&mask, SIGWINCH);
	ppoll(fds, ARRAY_SIZE(fds), screen->live ? &(struct timespec){} : NULL, &mask);
	if (fds[0].revents & (POLLHUP | POLLERR | POLLNVAL))
		screen->error = error__exit(128 + SIGHUP);
	else if (screen->live)
		screen->error = screen->live->poll(screen->live, &status);
	else if ((number = signals__interruption(&screen->signals)))
		screen->error = error__exit(128 + number);
	screen->is_stopped = screen->error || status == LIVE_ENDED;
	screen->refreshes += status == LIVE_REFRESHED;
	return status == LIVE_REFRESHED;
}

int screen__key(struct screen *screen)
{
	while (!screen->is_stopped) {
		int key = getch();

		if (key != ERR)
			return translate(key);
		if (poll_input(screen))
			return PRESSED_NOTHING;
	}
	return PRESSED_STOP;
}

bool screen__prompt(struct screen *screen, const char *label, struct buf *text)
{
	for (;;) {
		AUTO_BUF struct buf line = {};

		buf__puts(&line, label);
		buf__escape(&line, text->data, text->len);
		buf__putc(&line, '_');
		draw_line(LINES - 1, buf__string(&line), line.len - min(line.len, (size_t)COLS),
			  A_NORMAL);
		refresh();

		int key = screen__key(screen);

		if (key == PRESSED_ENTER || key == PRESSED_ESCAPE || key == PRESSED_STOP)
			return key == PRESSED_ENTER;
		if (key == ERASE_LINE)
			text->len = 0;
		else if (key >= ' ' && key < PRESSED_UP)
			buf__putc(text, (char)key);
		/* All bytes of a character but its first start with the bits 10. */
		while (key == PRESSED_BACKSPACE && text->len &&
		       (text->data[--text->len] & 0xc0) == 0x80)
			continue;
	}
}

static double format_plain(void *context, size_t index, struct buf *out)
{
	buf__text(out, ((string_vec *)context)->items[index]);
	return 0;
}

void screen__show(struct screen *screen, const char *title, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	AUTO_VEC string_vec lines = {};
	struct list list = { .format = format_plain, .context = &lines };
	int key;

	for (char *rest = copy; rest; list.count++)
		vec__push(&lines, strsep(&rest, "\n"));
	do {
		screen__draw(screen, title, "", &list, "Press q to go back");
		key = screen__key(screen);
	} while (list__move(&list, key));
}

bool list__move(struct list *list, int key)
{
	size_t last = list->count - !!list->count, height = page_height();

	switch (key) {
	case 'k':
	case PRESSED_UP:
		list->current -= !!list->current;
		break;
	case 'j':
	case PRESSED_DOWN:
		list->current = min(list->current + 1, last);
		break;
	case PRESSED_PAGE_UP:
		list->current -= min(list->current, height);
		list->top -= min(list->top, height);
		break;
	case ' ':
	case PRESSED_PAGE_DOWN:
		list->current = min(list->current + height, last);
		list->top += height;
		break;
	case 'g':
	case PRESSED_HOME:
		list->current = 0;
		break;
	case 'G':
	case PRESSED_END:
		list->current = last;
		break;
	case '<':
		list->shift -= min(list->shift, SHIFT_STEP);
		break;
	case '>':
		list->shift += SHIFT_STEP;
		break;
	default:
		return key == PRESSED_NOTHING;
	}
	return true;
}
