// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/stack.h"

#include "base/text.h"
#include "resolve/runtime.h"
#include "resolve/skipped-callers.h"
#include "resolve/source.h"

/* kernel.perf_event_max_stack, unless it has been changed. */
#define DEFAULT_MAX_STACK 127U
/* Code without a frame pointer starts most threads, so a few wrong frames may follow the root. */
#define ROOT_LOOKBACK 3

enum root_kind {
	ROOT_UNKNOWN,
	ROOT_NO,
	ROOT_IF_LAST, /* unnamed libc code: a root if it is the last frame but not the first */
	ROOT_YES,
};

/* Entry points of programs and threads, and the callers of constructors and destructors. */
static bool is_root(const char *name)
{
	static const char *const prefixes[] = {
		"_start",
		"__libc_start_",
		"start_thread",
		"runtime.goexit",
		"runtime.main",
		"runtime.mstart",
		"_dl_start",
		"_dl_init",
		"_dl_fini",
		"_dl_call_fini",
		"call_init.",
		"__libc_csu_",
		"__run_exit_handlers",
		"__cxa_finalize",
		"__call_tls_dtors",
		"__nptl_deallocate_tsd",
	};

	skip_prefix(name, "__GI_", &name);
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name, prefixes[i]))
			return true;
	return streq(name, "main") || streq(name, "call_init") || streq(name, "call_fini");
}

static u8 look_up_root_kind(struct stack_walker *walker, u32 id)
{
	const struct location *location = locations__resolve(stack_walker__locations(walker), id);

	if (location->name)
		return is_root(location->name) ? ROOT_YES : ROOT_NO;
	return runtime__is_libc(location->dso) ? ROOT_IF_LAST : ROOT_NO;
}

static const struct dso *dso_at(const struct stack_walker *walker, size_t at)
{
	return locations__dso(stack_walker__locations(walker), walker->frames.items[at]);
}

static u32 max_frames(const struct sample *sample)
{
	return sample->event->attr.sample_max_stack ?: DEFAULT_MAX_STACK;
}

/* A frame-pointer call chain has no end marker, so it is complete if it reaches a known root. */
static enum stack_end classify_chain(struct stack_walker *walker, const struct sample *sample,
				     size_t first_user, size_t recorded)
{
	const u32_vec *frames = &walker->frames;
	size_t end = frames->len;

	/* A bogus frame pointer may point at itself, and fill the call chain with garbage. */
	while (end > first_user && !dso__has_code(dso_at(walker, end - 1)))
		end--;
	if (recorded >= max_frames(sample) && end == frames->len)
		return STACK_KERNEL_LIMIT;
	for (size_t at = end; at-- > first_user && at + ROOT_LOOKBACK >= end;) {
		if (unlikely(frames->items[at] >= walker->root_kinds.len))
			vec__resize(&walker->root_kinds, frames->items[at] + 1ULL);

		u8 *kind = &walker->root_kinds.items[frames->items[at]];

		if (unlikely(!*kind))
			*kind = look_up_root_kind(walker, frames->items[at]);
		if (*kind == ROOT_YES ||
		    (*kind == ROOT_IF_LAST && at > first_user && at + ROOT_LOOKBACK >= frames->len))
			return STACK_WHOLE;
	}
	return STACK_NO_FRAME_POINTER;
}

/* No call precedes the uretprobe trampoline, and the byte before it is in another mapping. */
static inline u32 locate_caller(struct stack_walker *walker, u64 address)
{
	if (unlikely(address % TRAMPOLINE_ALIGNMENT == 0)) {
		u32 exact = resolver__locate_user(walker->unwinder.resolver, address);

		walker->saw_trampoline |= unwinder__is_trampoline(&walker->unwinder, exact);
		if (unwinder__is_trampoline(&walker->unwinder, exact))
			return exact;
	}
	return resolver__locate_user(walker->unwinder.resolver, address - walker->at_call_sites);
}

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

	for (size_t at = first_user + 1; at < frames->len && frames->len < max_frames(sample);
	     at++) {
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
			frames->items[at] = locate_caller(walker, found.address);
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
		u32 caller = locate_caller(walker, skipped->addresses[i]);

		if (!dso__has_code(locations__dso(stack_walker__locations(walker), caller)))
			return;
		insert_frame(&walker->frames, at++, caller);
	}
	if (skipped->is_incomplete && at < walker->frames.len && dso__has_code(dso_at(walker, at)))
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

