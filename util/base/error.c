// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/error.h"

#include <errno.h>

#include "base/buf.h"

#define FORMAT_INTO(buf, format)                 \
	do {                                     \
		va_list args;                    \
		va_start(args, format);          \
		buf__vprintf(buf, format, args); \
		va_end(args);                    \
	} while (0)

static struct error *make(struct buf *message, int code, int status)
{
	struct error *err = xmalloc(sizeof(*err));

	*err = (struct error){ message ? buf__detach(message) : NULL, code, status };
	return err;
}

struct error *error__new(const char *format, ...)
{
	struct buf message = {};

	FORMAT_INTO(&message, format);
	return make(&message, 0, STATUS_FAILURE);
}

struct error *error__coded(int code, const char *format, ...)
{
	struct buf message = {};

	FORMAT_INTO(&message, format);
	return make(&message, code, STATUS_FAILURE);
}

struct error *error__system(const char *format, ...)
{
	int code = errno;
	struct buf message = {};

	FORMAT_INTO(&message, format);
	buf__printf(&message, ": %s", strerror(code));
	return make(&message, code, STATUS_FAILURE);
}

struct error *error__usage(const char *format, ...)
{
	struct buf message = {};

	FORMAT_INTO(&message, format);
	return make(&message, 0, STATUS_USAGE);
}

struct error *error__exit(int status)
{
	return make(NULL, 0, status);
}

struct error *error__prefix(struct error *err, const char *format, ...)
{
	struct buf message = {};

	if (!err || !err->message)
		return err;
	FORMAT_INTO(&message, format);
	buf__printf(&message, ": %s", err->message);
	free(err->message);
	err->message = buf__detach(&message);
	return err;
}

struct error *error__append(struct error *err, const char *format, ...)
{
	struct buf message = {};

	if (!err || !err->message)
		return err;
	buf__puts(&message, err->message);
	FORMAT_INTO(&message, format);
	free(err->message);
	err->message = buf__detach(&message);
	return err;
}

void error__free(struct error *err)
{
	if (err)
		free(err->message);
	free(err);
}

void error__release(struct error **err)
{
	error__free(*err);
}
