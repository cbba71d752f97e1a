/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * inject -b: finds the build-ids that a recording lacks, and takes those that the user gives. It
 * starts zeroed except for its first group of members.
 */
#pragma once

#include "inject/rewrite.h"
#include "replay/session.h"

struct build_id_injector {
	struct session *session;
	bool takes_all;	      /* not only the binaries that were sampled */
	const char *kallsyms; /* to be cached, or NULL */

	struct intern_table known_paths;
	VEC(struct build_id) known; /* by the id of the path */
};

/* The value of --known-build-ids. */
struct error *build_id_injector__add_known(void *injector, const char *list);
/* Replays the session, appends a build-id record for each binary that it finds, and caches it. */
struct error *build_id_injector__run(struct build_id_injector *injector, struct buf *records);
/* Puts the known build-ids into the mappings that carry one. */
struct record_editor build_id_injector__editor(struct build_id_injector *injector);
void build_id_injector__free(struct build_id_injector *injector);
