/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events that a PMU names in sysfs, or else that the tables of the CPU's maker name for it. */
#pragma once

#include "base/suggest.h"
#include "event/selection.h"

bool named_event__is_on_pmu(struct selection *selection, const char *pmu, const char *name);
/* Appends the PMUs that have it. The tables are read only if sysfs does not know the name. */
void named_event__list_pmus(struct selection *selection, const char *name, struct arena *arena,
			    string_vec *pmus);
/* The error for a name that no PMU has. It adds to @near, and frees it. */
struct error *named_event__not_found(struct selection *selection, struct suggestions *near);
