/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A program that may not sleep cannot read a page that is not in memory. This one runs before it on
 * a uprobe, and brings in the pages that the probe's arguments are in.
 */
#pragma once

#include "probe/definition/definition.h"
#include "tracepoint/format.h"

/* If the event reads no program's memory, *@fd is left alone. */
struct error *prefault_program__load(const struct tracepoint *format, const struct probe_def *sites,
				     size_t site_count, int_vec *owned, int *fd);
