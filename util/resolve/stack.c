// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/stack.h"

#include "base/text.h"
#include "resolve/call-chain.h"
#include "resolve/runtime.h"
#include "resolve/source.h"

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

/* A frame-pointer call chain has no end marker, so it is complete if it reaches a known root. */
static enum stack_end classify_chain(struct stack_walker *walker, const struct sample *sample,
				     size_t first_user, size_t recorded)
{
	const u32_vec *frames = &walker->frames;
	size_t end = frames->len;

	/* A bogus frame pointer may point at itself, and fill the call chain with garbage. */
	while (end > first_user && !dso__has_code(call_chain__dso_at(walker, end - 1)))
		end--;
	if (recorded >= call_chain__max_frames(sample) && end == frames->len)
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

/* An interrupted frame has the next instruction, not a return address. It may start a function. */
static bool starts_kernel_function(struct stack_walker *walker, u64 address)
{
	u32 id = resolver__locate(walker->unwinder.resolver, PERF_RECORD_MISC_KERNEL, address);
	const struct location *location = locations__resolve(stack_walker__locations(walker), id);

	return location->name && !location->offset;
}

/* Most of a chain is return addresses in user space that the resolver has seen lately. */
static inline size_t take_known_callers(const struct stack_walker *walker, struct cursor *chain,
					u32 *restrict frames)
{
	const struct resolver *resolver = walker->unwinder.resolver;
	size_t count = 0, most = chain->swap ? 0 : chain->left / sizeof(u64);
	u32 version = resolver->maps.user_version;
	u64 back = walker->at_call_sites, entry;

	for (; count < most && version; count++) {
		memcpy(&entry, chain->next + count * sizeof(entry), sizeof(entry));

		const struct recent_location *recent =
			resolver__recent(resolver, version, entry - back);

		if (recent->address != entry - back || recent->version != version ||
		    entry % TRAMPOLINE_ALIGNMENT == 0 || entry >= (u64)PERF_CONTEXT_MAX)
			break;
		frames[count] = recent->id;
	}
	cursor__bytes(chain, count * sizeof(entry));
	return count;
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
				call_chain__locate_caller(walker, entry) :
				resolver__locate(walker->unwinder.resolver, cpumode, entry - back);
		depth++;
		back = walker->at_call_sites;
		if (first_user < depth && cpumode == PERF_RECORD_MISC_USER)
			depth += take_known_callers(walker, &chain, frames->items + depth);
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

/* The user frames of a chain that the recorder unwound need no adjustment and no repair. */
static enum stack_end read_unwound_chain(struct stack_walker *walker, const struct sample *sample)
{
	static const enum stack_end ends[CHAIN_END_COUNT] = {
		[CHAIN_WHOLE] = STACK_WHOLE,
		[CHAIN_COPY_TOO_SMALL] = STACK_COPY_TOO_SMALL,
		[CHAIN_UNTOUCHED_PAGE] = STACK_UNTOUCHED_PAGE,
		[CHAIN_NO_RULE] = STACK_NO_RULE,
		[CHAIN_RETURN_PROBE] = STACK_RETURN_PROBE,
	};
	struct cursor user = sample->callchain;

	read_chain(walker, &(struct sample){ .callchain = chain__take_kernel_part(&user) });
	while (user.left)
		vec__push(&walker->frames,
			  resolver__locate_user(walker->unwinder.resolver, cursor__u64(&user)));
	return ends[chain_end__of_misc(sample->misc)];
}

static enum stack_end walk(struct stack_walker *walker, const struct sample *sample)
{
	if (event__has_unwound_chains(sample->event))
		return read_unwound_chain(walker, sample);

	size_t first_user = read_chain(walker, sample), recorded = walker->frames.len;

	if (unlikely(sample->branches.left) && event__has_lbr_stack(sample->event)) {
		add_lbr_frames(walker, sample, first_user);
	} else if (first_user != SIZE_MAX) {
		call_chain__repair(walker, sample, first_user);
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
	walker->root_kinds.len = walker->fibers.kinds.len = 0;
	hidden_frames__clear_caches(&walker->hidden);
	unwinder__clear_caches(&walker->unwinder);
}

/* A fork for another architecture has rules that do not hold here. */
static struct stack_walker take_joined(struct stack_walker *walker)
{
	while (walker->joined.len) {
		struct stack_walker *last = &walker->joined.items[--walker->joined.len];

		if (last->unwinder.arch == walker->unwinder.arch)
			return *last;
		stack_walker__free(last);
	}
	return (struct stack_walker){ .unwinder.arch = walker->unwinder.arch };
}

void stack_walker__fork(struct stack_walker *fork, struct stack_walker *walker,
			struct resolver *resolver)
{
	*fork = take_joined(walker);
	fork->unwinder.resolver = resolver;
	fork->unwinder.returns.recording = walker->unwinder.returns.recording;
	fork->inlines = walker->inlines;
	fork->at_call_sites = walker->at_call_sites;
	fork->classifies_chains = walker->classifies_chains;
	fork->hidden = walker->hidden;
	frame_pattern__fork(&fork->hidden.hide);
	frame_pattern__fork(&fork->hidden.ignored_callees);
}

void stack_walker__join(struct stack_walker *walker, struct stack_walker *fork)
{
	frame_pattern__join(&walker->hidden.hide, &fork->hidden.hide);
	frame_pattern__join(&walker->hidden.ignored_callees, &fork->hidden.ignored_callees);
	fork->hidden = (struct hidden_frames){};
	uretprobe_returns__clear(&fork->unwinder.returns);
	fork->saw_trampoline = false;
	if (walker->keeps_forks)
		vec__push(&walker->joined, *fork);
	else
		stack_walker__free(fork);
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
	vec__free(&walker->fibers.kinds);
	vec__for_each(fork, &walker->joined)
		stack_walker__free(fork);
	vec__free(&walker->joined);
}
