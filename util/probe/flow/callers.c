// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/flow/callers.h"

#include "elf/go.h"

#define SHORT_JUMP_REACH 130
/* Functions that share code come from one source file, and so lie close together. */
#define SHARED_CODE_RANGE (64 << 10)

struct scan {
	struct target_code *code;
	u64 low, high; /* the addresses that are looked for */
	VEC(struct function_bounds) candidates;
	bool is_incomplete;
};

static void add_candidate(struct scan *scan, u64 address, bool looks_like_jump)
{
	struct function_bounds function;

	if (!target_code__function_at(scan->code->target, address, &function)) {
		scan->is_incomplete |=
			looks_like_jump && target_code__is_executable(scan->code->target, address);
		return;
	}
	vec__for_each(known, &scan->candidates)
		if (known->start == function.start)
			return;
	vec__push(&scan->candidates, function);
}

/* Finds the functions that may have a relative displacement to the addresses, without decoding. */
static void find_candidates(struct scan *scan, u64 from, u64 to)
{
	const struct elf_file *file = scan->code->target->binary;

	vec__for_each(segment, &file->segments) {
		u64 start = max(from, segment->address),
		    end = min(to, segment->address + segment->file_size);
		struct cursor bytes =
			segment->executable && start < end ?
				cursor__slice(file->bytes,
					      segment->offset + start - segment->address,
					      end - start) :
				(struct cursor){};

		for (u64 at = start; bytes.left >= 4; at++, cursor__u8(&bytes)) {
			struct cursor field = bytes;
			s32 displacement = (s32)cursor__u32(&field);

			/* The padding before a function often ends in four zeroes. */
			if (at + 4 + displacement - scan->low < scan->high - scan->low)
				add_candidate(scan, at, displacement != 0);
		}
	}
	for (u64 near = 1; near < SHORT_JUMP_REACH; near++) {
		add_candidate(scan, scan->low - near, false);
		add_candidate(scan, scan->high + near - 1, false);
	}
}

/* Relocations and the dynamic symbols are loaded too, so this finds those as well as pointers. */
static bool is_stored_anywhere(const struct elf_file *file, u64 address)
{
	size_t size = file->header.e_type == ET_EXEC ? sizeof(u32) : sizeof(u64);

	vec__for_each(segment, &file->segments) {
		struct cursor bytes =
			cursor__slice(file->bytes, segment->offset, segment->file_size);

		if (bytes.left && memmem(bytes.next, bytes.left, &address, size))
			return true;
	}
	return false;
}

static bool falls_through_to(const struct instruction *in, u64 address)
{
	return in->address + in->size == address && (!in->flow || in->flow == FLOW_BRANCH) &&
	       !starts_with(in->mnemonic, "nop");
}

bool callers__find(struct target_code *code, u64 entry, caller_vec *callers)
{
	const struct probe_target *target = code->target;
	struct scan scan = { code, entry, .high = entry + 1 };

	if (target->kind != BINARY_USER || !target->arch || !arch__is_x86(target->arch))
		return false;
	find_candidates(&scan, 0, UINT64_MAX);
	vec__for_each(function, &scan.candidates) {
		AUTO_CODE struct code decoded = { .skips_effects = true };

		scan.is_incomplete |=
			!target_code__decode(code, function, &decoded) || decoded.damaged;
		vec__for_each(in, &decoded.all) {
			scan.is_incomplete |= in->reference == entry || falls_through_to(in, entry);
			if (in->target == entry)
				vec__push(callers, { function->start, in->address,
						     in->address + in->size, in->flow });
		}
	}
	vec__free(&scan.candidates);
	/* Go's method tables and 32-bit code hold addresses as offsets, which the scan misses. */
	return !scan.is_incomplete && target->arch->word_size == 8 && !go__built(target->binary) &&
	       !is_stored_anywhere(target->binary, entry);
}

bool callers__enter_midway(struct target_code *code, const struct flow_graph *graph)
{
	const struct function_bounds *own = graph->parts.items;
	struct scan scan = { code, own->start + 1, .high = own->start + own->size };
	bool found = false;

	if (!arch__is_x86(code->target->arch))
		return false;
	find_candidates(&scan, own->start - min(own->start, SHARED_CODE_RANGE),
			scan.high + SHARED_CODE_RANGE);
	vec__for_each(function, &scan.candidates) {
		AUTO_CODE struct code decoded = { .skips_effects = true };

		/* Skip the function's own landing pads, which start with a stack frame. */
		if (flow_graph__node_at(graph, function->start) == NO_NODE &&
		    !target_code__has_frame(code, function->start))
			target_code__decode(code, function, &decoded);
		vec__for_each(in, &decoded.all)
			found |= in->target - scan.low < scan.high - scan.low;
	}
	vec__free(&scan.candidates);
	return found;
}
