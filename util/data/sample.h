/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of a sample. It is a view of the record, and is never allocated. */
#pragma once

#include "data/event.h"

/* The fields that sample_id_all repeats at the end of the other records. */
#define SAMPLE_TRAILER_FIELDS                                                          \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

struct sample {
	const struct event *event;
	u64 ip, time, address, period;
	s32 pid, tid, cpu; /* -1 when not recorded */
	u16 misc;
	struct cursor counts; /* laid out by the attr's read_format */
	struct cursor callchain, raw, branches, user_registers, user_stack;
	u64 user_abi;
	/* Such as the latency of a load. PERF_SAMPLE_WEIGHT_STRUCT adds the other two. */
	u64 weight;
	u16 weight2, weight3;
	u64 data_source; /* a union perf_mem_data_src; 0 when not recorded */
};

static inline unsigned int sample__cpumode(const struct sample *sample)
{
	return sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* Returns false if the record is too short for what its event says it holds. */
bool sample__decode(const struct record *record, struct sample *sample);
/* Steps through ->counts, after sample__start_counts(). Returns false at the end. */
void sample__start_counts(const struct sample *sample, struct cursor *counts);
bool sample__next_count(const struct sample *sample, struct cursor *counts, u64 *id, u64 *value);
/* Takes the register of this bit in sample_regs_user. Returns false if it was not recorded. */
bool sample__user_register(const struct sample *sample, u32 bit, u64 *value);
/* Decodes the sample_id trailer (tid, time and CPU) of a record other than a sample. */
void sample__decode_trailer(const struct record *record, struct sample *sample);

/* If a call chain entry is a PERF_CONTEXT_* marker, updates @cpumode and returns true. */
static inline bool callchain__switch_context(u64 entry, unsigned int *cpumode)
{
	if (entry < (u64)PERF_CONTEXT_MAX)
		return false;
	*cpumode = entry == (u64)PERF_CONTEXT_USER	   ? PERF_RECORD_MISC_USER :
		   entry == (u64)PERF_CONTEXT_KERNEL	   ? PERF_RECORD_MISC_KERNEL :
		   entry == (u64)PERF_CONTEXT_HV	   ? PERF_RECORD_MISC_HYPERVISOR :
		   entry == (u64)PERF_CONTEXT_GUEST_KERNEL ? PERF_RECORD_MISC_GUEST_KERNEL :
							     PERF_RECORD_MISC_GUEST_USER;
	return true;
}
