// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/call-chain.h"

#include "resolve/skipped-callers.h"

/*
 * Kernels before 6.11 leave the uretprobe trampoline in the call chain. The real return address is
 * in the uretprobe's own sample.
 */
static void replace_trampolines(struct stack_walker *walker, const struct sample *sample,
				size_t first_user)
{
	struct locations *locations = stack_walker__locations(walker);
	struct cursor chain = sample->callchain;
	u32_vec *frames = &walker->frames;
	struct uretprobe_hit found;

	for (size_t at = first_user + 1;
	     at < frames->len && frames->len < call_chain__max_frames(sample); at++) {
		size_t outer = (frames->len - at - 1) * sizeof(u64);

		if (!unwinder__is_trampoline(&walker->unwinder, frames->items[at]) ||
		    !uretprobe_returns__find_by_chain(
			    &walker->unwinder.returns, sample,
			    cursor__slice(chain, chain.left - outer, outer), &found))
			continue;

		u32 function = resolver__locate_user(walker->unwinder.resolver, found.function);
		const struct symbol *returned = locations__resolve(locations, function)->symbol;

		if (returned &&
		    returned == locations__resolve(locations, frames->items[at - 1])->symbol)
			frames->items[at] = call_chain__locate_caller(walker, found.address);
	}
}

static void insert_frame(u32_vec *frames, size_t at, u32 location)
{
	vec__push(frames, 0);
	memmove(frames->items + at + 1, frames->items + at, (frames->len - at - 1) * sizeof(u32));
	frames->items[at] = location;
}

/* If a skipped caller cannot be recovered, an [unknown] frame stands in for it. */
static void insert_skipped(struct stack_walker *walker, size_t at,
			   const struct skipped_callers *skipped)
{
	for (size_t i = 0; i < skipped->count; i++) {
		u32 caller = call_chain__locate_caller(walker, skipped->addresses[i]);

		if (!dso__has_code(locations__dso(stack_walker__locations(walker), caller)))
			return;
		insert_frame(&walker->frames, at++, caller);
	}
	if (skipped->is_incomplete && at < walker->frames.len &&
	    dso__has_code(call_chain__dso_at(walker, at)))
		insert_frame(&walker->frames, at,
			     locations__unmapped(stack_walker__locations(walker),
						 PERF_RECORD_MISC_USER, 0));
}

/* The call chain entry that is @back from the end, counting from 1; or 0. */
static u64 chain_entry(const struct sample *sample, size_t back)
{
	struct cursor entry = cursor__slice(
		sample->callchain, sample->callchain.left - back * sizeof(u64), sizeof(u64));

	return cursor__u64(&entry);
}

static void repair_by_stack_dump(struct stack_walker *walker, const struct sample *sample,
				 size_t first_user)
{
	bool has_stack_dump = event__has(sample->event, PERF_SAMPLE_STACK_USER);
	u32_vec *frames = &walker->frames;
	size_t depth = frames->len - first_user;
	struct skipped_callers skipped;

	if (has_stack_dump || sample->user_registers.left) {
		skipped_callers__find_first(&skipped, &walker->unwinder, sample,
					    chain_entry(sample, depth),
					    chain_entry(sample, depth - 1));
		insert_skipped(walker, first_user + 1, &skipped);
	}
	if (unlikely(walker->saw_trampoline))
		replace_trampolines(walker, sample, first_user);
	for (size_t back = depth - 1; has_stack_dump && back > 1; back--) {
		size_t at = frames->len - back;

		if (!skipped_callers__is_frameless(&walker->unwinder, frames->items[at],
						   !walker->at_call_sites))
			continue;
		skipped_callers__find_later(&skipped, &walker->unwinder, sample,
					    chain_entry(sample, back),
					    chain_entry(sample, back - 1),
					    call_chain__dso_at(walker, at - 1)->kind == DSO_VDSO);
		insert_skipped(walker, at + 1, &skipped);
	}
}

/* The kernel clears the signatures in its own chains. Other tools may not. */
static void strip_signatures(struct stack_walker *walker, const struct sample *sample,
			     size_t first_user)
{
	u32_vec *frames = &walker->frames;

	for (size_t at = first_user + 1; at < frames->len; at++) {
		if (dso__has_code(call_chain__dso_at(walker, at)))
			continue;

		u32 caller = call_chain__locate_caller(
			walker, chain_entry(sample, frames->len - at) &
					~unwinder__signature_mask(&walker->unwinder));

		if (dso__has_code(locations__dso(stack_walker__locations(walker), caller)))
			frames->items[at] = caller;
	}
}

/*
 * The record in an arm64 signal frame has the link register of the interrupted function, not its
 * address. If that function had stored the same in a record of its own, the chain has it twice.
 */
static void repair_arm64_signal(struct stack_walker *walker, size_t at, bool is_return)
{
	struct locations *locations = stack_walker__locations(walker);
	u32 *frames = walker->frames.items;
	const struct location *trampoline = locations__get(locations, frames[at]);

	/* No call precedes it. */
	if (is_return && walker->at_call_sites)
		frames[at] = locations__in(locations, trampoline->dso, trampoline->address + 1);
	if (at + 2 < walker->frames.len && frames[at + 1] == frames[at + 2])
		frames[at + 1] = locations__unmapped(locations, PERF_RECORD_MISC_USER, 0);
}

static void repair_by_link_register(struct stack_walker *walker, const struct sample *sample,
				    size_t first_user)
{
	struct unwinder *unwinder = &walker->unwinder;
	u32 bit = unwinder->arch->registers[unwinder->arch->return_address].sample_bit;
	u32_vec *frames = &walker->frames;
	struct skipped_callers skipped;
	u64 link_register;

	strip_signatures(walker, sample, first_user);
	if (!sample__user_register(sample, bit, &link_register))
		return;
	skipped_callers__find_in_link_register(&skipped, unwinder, frames->items[first_user],
					       link_register);
	insert_skipped(walker, first_user + 1, &skipped);
	if (unlikely(walker->saw_trampoline))
		replace_trampolines(walker, sample, first_user);
	skipped.count = 0;
	skipped.is_incomplete = true;
	for (size_t at = first_user; at < frames->len; at++) {
		bool is_return = at > first_user;

		if (!skipped_callers__is_frameless(unwinder, frames->items[at],
						   is_return && !walker->at_call_sites))
			continue;
		if (unwinder__is_sigreturn(unwinder, frames->items[at]))
			repair_arm64_signal(walker, at, is_return);
		else if (is_return)
			insert_skipped(walker, at + 1, &skipped);
	}
}

void call_chain__repair(struct stack_walker *walker, const struct sample *sample, size_t first_user)
{
	if (unwinder__is_arm64(&walker->unwinder))
		repair_by_link_register(walker, sample, first_user);
	else
		repair_by_stack_dump(walker, sample, first_user);
}
