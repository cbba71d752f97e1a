/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the fuzz targets share. They run in the folder that tests/fuzz/seed has filled. */
#pragma once

#include <assert.h>

#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"

/* Each target defines this. Refusing the input is no finding, so the error is only freed. */
struct error *fuzz(struct cursor input);

/* The input up to its first zero byte. The caller frees it. */
char *fuzz__text(struct cursor input);
/* The path of a file that holds the input until the next call. */
const char *fuzz__file(struct cursor input);
/* Reads all of a string, so that the sanitizer sees it. It may be NULL. */
void fuzz__touch(const char *text);
