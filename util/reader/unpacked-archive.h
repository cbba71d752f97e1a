/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The output of 'kperf archive --all', unpacked into a temporary directory while it is open. */
#pragma once

#include "cache/cache.h"
#include "io/progress.h"

/* The members of an archive that has the recording too, named as perf names them. */
#define TARBALL_RECORDING "perf.data"
#define TARBALL_SYMBOLS "perf.symbols.tar.bz2"
/* In place of that in a zstd archive, which bzip2 would make ten times slower to write and read. */
#define TARBALL_PLAIN_SYMBOLS "perf.symbols.tar"

/* It starts zeroed. */
struct unpacked_archive {
	bool skips_binaries; /* optional */
	struct cache cache;  /* a temporary directory */
	char *recording;
	int remover, remover_pid;
};

/* ->recording stays NULL if it holds none. @progress may be NULL. */
struct error *unpacked_archive__open(struct unpacked_archive *archive, const char *path, bool force,
				     struct progress *progress);
/* Only the temporary cache, for an archive that is to be made. */
struct error *unpacked_archive__open_empty(struct unpacked_archive *archive);
void unpacked_archive__close(struct unpacked_archive *archive);
