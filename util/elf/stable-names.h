/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of the names of functions and binaries that stay the same from build to build. */
#pragma once

#include "base/buf.h"

/*
 * The length of a function's name without its symbol version, and without the suffixes of a
 * compiler's copies and parts, such as ".isra.0", ".cold" and ".llvm.123". Of interpreted code,
 * without the place in its script.
 */
size_t stable_name__function_length(const char *name);
bool stable_name__is_library(const char *name);
/* Appends a file's name without its version numbers and commit hashes. */
void stable_name__binary(const char *name, struct buf *out);
