/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The perf event descriptors of a selection, one for each event, thread and CPU. It owns them. */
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
	bool group_has_changed; /* by a fallback, so that it must be opened again */
};

/*
 * Opens the counters of thread @tid, or of whole CPUs if that is -1. If the kernel refuses an
 * event, its attr and name may be changed; see event/fallback.h.
 */
struct error *counters__open(struct counters *counters, struct selection *selection,
			     const struct target *target, int tid);

enum counter_action {
	ENABLE_TRACKING,
	ENABLE_EVENTS,
	ENABLE_SYSTEM_WIDE, /* beside those of a command, which its exec enables */
	DISABLE_ALL
};

void counters__switch(const struct counters *counters, enum counter_action action);

static inline bool counters__count_losses(const struct event *event)
{
	return (event->attr.read_format & (PERF_FORMAT_GROUP | PERF_FORMAT_LOST)) ==
	       PERF_FORMAT_LOST;
}

/* Attaches it to the event of @beside, for as long as a descriptor that @owned gains is open. */
struct error *counter__attach_program(const struct counter *beside, int program, int_vec *owned);
/* How many records did not fit in the ring buffer; 0 without PERF_FORMAT_LOST. */
u64 counter__lost(const struct counter *counter, u64 *id);
void counters__close(struct counters *counters);
