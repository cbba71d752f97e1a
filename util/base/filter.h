/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Globs joined by !, & and |, with parentheses: the patterns that choose events and functions. */
#pragma once

#include "base/error.h"

struct error *filter__check(const char *filter);
/* A glob in the filter holds if it matches @name or @alias, which may be NULL. */
bool filter__matches(const char *filter, const char *name, const char *alias);
