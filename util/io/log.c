// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/log.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "io/file.h"

static struct {
	const char *command;
	enum log_level level;
	struct buf *copies;
} config;

static pthread_mutex_t copies_lock = PTHREAD_MUTEX_INITIALIZER;

void log__set_command(const char *name)
{
	config.command = name;
}

void log__set_level(unsigned int verbose, bool quiet)
{
	config.level = quiet ? LOG_LEVEL_QUIET : verbose ? LOG_LEVEL_VERBOSE : LOG_LEVEL_NORMAL;
}

enum log_level log__swap_level(enum log_level level)
{
	enum log_level before = config.level;

	config.level = level;
	return before;
}

bool log__is_verbose(void)
{
	return config.level >= LOG_LEVEL_VERBOSE;
}

struct buf *log__copy_to(struct buf *copies)
{
	pthread_mutex_lock(&copies_lock);

	struct buf *before = config.copies;

	config.copies = copies;
	pthread_mutex_unlock(&copies_lock);
	return before;
}

void log__copy_only(const char *text)
{
	pthread_mutex_lock(&copies_lock);
	if (config.copies)
		buf__add(config.copies, text, strlen(text) + 1);
	pthread_mutex_unlock(&copies_lock);
}

void log__free_copies(struct buf *copies)
{
	log__copy_to(NULL);
	buf__free(copies);
}

/* Suppresses SIGPIPE: a closed standard error must not end the program. */
static void write_message(const struct buf *line)
{
	sigset_t broken_pipe, before;

	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);

	AUTO_ERROR struct error *err =
		file__write_all(STDERR_FILENO, line->data, line->len, "standard error");

	if (err && err->code == EPIPE)
		sigtimedwait(&broken_pipe, NULL, &(struct timespec){});
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void emit(const char *label, const char *text)
{
	AUTO_BUF struct buf line = {};

	if (label)
		buf__printf(&line, "kperf%s%s: %s", config.command ? " " : "", config.command ?: "",
			    label);
	while (*text) {
		size_t length = strcspn(text, "\n\t");

		buf__escape(&line, text, length);
		text += length;
		if (*text)
			buf__putc(&line, *text++);
	}
	buf__putc(&line, '\n');
	write_message(&line);
}

#define DEFINE_LOGGER(name, min_level, label)                               \
	void name(const char *format, ...)                                  \
	{                                                                   \
		AUTO_BUF struct buf text = {};                              \
		va_list args;                                               \
                                                                            \
		if ((min_level) == LOG_LEVEL_VERBOSE && !log__is_verbose()) \
			return;                                             \
		va_start(args, format);                                     \
		buf__vprintf(&text, format, args);                          \
		va_end(args);                                               \
		if ((min_level) != LOG_LEVEL_VERBOSE)                       \
			log__copy_only(buf__string(&text));                 \
		if (config.level >= (min_level))                            \
			emit(label, buf__string(&text));                    \
	}

DEFINE_LOGGER(log__info, LOG_LEVEL_NORMAL, NULL)
DEFINE_LOGGER(log__warn, LOG_LEVEL_NORMAL, "warning: ")
DEFINE_LOGGER(log__warn_always, LOG_LEVEL_QUIET, "warning: ")
DEFINE_LOGGER(log__debug, LOG_LEVEL_VERBOSE, NULL)

void log__error(struct error *err)
{
	if (err && err->message) {
		log__copy_only(err->message);
		emit("", err->message);
	}
	error__free(err);
}

void log__warn_error(struct error *err)
{
	if (err && err->message)
		log__warn("%s", err->message);
	error__free(err);
}
