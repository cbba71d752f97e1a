/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Pairs the events of each vCPU thread, and totals the times between them by name. It starts zeroed
 * except for its first group of members, and owns the rest.
 */
#pragma once

#include "analysis/kvm/events.h"
#include "stat/math.h"

enum kvm_sort_key {
	KVM_BY_COUNT,
	KVM_BY_TIME, /* the mean */
	KVM_BY_TOTAL,
	KVM_BY_MAX,
	KVM_BY_MIN,
	KVM_BY_MEAN,
};

struct kvm_stat_options {
	enum kvm_subject subject;
	enum kvm_sort_key key;
	const char *pids; /* may be NULL */
	bool has_vcpu, has_duration;
	u64 vcpu;
	u64 duration_us; /* what takes longer is listed */
};

struct kvm_total {
	u32 name;
	u64 sum, min, max; /* in nanoseconds */
	struct stats stats;
};

struct kvm_interval {
	u64 start, end;
	s32 pid, vcpu;
	u32 name;
};

struct kvm_timing {
	const struct kvm_stat_options *options;
	const struct gaps *gaps;
	const struct intern_table *names;

	struct hashmap threads;	      /* struct vcpu_thread, by tid */
	VEC(struct kvm_total) totals; /* by name */
	VEC(struct kvm_interval) slow;
	u64 broken_pairs;
};

/* Takes the events in time order. It has the form of a decoder's ->emit. */
void kvm_timing__add(void *timing, const struct kvm_event *event);
/* Forgets the results, but not what has started. */
void kvm_timing__reset(struct kvm_timing *timing);
void kvm_timing__free(struct kvm_timing *timing);
