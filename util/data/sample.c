// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/sample.h"

/* Those up to the period, which are all that many samples have. */
#define LEADING_FIELDS \
	(SAMPLE_TRAILER_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD)
#define BRANCH_SIZE 24
#define BRANCH_COUNTERS (1 << 19) /* since 6.8, a word for each branch follows them */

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

static inline void decode_rest(struct cursor *body, const struct perf_event_attr *attr,
			       struct sample *sample)
{
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_READ)
		sample->counts = take_counts(body, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		sample->callchain = cursor__take_array(body, cursor__u64(body), 8);
	if (type & PERF_SAMPLE_RAW)
		sample->raw = cursor__take(body, cursor__u32(body));
	if (!(type & ~(u64)(LEADING_FIELDS | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW)))
		return;
	if (type & PERF_SAMPLE_BRANCH_STACK) {
		u64 count = cursor__u64(body);

		if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
			cursor__u64(body);
		sample->branches = cursor__take_array(body, count, BRANCH_SIZE);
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
}

static inline void start(const struct record *record, struct sample *sample)
{
	sample->event = record->event;
	sample->misc = record->misc;
	sample->time = record->time;
	sample->pid = sample->tid = sample->cpu = -1;
	sample->user_abi = sample->weight = sample->data_source = 0;
	sample->weight2 = sample->weight3 = 0;
	sample->counts = sample->callchain = sample->raw = (struct cursor){};
	sample->branches = sample->user_registers = sample->user_stack = (struct cursor){};
}

static inline void decode_task(struct cursor *body, u64 type, struct sample *sample)
{
	if (type & PERF_SAMPLE_TID) {
		sample->pid = (s32)cursor__u32(body);
		sample->tid = (s32)cursor__u32(body);
	}
	if (type & PERF_SAMPLE_TIME)
		cursor__u64(body);
}

static inline void decode_cpu(struct cursor *body, u64 type, struct sample *sample)
{
	if (type & PERF_SAMPLE_ID)
		cursor__u64(body);
	if (type & PERF_SAMPLE_STREAM_ID)
		cursor__u64(body);
	if (type & PERF_SAMPLE_CPU) {
		sample->cpu = (s32)cursor__u32(body);
		cursor__u32(body);
	}
}

static ALWAYS_INLINE void decode_leading(struct cursor *body, u64 type, struct sample *sample)
{
	if (type & PERF_SAMPLE_IDENTIFIER)
		cursor__u64(body);
	sample->ip = type & PERF_SAMPLE_IP ? cursor__u64(body) : 0;
	decode_task(body, type, sample);
	sample->address = type & PERF_SAMPLE_ADDR ? cursor__u64(body) : 0;
	decode_cpu(body, type, sample);
	sample->period =
		type & PERF_SAMPLE_PERIOD ? cursor__u64(body) : sample->event->attr.sample_period;
}

/* With a constant layout and size, the compiler leaves out the checks between the fields. */
static inline bool decode_usual_tracepoint(struct cursor *body, u64 type, struct sample *sample)
{
	const u64 usual = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			  PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	const size_t size = __builtin_popcountll(usual) * sizeof(u64);

	if ((type & LEADING_FIELDS & ~(u64)PERF_SAMPLE_PERIOD) != usual || body->swap ||
	    body->left < size)
		return false;
	decode_leading(&(struct cursor){ cursor__bytes(body, size), .left = size }, usual, sample);
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = cursor__u64(body);
	return true;
}

bool sample__decode(const struct record *record, struct sample *sample)
{
	const struct perf_event_attr *attr = &record->event->attr;
	struct cursor body = record->body;
	u64 type = attr->sample_type;

	start(record, sample);
	if (!decode_usual_tracepoint(&body, type, sample))
		decode_leading(&body, type, sample);
	if (type & ~(u64)LEADING_FIELDS)
		decode_rest(&body, attr, sample);
	return !body.overrun;
}

void sample__decode_trailer(const struct record *record, struct sample *sample)
{
	*sample = (struct sample){};
	start(record, sample);
	if (!record->event || !record->event->attr.sample_id_all)
		return;

	struct cursor body = record->body;
	u64 type = record->event->attr.sample_type;

	cursor__bytes(&body, body.left - 8ULL * __builtin_popcountll(type & SAMPLE_TRAILER_FIELDS));
	decode_task(&body, type, sample);
	decode_cpu(&body, type, sample);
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
