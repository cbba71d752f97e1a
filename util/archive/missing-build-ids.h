/* SPDX-License-Identifier: GPL-2.0-or-later */
/* inject -b: finds the build-ids that a recording lacks, on the machine where it was made. */
#pragma once

#include "replay/session.h"

/* Replays the session, appends a build-id record for each binary that it finds, and caches it. */
struct error *missing_build_ids__find(struct session *session, struct buf *records);
