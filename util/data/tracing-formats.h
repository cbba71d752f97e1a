/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Hands a recording's formats to libtraceevent, whose parser crashes on many that it cannot
 * understand. It gets only those that it has understood in a child process. Private to tracing.c.
 */
#pragma once

#include <traceevent/event-parse.h>

#include "base/cursor.h"
#include "base/error.h"

/* Steps over the formats in tracing data. An event that is marked as failed has only its fields. */
struct error *tracing_formats__read(struct tep_handle *tep, struct cursor *data);
