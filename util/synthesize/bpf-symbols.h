/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes up the records that name the BPF programs which were loaded before the recording began. */
#pragma once

#include "data/records.h"

/* Without the privilege to see their addresses, it describes none. */
void bpf_symbols__synthesize(const struct record_maker *maker);
