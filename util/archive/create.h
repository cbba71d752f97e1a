/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes the tarball of a recording's binaries. replay/unpacked-archive.h opens one made by --all.
 */
#pragma once

#include "replay/session.h"

/*
 * Replays the session, and caches what it needs first. What cannot be found gets a warning.
 * @recording is the file or directory to include, or NULL.
 */
struct error *archive__create(struct session *session, const char *output, const char *recording);
