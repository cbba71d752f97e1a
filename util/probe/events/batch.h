/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Deletions and additions that happen together or not at all. The caller sets ->dry_run, ->force
 * and ->private_group, and zeroes the rest. Closing a batch that was not committed undoes it.
 */
#pragma once

#include "probe/events/naming.h"
#include "sys/signals.h"

/* An event as the kernel knows it, with its first site. */
struct added_event {
	const struct probe_def *def;
	const char *group, *event;
};

struct batch {
	bool dry_run, force;
	/* If set, the kernel gets every event in this group, and nobody else's names can clash. */
	const char *private_group;

	struct registry registry;
	struct namer namer;
	struct signals signals;
	VEC(const struct registered_probe *) deleted; /* the first site of each event */
	VEC(struct added_event) added;
	bool committed;
};

#define AUTO_BATCH GUARD(batch__close)

struct error *batch__open(struct batch *batch);
/* Deletes the events that match a filter, which may leave out the group. */
struct error *batch__delete(struct batch *batch, const char *filter);
/*
 * An event that the kernel cannot probe is skipped with a warning, unless its spec has no other.
 * One of which it takes only some sites is an error.
 */
struct error *batch__add(struct batch *batch, struct probe_defs *defs);
void batch__close(struct batch *batch);
