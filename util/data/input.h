/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a recording's bytes come from. Private to the reader. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/* "-" if a recording is piped in, else perf.data. */
const char *input__default_path(void);
/* Gives a descriptor that can be mapped, and the status of what @path names. */
struct error *input__open(const char *path, bool force, int *fd, struct stat *st);
