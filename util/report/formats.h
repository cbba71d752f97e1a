/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writers of the export formats, one in each file. The caller opens and finishes the sink. */
#pragma once

#include "report/profile.h"
#include "report/sink.h"

/* These show one event: that of the profile's first stack. */
void folded__write(const struct profile *profile, struct sink *sink);
