/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Spells an address of the target so that the kernel finds it, wherever the code is loaded. */
#pragma once

#include "probe/sites.h"

/* Appends the location of a probe. The error's code is ENXIO: only this site is at fault. */
struct error *locate__site(struct probe_target *target, const struct site *site, struct buf *out);