static void repair_chain(struct stack_walker *walker, const struct sample *sample,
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
		skipped_callers__find_later(
			&skipped, &walker->unwinder, sample, chain_entry(sample, back),
			chain_entry(sample, back - 1), dso_at(walker, at - 1)->kind == DSO_VDSO);
		insert_skipped(walker, at + 1, &skipped);
	}
}

/* An interrupted frame has the next instruction, not a return address. It may start a function. */
static bool starts_kernel_function(struct stack_walker *walker, u64 address)
{
	u32 id = resolver__locate(walker->unwinder.resolver, PERF_RECORD_MISC_KERNEL, address);
	const struct location *location = locations__resolve(stack_walker__locations(walker), id);

	return location->name && !location->offset;
}

/* Returns the index of the first frame in user space, or SIZE_MAX. */
static size_t read_chain(struct stack_walker *walker, const struct sample *sample)
{
	struct cursor chain = sample->callchain;
	size_t depth = 0, first_user = SIZE_MAX;
	u32_vec *frames = &walker->frames;
	unsigned int cpumode = PERF_RECORD_MISC_USER;

	vec__reserve(frames, chain.left / sizeof(u64));
	for (u64 back = 0; chain.left;) {
		u64 entry = cursor__u64(&chain);

		if (unlikely(callchain__switch_context(entry, &cpumode))) {
			if (entry == CONTEXT_USER_DEFERRED)
				break;
			first_user = cpumode == PERF_RECORD_MISC_USER ? depth : first_user;
			back = 0;
			continue;
		}
		if (back && cpumode == PERF_RECORD_MISC_KERNEL)
			back = !starts_kernel_function(walker, entry);
		frames->items[depth] =
			first_user < depth && cpumode == PERF_RECORD_MISC_USER ?
				locate_caller(walker, entry) :
				resolver__locate(walker->unwinder.resolver, cpumode, entry - back);
		depth++;
		back = walker->at_call_sites;
	}
	frames->len = depth;
	return first_user < depth ? first_user : SIZE_MAX;
}

/* The CPU's record of the calls replaces the chain from its second frame in user space. */
static void add_lbr_frames(struct stack_walker *walker, const struct sample *sample,
			   size_t first_user)
{
	struct resolver *resolver = walker->unwinder.resolver;
	const branch_vec *calls = lbr_stitcher__calls(&walker->stitcher, sample);

	if (first_user != SIZE_MAX)
		walker->frames.len = first_user + 1;
	else if (sample__cpumode(sample) == PERF_RECORD_MISC_USER)
		vec__push(&walker->frames, resolver__locate_user(resolver, sample->ip));
	else
		vec__push(&walker->frames, resolver__locate_user(resolver, calls->items[0].to));
	vec__for_each(call, calls)
		vec__push(&walker->frames, resolver__locate_user(resolver, call->from));
}

static enum stack_end walk(struct stack_walker *walker, const struct sample *sample)
{
	size_t first_user = read_chain(walker, sample), recorded = walker->frames.len;

	if (unlikely(sample->branches.left) && event__has_lbr_stack(sample->event)) {
		add_lbr_frames(walker, sample, first_user);
	} else if (first_user != SIZE_MAX) {
		repair_chain(walker, sample, first_user);
		if (walker->classifies_chains)
			return classify_chain(walker, sample, first_user, recorded);
	} else if (sample->user_registers.left && event__is_unwound(sample->event)) {
		return unwinder__walk(&walker->unwinder, sample, &walker->frames);
	}
	return STACK_WHOLE;
}

static struct frame_ids inlined_at(struct stack_walker *walker, const struct event *event, u32 id)
{
	struct locations *locations = stack_walker__locations(walker);

