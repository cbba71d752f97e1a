/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The dsos that a recording refers to, for archive, buildid-list, buildid-cache and inject. */
#pragma once

#include "replay/session.h"

/*
 * Replays the session, and appends one dso for each path and build-id: those that samples or their
 * stacks fall in, and unless @only_hit all others that have a build-id.
 */
struct error *needed_dsos__find(struct session *session, bool only_hit, dso_vec *dsos);
/* Whether the file, or at least the symbols, with that build-id can be found. */
bool needed_dsos__is_available(struct session *session, struct dso *dso);
/* Puts what can be found of a dso into the cache. @in_full is as in struct store_options. */
struct error *needed_dsos__cache(struct session *session, struct dso *dso, bool in_full);
