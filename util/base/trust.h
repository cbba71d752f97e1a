/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which files another user may have put in our way. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

/* Whether the file is ours or root's. */
bool trust__owner(const struct stat *st);
/* Refuses a file that is neither, unless @force is set. */
struct error *trust__check_input(const char *path, const struct stat *st, bool force);
/*
 * Whether some part of @path lies in a folder that anyone may write to, as /tmp is, and belongs to
 * someone other than us, root, that folder's owner and @guest.
 */
bool trust__is_planted(const char *path, uid_t guest);
/* Refuses a planted link, FIFO or device, which would send the output where another user wants. */
struct error *trust__check_output(const char *path);
/* Takes from a regular file the permissions that are not @allowed, or warns that it cannot. */
void trust__narrow_mode(int fd, mode_t allowed, const char *name);
