/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The binaries that a recording needs. */
#pragma once

#include "replay/session.h"

/*
 * Replays the session, and appends one dso for each path and build: those that samples or their
 * stacks fall in, and unless @only_hit all others that have a build-id.
 */
struct error *needs__find(struct session *session, bool only_hit, dso_vec *dsos);
/* Whether the file, or at least the symbols, of that very build can be found. */
bool needs__is_met(struct session *session, struct dso *dso);
/* Puts a dso into the cache if it can be found elsewhere. */
struct error *needs__cache(struct session *session, struct dso *dso);
