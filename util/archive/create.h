/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes the tarball of a recording's binaries. reader/unpacked-archive.h opens one made by --all.
 */
#pragma once

#include "replay/session.h"

struct archive_options {
	const char *output;
	const char *recording; /* the file or directory to include, or NULL */
	bool allow_missing;    /* a binary that cannot be found is a warning, and not an error */
	bool kernel_debug;     /* include vmlinux and the debug files of modules */
};

/* Replays the session, and caches what it needs first. */
struct error *archive__create(struct session *session, const struct archive_options *options);
