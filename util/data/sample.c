// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/sample.h"

#include "data/branch.h"

static u64 time_words(u64 format)
{
	return __builtin_popcountll(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

void sample__start_counts(const struct sample *sample, struct cursor *counts)
{
	u64 format = sample->event->attr.read_format;

	*counts = format & PERF_FORMAT_ID ? sample->counts : (struct cursor){};
	if (format & PERF_FORMAT_GROUP)
		cursor__take_array(counts, 1 + time_words(format), 8);
}

bool sample__next_count(const struct sample *sample, struct cursor *counts, u64 *id, u64 *value)
{
	u64 format = sample->event->attr.read_format;

	*value = cursor__u64(counts);
	if (!(format & PERF_FORMAT_GROUP))
		cursor__take_array(counts, time_words(format), 8);
	*id = cursor__u64(counts);
	if (format & PERF_FORMAT_LOST)
		cursor__u64(counts);
	return !counts->overrun;
}

static inline struct cursor take_counts(struct cursor *body, u64 format)
{
	u64 times = time_words(format);
	u64 each = 1 + __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	struct cursor ahead = *body;

	if (!(format & PERF_FORMAT_GROUP))
		return cursor__take_array(body, times + each, 8);

	u64 members = cursor__u64(&ahead);

	return cursor__take_array(body, 1 + times + min(members, UINT16_MAX) * each, 8);
}

void sample__start(const struct record *record, struct sample *sample)
{
	*sample = (struct sample){ .event = record->event,
				   .time = record->time,
				   .misc = record->misc,
				   .pid = -1,
				   .tid = -1,
				   .cpu = -1 };
}

bool sample__decode_rest(const struct record *record, struct sample *sample)
{
	const struct perf_event_attr *attr = &record->event->attr;
	struct cursor rest = record->body, *body = &rest;
	u64 type = attr->sample_type;

	cursor__bytes(body, record->event->layout.size);
	if (type & PERF_SAMPLE_READ)
		sample->counts = take_counts(body, attr->read_format);
	sample__take_usual(body, type, sample);
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		u64 count = cursor__u64(body);

		if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
			sample->branch_index = cursor__u64(body);
		sample->branches = cursor__take_array(body, count, BRANCH_ENTRY_SIZE);
		if (attr->branch_sample_type & BRANCH_COUNTERS)
			cursor__take_array(body, count, 8);
	}
	if (type & PERF_SAMPLE_REGS_USER && (sample->user_abi = cursor__u64(body)))
		sample->user_registers =
			cursor__take_array(body, __builtin_popcountll(attr->sample_regs_user), 8);
	if (type & PERF_SAMPLE_STACK_USER) {
		struct cursor reserved = cursor__take(body, cursor__u64(body));
		u64 filled = reserved.left ? cursor__u64(body) : 0;

		sample->user_stack = cursor__take(&reserved, min(filled, reserved.left));
	}
	if (type & PERF_SAMPLE_WEIGHT_TYPE)
		sample->weight = cursor__u64(body);
	if (type & PERF_SAMPLE_WEIGHT_STRUCT) {
		sample->weight2 = sample->weight >> 32;
		sample->weight3 = sample->weight >> 48;
		sample->weight = (u32)sample->weight;
	}
	if (type & PERF_SAMPLE_DATA_SRC)
		sample->data_source = cursor__u64(body);
	if (type & PERF_SAMPLE_TRANSACTION)
		sample->transaction = cursor__u64(body);
	if (type & PERF_SAMPLE_REGS_INTR && (sample->interrupt_abi = cursor__u64(body)))
		sample->interrupt_registers =
			cursor__take_array(body, __builtin_popcountll(attr->sample_regs_intr), 8);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		sample->physical_address = cursor__u64(body);
	if (type & PERF_SAMPLE_CGROUP)
		sample->cgroup = cursor__u64(body);
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		sample->data_page_size = cursor__u64(body);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		sample->code_page_size = cursor__u64(body);
	return !body->overrun;
}

bool sample__decode(const struct record *record, struct sample *sample)
{
	sample->layout = 0;
	return sample__decode_next(record, sample);
}

void sample__decode_trailer(const struct record *record, struct sample *sample)
{
	sample__start(record, sample);
	if (!record->event || !record->event->attr.sample_id_all)
		return;

	struct cursor body = record->body;
	u64 type = record->event->attr.sample_type;
	u64 skipped = type & (PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID);

	cursor__bytes(&body, body.left - 8ULL * __builtin_popcountll(type & SAMPLE_TRAILER_FIELDS));
	if (type & PERF_SAMPLE_TID) {
		sample->pid = (s32)cursor__u32(&body);
		sample->tid = (s32)cursor__u32(&body);
	}
	cursor__bytes(&body, 8ULL * __builtin_popcountll(skipped));
	if (type & PERF_SAMPLE_CPU)
		sample->cpu = (s32)cursor__u32(&body);
}

bool sample__user_register(const struct sample *sample, u32 bit, u64 *value)
{
	u64 mask = sample->user_registers.left ? sample->event->attr.sample_regs_user : 0;
	struct cursor values = sample->user_registers;

	if (!(mask >> bit & 1))
		return false;
	cursor__bytes(&values, sizeof(u64) * __builtin_popcountll(mask & ((1ULL << bit) - 1)));
	*value = cursor__u64(&values);
	return true;
}
