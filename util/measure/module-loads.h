/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reports each module load, from kprobes in the kernel's module loader. /proc and /sys give neither
 * the time of a load, nor anything about a module that has already been unloaded.
 */
#pragma once

#include "event/target.h"
#include "probe/events/temporary.h"
#include "synthesize/kernel-maps.h"
#include "sys/ring-set.h"

/* It starts zeroed. It is best effort: without root or the kernel's BTF it stays closed. */
struct module_loads {
	struct temporary_probes probes;
	struct ring_set rings;
	struct hashmap started; /* by thread, the time of a load that is under way */
	bool is_open;
};

/* Timestamps use the clock of @model. */
void module_loads__open(struct module_loads *loads, const struct perf_event_attr *model,
			const struct target *target);
/* Appends the loads since the last call, oldest first, with their names in @arena. */
void module_loads__drain(struct module_loads *loads, struct arena *arena, module_load_vec *out);
void module_loads__close(struct module_loads *loads);
