/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The records that cannot be mapped where they are: those of a pipe, and compressed ones. They go
 * through temporary files, each of which becomes a segment of the recording. Private to the reader.
 *
 * A FINISHED_ROUND promises that nothing after the next one is older than what came before it. So
 * once a window with two of them has been read, all up to the latest time of the window before can
 * be replayed.
 */
#pragma once

#include "reader/scan.h"

/* Scans mapped records. If some are compressed, the recording gets a ->stream for those. */
struct error *stream__scan_file(struct recording *recording, struct cursor records, u64 offset,
				bool open_ended);
/* Gives the recording a ->stream of what follows the header in a pipe. */
struct error *stream__open_pipe(struct recording *recording, int fd);
/* Scans one more window, or all the rest. At the end, it closes the stream. */
struct error *stream__read(struct recording *recording, bool is_window);
/* Unmaps the temporary segments that hold nothing that is still to be replayed or decompressed. */
void stream__release(struct recording *recording);
void stream__close(struct recording *recording);
