/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks of UTF-8 text. They do not depend on the locale, and any thread may call them. */
#pragma once

#include "base/common.h"

#define UTF8_BOM "\xef\xbb\xbf"

/* How many bytes at the start of @text are whole, valid characters. */
size_t utf8__valid_length(const char *text, size_t length);
/* The characters of valid text. Most take one column of a terminal. */
size_t utf8__count(const char *text);
