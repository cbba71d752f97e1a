/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks of owners and modes, against files that another user could plant or read. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/* Whether the file is ours or root's. */
bool trust__owner(const struct stat *st);
/* Refuses a file that is neither, unless @force is set. */
struct error *trust__check_input(const char *path, const struct stat *st, bool force);
/*
 * Whether a component of @path is in a world-writable directory, such as /tmp, and belongs to
 * someone other than us, root, that directory's owner and @trusted_uid.
 */
bool trust__is_planted(const char *path, uid_t trusted_uid);
/* Refuses a planted symlink, FIFO or device, through which another user could redirect output. */
struct error *trust__check_output(const char *path);
/* Clears the mode bits of a regular file that are not in @allowed, or warns that it cannot. */
void trust__narrow_mode(int fd, mode_t allowed, const char *name);
