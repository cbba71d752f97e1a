/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The writers of the export formats, one in each file. The caller opens and finishes the sink. */
#pragma once

#include "output/sink.h"
#include "profile/profile.h"

void json_export__write(const struct profile *profile, struct sink *sink);
void pprof__write(const struct profile *profile, struct sink *sink);
/* These two need a timeline with times, that has kept everything. */
void firefox__write_profile(const struct profile *profile, struct sink *sink);
void perfetto__write_profile(const struct profile *profile, struct sink *sink);

/* These show one event: profile__first_event(). */
void svg__write(const struct profile *profile, struct sink *sink);
void folded__write(const struct profile *profile, struct sink *sink);
