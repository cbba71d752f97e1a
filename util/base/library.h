/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Libraries that are loaded on first use, because loading them would slow the start of every
 * command. A user lists the functions it calls as an X macro:
 *
 *	#define ARCHIVE_FUNCTIONS(X) X(archive_read_new) X(archive_read_free)
 *	DEFINE_LIBRARY(libarchive, ARCHIVE_FUNCTIONS, "libarchive.so.13", "libarchive13")
 *
 * and gets struct libarchive, with a member for each, and libarchive__load() to fill one in.
 */
#pragma once

#include "base/error.h"

/* @names ends with NULL. The library stays loaded. */
struct error *library__load(const char *file, const char *package, const char *const *names,
			    void *functions);

#define LIBRARY_MEMBER(function) typeof(function) *function;
#define LIBRARY_NAME(function) #function,

#define DEFINE_LIBRARY(library, FUNCTIONS, file, package)                            \
	struct library {                                                             \
		FUNCTIONS(LIBRARY_MEMBER)                                            \
	};                                                                           \
	static inline struct error *library##__load(struct library *functions)       \
	{                                                                            \
		static const char *const names[] = { FUNCTIONS(LIBRARY_NAME) NULL }; \
                                                                                     \
		return library__load(file, package, names, functions);               \
	}
