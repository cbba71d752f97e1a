/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's side of a selection: a descriptor for each event, task and CPU. It owns them. */
#pragma once

#include "measure/uprobe-keepalive.h"

struct counter {
	int fd;
	int tid, cpu;
	struct event *event;
};

struct counters {
	VEC(struct counter) all;
	int_vec bpf_event_fds;			   /* descriptors that keep BPF programs attached */
	struct uprobe_keepalive *uprobe_keepalive; /* may be NULL */
};

/*
 * Adds those of one thread, or of whole CPUs for -1. Where the kernel refuses an event, this may
 * settle for less, and changes the event to say so.
 */
struct error *counters__open(struct counters *counters, struct selection *selection,
			     const struct target *target, int tid);

enum counter_action {
	START_TRACKING,
	START_SAMPLING,
	STOP_ALL
};

void counters__switch(const struct counters *counters, enum counter_action action);

static inline bool counters__know_losses(const struct event *event)
{
	return event->attr.read_format == (PERF_FORMAT_ID | PERF_FORMAT_LOST);
}

/* How many of an event's records did not fit in the rings, if the kernel keeps count. */
u64 counters__lost(const struct counters *counters, const struct event *event);
void counters__close(struct counters *counters);
