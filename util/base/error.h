/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one error type. A function that can fail returns NULL or an error, which the caller then
 * owns: it passes it up, or frees it.
 */
#pragma once

#include "base/common.h"

#define STATUS_FAILURE 1
#define STATUS_USAGE 129

struct error {
	char *message; /* NULL to exit without a message */
	int code;      /* an errno value that callers may act on, or 0 */
	int status;    /* the exit status if this error ends the program */
};

#define ERROR_MAKER MUST_CHECK __attribute__((returns_nonnull))

struct error *error__new(const char *format, ...) PRINTF_LIKE(1, 2) ERROR_MAKER;
struct error *error__coded(int code, const char *format, ...) PRINTF_LIKE(2, 3) ERROR_MAKER;
/* Adds ": " and the text of errno to the message. */
struct error *error__system(const char *format, ...) PRINTF_LIKE(1, 2) ERROR_MAKER;
struct error *error__usage(const char *format, ...) PRINTF_LIKE(1, 2) ERROR_MAKER;
/* Ends the command with this status and no message. */
struct error *error__exit(int status) ERROR_MAKER;

/* These two add to an error's message and return it. For NULL they return NULL. */
struct error *error__prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
struct error *error__append(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

void error__free(struct error *err);
void error__release(struct error **err);
#define AUTO_ERROR GUARD(error__release)

/* For a step that may fail without harm: frees the error and says whether there was one. */
static inline bool failed(struct error *err)
{
	if (!err)
		return false;
	error__free(err);
	return true;
}

/* Returns from the calling function if the expression gives an error. */
#define TRY(expression)                              \
	do {                                         \
		struct error *tried_ = (expression); \
		if (unlikely(tried_))                \
			return tried_;               \
	} while (0)
