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
	u64 layout; /* the sample_type that it was decoded by, if that has only usual fields */
	struct cursor counts; /* laid out by the attr's read_format */
	struct cursor callchain, raw, branches, user_registers, user_stack;
	u64 user_abi;
	/* Such as the latency of a load. PERF_SAMPLE_WEIGHT_STRUCT adds the other two. */
	u64 weight;
	u16 weight2, weight3;
	u64 cgroup;	 /* its id, or 0 */
	u64 data_source; /* a union perf_mem_data_src; 0 when not recorded */
	u64 transaction, physical_address, data_page_size, code_page_size;
	u64 branch_index; /* of the latest branch in the CPU's ring of them */
	struct cursor interrupt_registers;
	u64 interrupt_abi;
};

static inline unsigned int sample__cpumode(const struct sample *sample)
{
	return sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* Some kernels, 6.1 among them, mark samples in an x86 guest's kernel as in its user space. */
static inline void sample__correct_guest_mode(struct sample *sample)
{
	if (unlikely(sample__cpumode(sample) == PERF_RECORD_MISC_GUEST_USER) && (s64)sample->ip < 0)
		sample->misc = (sample->misc & ~PERF_RECORD_MISC_CPUMODE_MASK) |
			       PERF_RECORD_MISC_GUEST_KERNEL;
}

/* Sets what the record itself tells, and all else as not recorded. */
void sample__start(const struct record *record, struct sample *sample);
/* Returns false if the record is too short for what its event says it holds. */
bool sample__decode(const struct record *record, struct sample *sample);

/* The next two are parts of sample__decode_next(). */
static ALWAYS_INLINE void sample__take_usual(struct cursor *body, u64 type, struct sample *sample)
{
	if (type & PERF_SAMPLE_CALLCHAIN)
		sample->callchain = cursor__take_array(body, cursor__u64(body), 8);
	if (type & PERF_SAMPLE_RAW)
		sample->raw = cursor__take(body, cursor__u32(body));
}

bool sample__decode_rest(const struct record *record, struct sample *sample);

/*
 * The same into a sample that is zeroed or was decoded before. If that was of the same layout, what
 * the record lacks is not set again.
 */
static ALWAYS_INLINE bool sample__decode_next(const struct record *record, struct sample *sample)
{
	const u64 usual = SAMPLE_TRAILER_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR |
			  PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW;
	const struct event *event = record->event;
	const struct sample_layout at = event->layout;
	struct cursor body = { record->body.next, record->body.left, .swap = record->body.swap };
	const u8 *leading = cursor__bytes(&body, at.size);

	if (unlikely(sample->layout != event->attr.sample_type || !sample->layout))
		sample__start(record, sample);
	sample->event = event;
	sample->misc = record->misc;
	sample->time = record->time;
	if (unlikely(body.overrun))
		return false;
#define WORD_AT(offset) (&(struct cursor){ leading + (offset), sizeof(u64), .swap = body.swap })
	if (at.ip != NOT_SAMPLED)
		sample->ip = cursor__u64(WORD_AT(at.ip));
	if (at.task != NOT_SAMPLED) {
		sample->pid = (s32)cursor__u32(WORD_AT(at.task));
		sample->tid = (s32)cursor__u32(WORD_AT(at.task + sizeof(u32)));
	}
	if (at.address != NOT_SAMPLED)
		sample->address = cursor__u64(WORD_AT(at.address));
	if (at.cpu != NOT_SAMPLED)
		sample->cpu = (s32)cursor__u32(WORD_AT(at.cpu));
	sample->period = at.period != NOT_SAMPLED ? cursor__u64(WORD_AT(at.period)) :
						    event->attr.sample_period;
#undef WORD_AT
	if (event->attr.sample_type & ~usual)
		return sample__decode_rest(record, sample);
	sample->layout = event->attr.sample_type;
	sample__take_usual(&body, event->attr.sample_type, sample);
	return !body.overrun;
}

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
