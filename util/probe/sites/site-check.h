/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The checks that every site passes, wherever it came from. The kernel checks a kprobe's address,
 * but lets a misplaced uprobe corrupt the program.
 */
#pragma once

#include "probe/sites/site-finder.h"

/*
 * Fails unless @address is the start of an instruction in executable code. The message completes a
 * sentence that starts with the address. The code is ENODATA if kperf cannot tell.
 */
struct error *site_check__address(struct target_code *code, u64 address);
/* The same for a file offset. The instruction must also be able to take a uprobe. */
struct error *site_check__offset(struct probe_target *target, u64 offset);

/* Sets ->host. Rejects the site if the symbols disagree, or another function shares the code. */
void site_check__find_host(struct site_finder *finder, struct site *site);
/*
 * Checks each site. One whose instruction cannot take a probe, or already has one of the same probe
 * point, moves to a neighbour that runs as often and has the same arguments.
 */
void site_check__all(struct site_finder *finder, site_vec *sites);
/*
 * Fails if a site has a ->reject_reason. With --inexact it warns instead, and for a glob it leaves
 * out that probe point. At least one site remains, and none has a ->reject_reason.
 */
struct error *site_check__apply_rejections(struct site_finder *finder, site_vec *sites);
