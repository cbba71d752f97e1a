// SPDX-License-Identifier: GPL-2.0-or-later
/* The stack of a sample: the kernel's chain of addresses, and what unwinding adds to it. */
#include "replay/session.h"

#include "base/text.h"
#include "resolve/skipped.h"
#include "resolve/source.h"

/* kernel.perf_event_max_stack, unless it has been changed. */
#define USUAL_MAX_STACK 127U
/* Code without a frame pointer starts most threads, so a few wrong frames may follow the root. */
#define ROOT_LOOKBACK 3

enum {
	ROLE_UNKNOWN,
	ROLE_INNER,
	ROLE_STARTER, /* the C library: the root if it is the last frame but not the first */
	ROLE_ROOT,
};

/* What starts a program or a thread, and what runs their constructors and destructors. */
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

static u8 look_up_role(struct session *session, u32 id)
{
	const struct location *location = locations__resolve(&session->locations, id);

	if (location->name)
		return is_root(location->name) ? ROLE_ROOT : ROLE_INNER;
	return runtime__is_libc(location->dso) ? ROLE_STARTER : ROLE_INNER;
}

static const struct dso *dso_at(const struct session *session, size_t at)
{
	return session->locations.all.items[session->frames.items[at]].dso;
}

static u32 most_frames(const struct sample *sample)
{
	return sample->event->attr.sample_max_stack ?: USUAL_MAX_STACK;
}

/* Nothing marks the end of a chain of frame pointers, so it is judged by where it got to. */
static enum stack_end judge_chain(struct session *session, const struct sample *sample,
				  size_t first_user, size_t recorded)
{
	const u32_vec *frames = &session->frames;
	size_t end = frames->len;

	/* A false frame pointer may point at itself, and fill the chain with noise. */
	while (end > first_user && !dso__has_code(dso_at(session, end - 1)))
		end--;
	if (recorded >= most_frames(sample) && end == frames->len)
		return STACK_KERNEL_LIMIT;
	if (session->roles.len < session->locations.all.len)
		vec__resize(&session->roles, session->locations.all.len);
	for (size_t at = end; at-- > first_user && at + ROOT_LOOKBACK >= end;) {
		u8 *role = &session->roles.items[frames->items[at]];

		if (unlikely(!*role))
			*role = look_up_role(session, frames->items[at]);
		if (*role == ROLE_ROOT ||
		    (*role == ROLE_STARTER && at > first_user && at + ROOT_LOOKBACK >= frames->len))
			return STACK_WHOLE;
	}
	return STACK_NO_FRAME_POINTER;
}

/* The trampoline of uretprobes follows no call, and the byte before it is in another mapping. */
static inline u32 locate_caller(struct session *session, const struct hit *hit, u64 address)
{
	struct locations *locations = &session->locations;

	if (unlikely(address % TRAMPOLINE_ALIGNMENT == 0)) {
		u32 exact = locations__of(locations, hit->thread, PERF_RECORD_MISC_USER, address);

		session->saw_trampoline |= unwinder__is_trampoline(&session->unwinder, exact);
		if (unwinder__is_trampoline(&session->unwinder, exact))
			return exact;
	}
	return locations__of(locations, hit->thread, PERF_RECORD_MISC_USER,
			     address - session->at_call_sites);
}

/* Kernels before 6.11 leave it in the chain. The real caller is in the sample of the return. */
static void replace_trampolines(struct session *session, const struct hit *hit, size_t first_user)
{
	struct locations *locations = &session->locations;
	struct cursor chain = hit->sample.callchain;
	u32_vec *frames = &session->frames;
	struct return_hit found;

	for (size_t at = first_user + 1;
	     at < frames->len && frames->len < most_frames(&hit->sample); at++) {
		size_t outer = (frames->len - at - 1) * sizeof(u64);

		if (!unwinder__is_trampoline(&session->unwinder, frames->items[at]) ||
		    !returns__find_by_chain(&session->unwinder.returns, &hit->sample,
					    cursor__slice(chain, chain.left - outer, outer),
					    &found))
			continue;

		u32 function = locations__of(locations, hit->thread, PERF_RECORD_MISC_USER,
					     found.function);
		const struct symbol *returned = locations__resolve(locations, function)->symbol;

		if (returned &&
		    returned == locations__resolve(locations, frames->items[at - 1])->symbol)
			frames->items[at] = locate_caller(session, hit, found.address);
	}
}

static void insert_frame(u32_vec *frames, size_t at, u32 location)
{
	vec__push(frames, 0);
	memmove(frames->items + at + 1, frames->items + at, (frames->len - at - 1) * sizeof(u32));
	frames->items[at] = location;
}

