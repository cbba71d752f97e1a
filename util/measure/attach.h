/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opens counters on every thread of a target, those that start meanwhile included. */
#pragma once

#include "measure/counters.h"
#include "measure/mmap-watch.h"

/* Opens @watch too, unless there are no descriptors to spare for it. */
struct error *attach__to_target(struct counters *counters, struct mmap_watch *watch,
				struct selection *selection, struct target *target);
