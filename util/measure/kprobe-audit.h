/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Checks that the kprobes of a run saw every hit. The kernel reports missed hits only in
 * kprobe_profile, and a kprobe that it fails to register at a module's load only in its log.
 */
#pragma once

#include "data/records.h"
#include "event/selection.h"

struct audited_site {
	const struct event *event;
	const char *line;   /* in kprobe_events */
	const char *name;   /* without its group, as in kprobe_profile */
	const char *module; /* NULL in the kernel proper */
	bool is_return;
	bool reads_by_address; /* which is valid for one load of its module only */
	bool was_reloaded, was_dropped;
	u64 hits; /* since it was defined */
	u64 last_count, missed;
};

/* It starts zeroed, and owns its descriptors while it has sites. */
struct kprobe_audit {
	struct tracefs tracefs;
	VEC(struct audited_site) sites;
	int uevents, log; /* -1 unless a site is in a module */
	struct arena arena;
};

/* Call it before the counters are enabled. It refuses an event that is known to be wrong. */
struct error *kprobe_audit__open(struct kprobe_audit *audit, const struct selection *selection);
/* A descriptor that becomes readable when an update is due, or -1. */
int kprobe_audit__descriptor(const struct kprobe_audit *audit);
/* Reads the miss counts, which restart at each load of a module. Call it at the end too. */
void kprobe_audit__update(struct kprobe_audit *audit);

bool kprobe_audit__has(const struct kprobe_audit *audit, const struct event *event);
u64 kprobe_audit__hits(const struct kprobe_audit *audit, const struct event *event);
u64 kprobe_audit__missed(const struct kprobe_audit *audit, const struct event *event);
/* An error that names each event whose hits were not all seen, or not with their true values. */
struct error *kprobe_audit__check(const struct kprobe_audit *audit);
/* The same for a command with --inexact, which makes a warning of hits that were only missed. */
struct error *kprobe_audit__enforce(const struct kprobe_audit *audit, bool inexact);
void kprobe_audit__close(struct kprobe_audit *audit);
