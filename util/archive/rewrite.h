/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a recording anew: whole, uncompressed and in time order. */
#pragma once

#include "data/recording.h"

/* @build_ids has records for the table of build-ids, besides those that the recording has. */
struct error *rewrite__recording(struct recording *recording, const struct buf *build_ids,
				 const char *output);
