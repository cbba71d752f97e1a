/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Synthesizes the tracing data, which holds the tracefs formats of the selected tracepoints. */
#pragma once

#include "event/selection.h"

/* Appends nothing if the selection has no tracepoint. */
struct error *tracing_data__synthesize(const struct selection *selection, struct buf *out);
