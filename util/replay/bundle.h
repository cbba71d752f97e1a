/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An archive that holds a recording and its binaries, unpacked for as long as it is open. */
#pragma once

#include "cache/cache.h"

/* It starts zeroed. */
struct bundle {
	struct cache cache; /* a temporary folder */
	char *recording;
	int remover, remover_pid;
};

struct error *bundle__open(struct bundle *bundle, const char *path, bool force);
/* Only the temporary cache, for an archive that is to be made. */
struct error *bundle__open_empty(struct bundle *bundle);
void bundle__close(struct bundle *bundle);
