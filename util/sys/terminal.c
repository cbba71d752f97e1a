// SPDX-License-Identifier: GPL-2.0-or-later
#include "sys/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define HOT_PERCENT 5
#define WARM_PERCENT 0.5
/* The shell outlasts an interrupt, and passes the text on if the pager cannot be run. */
#define RUN_PAGER "trap : INT QUIT; eval \"$1\"; case $? in 126 | 127) exec cat ;; esac"

struct error *colour__parse(void *choice, const char *text)
{
	static const char *const words[] = { "auto", "always", "never" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (streq(text, words[i])) {
			*(enum colour_choice *)choice = i;
			return NULL;
		}
	}
	return error__usage("the choices for colour are always, never and auto, not '%s'", text);
}

static bool is_capable(void)
{
	const char *kind = getenv("TERM");

	return isatty(STDOUT_FILENO) && kind && *kind && !streq(kind, "dumb");
}

bool colour__is_wanted(enum colour_choice choice)
{
	return choice == COLOUR_ALWAYS ||
	       (choice == COLOUR_AUTO && is_capable() && !*(getenv("NO_COLOR") ?: ""));
}

const char *colour__of_share(double percent)
{
	return percent >= HOT_PERCENT ? COLOUR_RED : percent > WARM_PERCENT ? COLOUR_GREEN : NULL;
}

void colour__percent(struct buf *out, double percent, size_t width, bool wanted)
{
	const char *code = wanted ? colour__of_share(percent) : NULL;

	buf__puts(out, code ?: "");
	buf__percent(out, percent, width);
	buf__puts(out, code ? COLOUR_RESET : "");
}

bool terminal__is_interactive(void)
{
	return is_capable() && isatty(STDIN_FILENO);
}

static const char *choose_pager(void)
{
	const char *chosen = getenv(PAGER_VARIABLE) ?: getenv("PAGER");

	if (chosen)
		return *chosen && !streq(chosen, "cat") ? chosen : NULL;

	AUTO_FREE char *less = file__find_program("less");

	return less && is_capable() ? "less" : NULL;
}

void pager__start(struct pager *pager)
{
	const char *command = isatty(STDOUT_FILENO) ? choose_pager() : NULL;
	int ends[2];

	if (!command || pipe2(ends, O_CLOEXEC))
		return;

	int pid = fork();

	if (!pid) {
		dup2(ends[0], STDIN_FILENO);
		setenv("LESS", "FRSX", false);
		execl("/bin/sh", "sh", "-c", RUN_PAGER, "sh", command, NULL);
		_exit(127);
	}
	if (pid > 0) {
		*pager = (struct pager){ pid, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) };
		dup2(ends[1], STDOUT_FILENO);
		/* The pager has the terminal, so it decides what an interrupt means. */
		signal(SIGINT, SIG_IGN);
		signal(SIGPIPE, SIG_IGN);
	}
	close(ends[0]);
	close(ends[1]);
}

void pager__finish(struct pager *pager)
{
	if (!pager->pid)
		return;
	dup2(pager->terminal, STDOUT_FILENO);
	close(pager->terminal);
	while (waitpid(pager->pid, NULL, 0) < 0 && errno == EINTR)
		continue;
	signal(SIGINT, SIG_DFL);
	pager->pid = 0;
}
