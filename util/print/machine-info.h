/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines of --header about the recorded machine's topology and PMUs. */
#pragma once

#include "data/recording.h"

/* Unless it is @in_full, it only says that there is a topology. */
void machine_info__describe(const struct recording *recording, bool in_full, struct buf *out);
