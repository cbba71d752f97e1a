/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes bzip2, gzip, xz or zstd to a sink, which it borrows. The input is cut into chunks of a
 * fixed size that are compressed on all CPUs, so the output does not depend on their number.
 */
#pragma once

#include "io/progress.h"
#include "output/sink.h"

struct encoder;

/*
 * The format is told by the ending of @name: gz, xz, zst, none for .tar, and otherwise bzip2.
 * @progress, which may be NULL, counts the input whose output has been written.
 */
struct encoder *encoder__new(struct sink *sink, const char *name, struct progress *progress);
void encoder__add(struct encoder *encoder, struct cursor bytes);
/* Says whether the bytes that follow are compressed already, and so are best stored as they are. */
void encoder__set_stored(struct encoder *encoder, bool is_stored);
/* Ends the stream, but does not finish the sink. */
void encoder__finish(struct encoder *encoder);
void encoder__free(struct encoder *encoder);
