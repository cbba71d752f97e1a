/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the known names nearest to a mistyped one. It keeps its own copies of them. */
#pragma once

#include "base/error.h"

#define SUGGESTIONS_MAX 3

struct suggestions {
	const char *typed;
	size_t count, distance;
	char *names[SUGGESTIONS_MAX];
};

void suggestions__consider(struct suggestions *near, const char *name);
/* Adds "; did you mean 'PREFIXname'?" to @err if any name was near, and frees the names. */
struct error *suggestions__offer(struct suggestions *near, const char *prefix, struct error *err);
