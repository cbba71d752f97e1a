/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Detects that a probed module or program is replaced by another build during a run, which makes
 * the run's hits wrong. It starts zeroed; the strings of the builds must outlive it.
 */
#pragma once

#include "io/event-loop.h"
#include "probe/definition/build.h"

struct watched_build {
	const char *event;
	struct probe_build build;
};

struct build_watch {
	bool stops_run;	     /* by SIGTERM to this process, as soon as a module is wrong */
	bool files_are_held; /* only running processes are measured, and they keep their files */

	VEC(struct watched_build) all;
	struct error *failure;
	struct event_thread thread;
	struct event_handler *on_uevent; /* NULL unless the thread runs */
	int uevents;
};

void build_watch__add(struct build_watch *watch, const char *event,
		      const struct probe_build *build);
struct error *build_watch__start(struct build_watch *watch);
/* Ends the watch. The error names the first event whose hits cannot be trusted. */
struct error *build_watch__finish(struct build_watch *watch);
void build_watch__free(struct build_watch *watch);
