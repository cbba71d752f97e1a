/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An event that several PMUs count: a hardware event on a hybrid CPU, which has a PMU for each kind
 * of core, or an event of numbered PMUs such as uncore_imc_0 and uncore_imc_1.
 */
#pragma once

#include "event/selection.h"

/* Appends the PMUs of a hybrid CPU's kinds of core, such as cpu_atom. Other CPUs have none. */
void pmu_instances__list_cores(struct arena *arena, string_vec *pmus);

/*
 * Adds an event or a group once for each PMU that it stands for. @parse adds the events of a text
 * that stands for one. The copies of an event share their ->merged_name.
 */
struct error *pmu_instances__parse(struct selection *selection, const char *item,
				   struct error *(*parse)(struct selection *, const char *));
