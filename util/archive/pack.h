/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the archive of what a recording needs. bundle.h opens one that has the recording too. */
#pragma once

#include "replay/session.h"

/*
 * Replays the session, and caches what it needs first. What cannot be found gets a warning.
 * @recording is the file or folder to include, or NULL.
 */
struct error *pack__write(struct session *session, const char *output, const char *recording);
