/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Messages on standard error. Control codes and invalid UTF-8 in them are escaped. */
#pragma once

#include "base/error.h"

enum log_level {
	LOG_LEVEL_QUIET = -1,
	LOG_LEVEL_NORMAL,
	LOG_LEVEL_VERBOSE
};

/* Names the command that warnings and errors start with. The string must stay alive. */
void log__set_command(const char *name);
/* Applies the usual -v and -q. */
void log__set_level(unsigned int verbose, bool quiet);
/* Sets the level, and returns the previous one. */
enum log_level log__swap_level(enum log_level level);
bool log__is_verbose(void);

struct buf;
/*
 * From now on each message but those of log__debug() is also added to @copies, even under -q, and
 * ends there with a NUL. NULL stops that. Returns the previous buffer.
 */
struct buf *log__copy_to(struct buf *copies);
/* Adds a message to them that is printed only later. */
void log__copy_only(const char *text);
/* Stops copying, and frees them. */
void log__free_copies(struct buf *copies);

/* Each prints one message and ends the line. */
void log__info(const char *format, ...) PRINTF_LIKE(1, 2);
void log__warn(const char *format, ...) PRINTF_LIKE(1, 2);
void log__debug(const char *format, ...) PRINTF_LIKE(1, 2);
/* Even under -q: for a hang, a loss or a leak that nothing else would explain. */
void log__warn_always(const char *format, ...) PRINTF_LIKE(1, 2);

/* These print and free an error, and accept NULL. An error is shown even under -q. */
void log__error(struct error *err);
void log__warn_error(struct error *err);
