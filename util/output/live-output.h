/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Text that is written while a measurement goes on, to standard output or to a file that can be
 * followed. A reader that pauses does not hold the measurement up. It starts zeroed.
 */
#pragma once

#include "io/backlog.h"
#include "output/output-file.h"

struct live_output {
	struct backlog backlog;
	struct output_file file;
};

/* A NULL @path is standard output. A new file is for its owner alone. */
struct error *live_output__open(struct live_output *output, const char *path);
/* Takes the text out of @text. A file keeps its old text until the first call, even an empty one.
 */
struct error *live_output__send(struct live_output *output, struct buf *text);
void live_output__close(struct live_output *output);
