/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The last look at a site, wherever it came from. The kernel checks a probe in its own code, but
 * lets a uprobe corrupt a program's.
 */
#pragma once

#include "probe/sites/site-finder.h"

/*
 * Fails unless @address is the start of an instruction in executable code. The message completes a
 * sentence that starts with the place. The code is ENODATA if kperf only cannot tell.
 */
struct error *site_check__address(struct target_code *code, u64 address);
/* The same for an offset in a program's file. The instruction must also be able to take a uprobe.
 */
struct error *site_check__offset(struct probe_target *target, u64 offset);

/* Notes which out-of-line function the site is in, and checks that this is what the symbols say. */
void site_check__find_host(struct site_finder *finder, struct site *site);
/*
 * Checks each site, and moves one whose instruction cannot take a probe, or has one of the same
 * family, to a neighbour that runs as often and has the same arguments.
 */
void site_check__all(struct site_finder *finder, site_vec *sites);
/*
 * Refuses a flaw. With --inexact it warns instead, and a glob leaves out the family. The sites that
 * remain have no flaw, and there is at least one.
 */
struct error *site_check__apply_rejections(struct site_finder *finder, site_vec *sites);
