/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Synthesizes NAMESPACES and CGROUP records, for what exists before a run. */
#pragma once

#include "data/records.h"

void containers__synthesize_namespaces(const struct record_maker *maker, int pid, int tid);
void containers__synthesize_cgroups(const struct record_maker *maker);