	if (walker->inlines == INLINES_ALL || (stack_walker__shows_inlines(walker, event) &&
					       !dso__in_kernel(locations__dso(locations, id))))
		return locations__frames(locations, id);
	return (struct frame_ids){ id, 1 };
}

static bool has_ignored_callees(struct stack_walker *walker, struct frame_ids ids)
{
	while (ids.count--)
		if (frame_pattern__matches(&walker->hidden.ignored_callees,
					   stack_walker__locations(walker), ids.first++))
			return true;
	return false;
}

/* A frame stays for as long as a function that is inlined in it does. */
static void keep_frames(struct stack_walker *walker, const struct event *event)
{
	struct locations *locations = stack_walker__locations(walker);

	walker->kept_frames.len = 0;
	walker->lost_callees = false;
	for (size_t at = 0; at < walker->frames.len; at++) {
		struct frame_ids ids = inlined_at(walker, event, walker->frames.items[at]);

		if (at && has_ignored_callees(walker, ids)) {
			walker->kept_frames.len = 0;
			walker->lost_callees = true;
		}
		while (ids.count && hidden_frames__has(&walker->hidden, locations, ids.first))
			ids.first++, ids.count--;
		if (ids.count)
			vec__push(&walker->kept_frames, walker->frames.items[at]);
	}
}

const u32_vec *stack_walker__frames(struct stack_walker *walker, const struct sample *sample)
{
	if (!walker->is_walked) {
		walker->end = walk(walker, sample);
		walker->is_walked = true;
		if (unlikely(walker->hidden.is_active))
			keep_frames(walker, sample->event);
	}
	return walker->hidden.is_active ? &walker->kept_frames : &walker->frames;
}

static u32_vec *add_inlines(struct stack_walker *walker, const struct event *event,
			    const u32 *frames, size_t depth)
{
	u32_vec *all = &walker->inlined_frames;

	all->len = 0;
	for (size_t i = 0; i < depth; i++)
		for (struct frame_ids ids = inlined_at(walker, event, frames[i]); ids.count--;)
			vec__push(all, ids.first++);
	return all;
}

const u32_vec *stack_walker__with_inlines(struct stack_walker *walker, const struct event *event,
					  const u32 *frames, size_t depth)
{
	u32_vec *all = add_inlines(walker, event, frames, depth);

	if (unlikely(walker->hidden.is_active))
		hidden_frames__remove(&walker->hidden, stack_walker__locations(walker), all);
	return all;
}

const u32_vec *stack_walker__all_frames(struct stack_walker *walker, const struct sample *sample)
{
	stack_walker__frames(walker, sample);
	return add_inlines(walker, sample->event, walker->frames.items, walker->frames.len);
}

bool stack_walker__move_to_kept_frame(struct stack_walker *walker, const struct sample *sample,
				      u32 *location)
{
	struct locations *locations = stack_walker__locations(walker);
	const u32_vec *kept = stack_walker__frames(walker, sample);

	if (!walker->lost_callees && !hidden_frames__has(&walker->hidden, locations, *location))
		return true;
	vec__for_each(frame, kept) {
		*location = *frame;
		if (!hidden_frames__has(&walker->hidden, locations, *frame))
			return true;
	}
	return false;
}

const u32_vec *stack_walker__shown_frames(struct stack_walker *walker, const struct sample *sample)
{
	const u32_vec *stack = stack_walker__frames(walker, sample);

	return stack_walker__shows_inlines(walker, sample->event) ?
		       stack_walker__with_inlines(walker, sample->event, stack->items, stack->len) :
		       stack;
}

void stack_walker__clear_caches(struct stack_walker *walker)
{
	walker->root_kinds.len = 0;
	hidden_frames__clear_caches(&walker->hidden);
	unwinder__clear_caches(&walker->unwinder);
}

void stack_walker__free(struct stack_walker *walker)
{
	unwinder__free(&walker->unwinder);
	hidden_frames__free(&walker->hidden);
	lbr_stitcher__free(&walker->stitcher);
	vec__free(&walker->frames);
	vec__free(&walker->kept_frames);
	vec__free(&walker->inlined_frames);
	vec__free(&walker->root_kinds);
}
