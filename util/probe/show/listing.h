/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What kperf probe prints about probes and functions. Each appends text. */
#pragma once

#include "probe/events/batch.h"
#include "probe/target/target.h"

/* The probes that the kernel has, and where they are. */
struct error *listing__probes(const char *filter, const struct probe_scope *scope,
			      const struct cache *cache, struct buf *out);
struct error *listing__functions(struct probe_target *target, const char *filter, struct buf *out);
/* The lines that would be written to tracefs. */
struct error *listing__definitions(struct probe_defs *defs, bool force, struct buf *out);
/* The same as settings for the kernel's boot-time tracing. */
struct error *listing__bootconfig(struct probe_defs *defs, bool force, struct buf *out);
/* What a batch did, and how to record its events. */
void listing__changes(const struct batch *batch, struct buf *out);
