/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds and deletes persistent probes, which stay after kperf exits, together with their metadata.
 */
#pragma once

#include "probe/definition/request.h"
#include "probe/events/batch.h"

/*
 * Makes the deletions in an open batch, adds @defs, which @request was resolved to, and commits. A
 * new event replaces a stale one with the same spec or name. After a failure the batch has been
 * undone.
 */
struct error *persistent_probes__change(struct batch *batch, const string_vec *deletions,
					const struct probe_request *request,
					struct probe_defs *defs);
