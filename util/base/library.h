/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Libraries that are loaded on first use, because loading them would slow the start of every
 * command. A user lists the functions it calls as an X macro:
 *
 *	#define ARCHIVE_FUNCTIONS(X) X(archive_read_new) X(archive_read_free)
 *	DEFINE_LIBRARY(libarchive, ARCHIVE_FUNCTIONS, "libarchive.so.13", "libarchive13")
 *
 * and gets struct libarchive, with a member for each, and libarchive__load() to fill one in. The
 * static binary has the same functions linked in.
 */
#pragma once

#include <errno.h>

#include "base/error.h"

/* @names ends with NULL. The library stays loaded. */
struct error *library__load(const char *file, const char *package, const char *const *names,
			    void *functions);

/* What util/without/ answers in place of an optional library. */
static inline struct error *library__left_out(const char *name)
{
	return error__coded(ELIBACC, "this kperf was built without %s", name);
}

#define LIBRARY_MEMBER(function) typeof(function) *function;
#define LIBRARY_NAME(function) #function,
#define LIBRARY_ADDRESS(function) function,

#ifdef LINKS_STATICALLY
#define LIBRARY_LOAD(library, FUNCTIONS, file, package) \
	(*functions = (struct library){ FUNCTIONS(LIBRARY_ADDRESS) }, NULL)
#else
#define LIBRARY_LOAD(library, FUNCTIONS, file, package)                                     \
	library__load(file, package, (const char *const[]){ FUNCTIONS(LIBRARY_NAME) NULL }, \
		      functions)
#endif

#define DEFINE_LIBRARY(library, FUNCTIONS, file, package)                      \
	struct library {                                                       \
		FUNCTIONS(LIBRARY_MEMBER)                                      \
	};                                                                     \
	static inline struct error *library##__load(struct library *functions) \
	{                                                                      \
		return LIBRARY_LOAD(library, FUNCTIONS, file, package);        \
	}
