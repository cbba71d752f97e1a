/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes up the records for tasks that were running before the recording began. */
#pragma once

#include "data/records.h"

/* Its threads and its executable mappings; with @data, its other mappings too. */
void tasks__synthesize_process(const struct record_maker *maker, int pid, bool data);
