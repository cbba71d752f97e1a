/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Checks that the BPF programs of a run's kprobes and tracepoints saw every hit. The kernel drops a
 * hit that interrupts another such program, or a system call on a BPF map. Linux 6.7 counts those.
 * Before that, an event's hits are compared with the runs of one more program on it.
 */
#pragma once

#include "measure/counters.h"
#include "measure/kprobe-audit.h"

struct audited_event {
	struct event *event;
	const char *tracepoint;
	int program;
	bool is_kprobe;
	u64 skipped_before, skipped;
};

/* It starts zeroed, and owns all but ->kprobes. */
struct bpf_audit {
	struct kprobe_audit *kprobes;
	VEC(struct audited_event) events;
	int_vec fds;
	/* A mapped array with a row for each CPU; NULL if the kernel does the counting. */
	const u8 *counts;
	u32 row_size, row_count;
};

/* Call it before the counters are opened, and after kprobe_audit__open(). */
void bpf_audit__open(struct bpf_audit *audit, struct kprobe_audit *kprobes,
		     const struct selection *selection, const struct target *target);
/* These enclose the time that is measured. */
void bpf_audit__start(struct bpf_audit *audit);
void bpf_audit__stop(struct bpf_audit *audit);

/* An error that names each event that has had hits skipped; with @inexact, a warning. */
struct error *bpf_audit__enforce(const struct bpf_audit *audit, bool inexact);
void bpf_audit__close(struct bpf_audit *audit);
