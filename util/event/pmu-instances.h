/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An event that several PMUs count: a hardware event on a hybrid CPU or big.LITTLE, which have a
 * PMU for each kind of core, or an event of numbered PMUs such as uncore_imc_0 and uncore_imc_1.
 */
#pragma once

#include "event/selection.h"

/*
 * Adds an event or a group once for each PMU that it stands for. @parse adds the events of a text
 * that stands for one. The copies of an event share their ->merged_name.
 */
struct error *pmu_instances__parse(struct selection *selection, const char *item,
				   struct error *(*parse)(struct selection *, const char *));
/* Whether --cputype and -C leave this kind of core. */
bool pmu_instances__is_chosen_core(const struct selection *selection, const char *pmu);
/* Leaves out the other kinds of core from now on. @kind is a PMU, or the end of one's name. */
struct error *pmu_instances__choose_core(struct selection *selection, const char *kind);
