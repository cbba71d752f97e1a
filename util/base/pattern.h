/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Globs joined by !, & and |, with parentheses: the patterns that choose events and functions. */
#pragma once

#include "base/error.h"

struct error *pattern__check(const char *pattern);
/* A glob in the pattern holds if it matches @name or @alias, which may be NULL. */
bool pattern__matches(const char *pattern, const char *name, const char *alias);