/* Where a skipped caller is lost, an unknown frame keeps the next from passing for it. */
static void insert_skipped(struct session *session, const struct hit *hit, size_t at,
			   const struct skipped *skipped)
{
	for (size_t i = 0; i < skipped->count; i++) {
		u32 caller = locate_caller(session, hit, skipped->addresses[i]);

		if (!dso__has_code(session->locations.all.items[caller].dso))
			return;
		insert_frame(&session->frames, at++, caller);
	}
	if (skipped->is_short && at < session->frames.len && dso__has_code(dso_at(session, at)))
		insert_frame(&session->frames, at,
			     locations__in(
				     &session->locations,
				     machine__unknown_dso(&session->machine, PERF_RECORD_MISC_USER),
				     0));
}

/* The entry that is so many from the chain's end, counting from 1; or 0. */
static u64 chain_entry(const struct sample *sample, size_t back)
{
	struct cursor entry = cursor__slice(
		sample->callchain, sample->callchain.left - back * sizeof(u64), sizeof(u64));

	return cursor__u64(&entry);
}

static void mend_chain(struct session *session, const struct hit *hit, size_t first_user)
{
	const struct sample *sample = &hit->sample;
	bool has_copy = event__has(sample->event, PERF_SAMPLE_STACK_USER);
	u32_vec *frames = &session->frames;
	size_t depth = frames->len - first_user;
	struct skipped skipped;

	if (has_copy || sample->user_registers.left) {
		skipped__find_first(&skipped, &session->unwinder, hit->thread, sample,
				    chain_entry(sample, depth), chain_entry(sample, depth - 1));
		insert_skipped(session, hit, first_user + 1, &skipped);
	}
	if (unlikely(session->saw_trampoline))
		replace_trampolines(session, hit, first_user);
	for (size_t back = depth - 1; has_copy && back > 1; back--) {
		size_t at = frames->len - back;

		if (!skipped__is_frameless(&session->unwinder, frames->items[at],
					   !session->at_call_sites))
			continue;
		skipped__find_later(&skipped, &session->unwinder, hit->thread, sample,
				    chain_entry(sample, back), chain_entry(sample, back - 1),
				    dso_at(session, at - 1)->kind == DSO_VDSO);
		insert_skipped(session, hit, at + 1, &skipped);
	}
}

/* Below an interrupt, the chain has the instruction that was next, which may start a function. */
static bool starts_kernel_function(struct session *session, const struct hit *hit, u64 address)
{
	u32 id = locations__of(&session->locations, hit->thread, PERF_RECORD_MISC_KERNEL, address);
	const struct location *location = locations__resolve(&session->locations, id);

	return location->name && !location->offset;
}

/* Returns the index of the first frame in user space, or SIZE_MAX. */
static size_t read_chain(struct session *session, const struct hit *hit)
{
	struct cursor chain = hit->sample.callchain;
	size_t depth = 0, first_user = SIZE_MAX;
	u32_vec *frames = &session->frames;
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
			back = !starts_kernel_function(session, hit, entry);
		frames->items[depth] = first_user < depth && cpumode == PERF_RECORD_MISC_USER ?
					       locate_caller(session, hit, entry) :
					       locations__of(&session->locations, hit->thread,
							     cpumode, entry - back);
		depth++;
		back = session->at_call_sites;
	}
	frames->len = depth;
	return first_user < depth ? first_user : SIZE_MAX;
}

const u32_vec *session__stack(struct session *session, const struct hit *hit)
{
	if (session->has_stack)
		return &session->frames;

	const struct sample *sample = &hit->sample;
	size_t first_user = read_chain(session, hit);
	enum stack_end end = STACK_WHOLE;

	if (first_user != SIZE_MAX) {
		size_t recorded = session->frames.len;

		mend_chain(session, hit, first_user);
		if (session->explains)
			end = judge_chain(session, sample, first_user, recorded);
	} else if (sample->user_registers.left && event__is_unwound(sample->event)) {
		end = unwinder__walk(&session->unwinder, hit->thread, sample, &session->frames);
	}
	session->has_stack = true;
	session->stack_end = end;
	return &session->frames;
}

const u32_vec *session__with_inlines(struct session *session, const struct event *event,
				     const u32 *frames, size_t depth)
{
	bool any = session__shows_inlines(session, event);
	u32_vec *all = &session->inlined_frames;

	all->len = 0;
	for (size_t i = 0; i < depth; i++) {
		struct frame_ids ids = { frames[i], 1 };

		if (any && (session->inlines == INLINES_ALL ||
			    !dso__in_kernel(session->locations.all.items[frames[i]].dso)))
			ids = locations__frames(&session->locations, frames[i]);
		while (ids.count--)
			vec__push(all, ids.first++);
	}
	return all;
}

const u32_vec *session__shown_stack(struct session *session, const struct hit *hit)
{
	const u32_vec *stack = session__stack(session, hit);

	return session__shows_inlines(session, hit->sample.event) ?
		       session__with_inlines(session, hit->sample.event, stack->items, stack->len) :
		       stack;
}
