/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adding and deleting the events that outlast the command, together with their origins. */
#pragma once

#include "probe/definition/request.h"
#include "probe/events/batch.h"

/*
 * Carries out the deletions on an open batch, adds what @request was resolved to, and commits. An
 * event that was made for an earlier build gives way to one with its spec or its name. After a
 * failure the batch has been undone.
 */
struct error *persistent_probes__change(struct batch *batch, const string_vec *deletions,
					const struct probe_request *request,
					struct probe_defs *defs);
