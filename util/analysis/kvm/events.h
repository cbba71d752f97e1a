/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Decodes KVM's tracepoints, which differ between x86 and arm64, and names each exit reason,
 * address and port. A decoder starts zeroed except for its first group of members, and owns the
 * names.
 */
#pragma once

#include "replay/replay.h"

#define UNKNOWN_VCPU (-1)

/* What is timed. */
enum kvm_subject {
	KVM_EXITS,
	KVM_MMIO,
	KVM_PORTS,
};

struct kvm_event {
	u64 time;
	s32 pid, tid;
	s32 vcpu; /* of an entry; may be UNKNOWN_VCPU */
	u32 name; /* of the reason or the access, if that is the subject */
	enum {
		KVM_ENTRY,
		KVM_EXIT,
		KVM_ACCESS_START, /* a write to memory or any use of a port; the entry ends it */
		KVM_READ_END,	  /* of memory; the exit started it */
		KVM_THREAD_END,
	} type;
};

struct kvm_decoder {
	struct session *session;
	enum kvm_subject subject;
	void (*emit)(void *context, const struct kvm_event *event);
	void *context;

	struct intern_table names;  /* safe for a terminal */
	struct hashmap name_by_key; /* plus one */
	bool has_emitted;	    /* an event of a vCPU */
};

/* Fails if the session's events cannot give true times, or with @needs_vcpu no vCPU's number. */
struct error *kvm_decoder__check(const struct kvm_decoder *decoder, bool needs_vcpu);
struct consumer kvm_decoder__consumer(struct kvm_decoder *decoder);
void kvm_decoder__free(struct kvm_decoder *decoder);

/* The tracepoints of one subject, and of all, as a preset takes them. */
const char *const *kvm_subject__tracepoints(enum kvm_subject subject);
extern const char *const kvm_tracepoints[];
