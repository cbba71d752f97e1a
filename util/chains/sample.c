// SPDX-License-Identifier: GPL-2.0-or-later
#include "chains/sample.h"

#include "data/branch.h"
#include "data/records.h"

#define LARGEST_RECORD (UINT16_MAX & ~7)

bool sample__take_user_frames(const struct sample *sample, u64_vec *addresses)
{
	struct cursor chain = sample->callchain;

	chain__take_kernel_part(&chain);
	for (u64 back = 0; chain.left; back = 1) {
		u64 address = cursor__u64(&chain);

		vec__push(addresses, address - min(address, back));
	}
	return addresses->len;
}

/* The raw data and the branches lie between the call chain and the registers. */
static const u8 *start_of_registers(const struct sample *sample)
{
	if (event__has(sample->event, PERF_SAMPLE_BRANCH_STACK))
		return sample->branches.next + sample->branches.left +
		       (sample->event->attr.branch_sample_type & BRANCH_COUNTERS ?
				sample->branches.left / BRANCH_ENTRY_SIZE * sizeof(u64) :
				0);
	return event__has(sample->event, PERF_SAMPLE_RAW) ?
		       sample->raw.next + sample->raw.left :
		       sample->callchain.next + sample->callchain.left;
}

static struct cursor fields_after_dump(const struct sample *sample, const struct record *record,
				       const u8 *registers)
{
	struct cursor rest = record->body;

	cursor__bytes(&rest, registers - rest.next + sizeof(u64) + sample->user_registers.left);

	u64 reserved = cursor__u64(&rest);

	cursor__bytes(&rest, reserved ? reserved + sizeof(u64) : 0);
	return rest;
}

static void add_registers(const struct sample *sample, u64 mask, struct buf *out)
{
	u64 value;

	buf__u64(out, sample->user_abi);
	for (; mask; mask &= mask - 1)
		if (sample__user_register(sample, __builtin_ctzll(mask), &value))
			buf__u64(out, value);
}

void sample__encode_with_chain(const struct sample *sample, const struct record *record,
			       const struct event *written, struct user_chain *chain,
			       struct buf *out)
{
	const u8 *head = record->body.next, *head_end = sample->callchain.next - sizeof(u64);
	const u8 *middle = sample->callchain.next + sample->callchain.left;
	const u8 *registers = start_of_registers(sample);
	struct cursor tail = fields_after_dump(sample, record, registers);
	struct cursor recorded = sample->callchain;
	size_t in_kernel = chain__take_kernel_part(&recorded).left;
	/* With the header, PERF_CONTEXT_USER and the ABI of the registers. */
	size_t others =
		registers - head + 3 * sizeof(u64) + sample->user_registers.left + tail.left;
	size_t depth = min(chain->addresses->len,
			   (LARGEST_RECORD - min(others, LARGEST_RECORD)) / sizeof(u64));

	if (depth < chain->addresses->len)
		chain->end = CHAIN_COPY_TOO_SMALL;

	size_t start =
		record__start(out, PERF_RECORD_SAMPLE,
			      (record->misc & ~CHAIN_END_MASK) | chain->end << CHAIN_END_SHIFT);

	buf__add(out, head, head_end - head);
	buf__u64(out, in_kernel / sizeof(u64) + (depth ? 1 + depth : 0));
	buf__add(out, sample->callchain.next, in_kernel);
	if (depth) {
		buf__u64(out, PERF_CONTEXT_USER);
		buf__add(out, chain->addresses->items, depth * sizeof(u64));
	}
	buf__add(out, middle, registers - middle);
	if (event__has(written, PERF_SAMPLE_REGS_USER))
		add_registers(sample, written->attr.sample_regs_user, out);
	buf__add(out, tail.next, tail.left);
	record__finish(out, start);
}
