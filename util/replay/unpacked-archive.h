/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output of 'kperf archive --all', unpacked into a temporary directory while it is open. */
#pragma once

#include "cache/cache.h"

/* It starts zeroed. */
struct unpacked_archive {
	struct cache cache; /* a temporary directory */
	char *recording;
	int remover, remover_pid;
};

struct error *unpacked_archive__open(struct unpacked_archive *archive, const char *path,
				     bool force);
/* Only the temporary cache, for an archive that is to be made. */
struct error *unpacked_archive__open_empty(struct unpacked_archive *archive);
void unpacked_archive__close(struct unpacked_archive *archive);
