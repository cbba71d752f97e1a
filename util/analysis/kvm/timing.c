// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kvm/timing.h"

#include <strings.h>

/*
 * A recorder turns its events off one by one, so the last accesses may lack the entries and exits
 * between them. Intervals and faults therefore count only once the thread's next entry has come.
 */
struct vcpu_thread {
	s32 vcpu;
	enum {
		PLACE_UNKNOWN,
		IN_GUEST,
		IN_HOST
	} place;
	u64 last_time;	/* of its exit, or of the last access since */
	bool is_timing; /* something began then, which has this name */
	u32 name;
	VEC(struct kvm_interval) finished;
	u64 abandoned; /* intervals with a missing event */
};

static struct vcpu_thread *thread_of(struct kvm_timing *timing, s32 tid)
{
	struct vcpu_thread *thread = hashmap__get_pointer(&timing->threads, (u32)tid);

	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->vcpu = UNKNOWN_VCPU;
		hashmap__set_pointer(&timing->threads, (u32)tid, thread);
	}
	return thread;
}

static void free_thread(struct vcpu_thread *thread)
{
	if (thread)
		vec__free(&thread->finished);
	free(thread);
}

/* A vCPU that waits for an interrupt is not slow. */
static bool is_idle(const char *name)
{
	return !strcasecmp(name, "hlt") || !strcasecmp(name, "idle-halt") ||
	       !strcasecmp(name, "wfx");
}

static void add_to_totals(struct kvm_timing *timing, const struct kvm_interval *interval)
{
	const struct kvm_stat_options *options = timing->options;
	u64 time = interval->end - interval->start;

	if (interval->name >= timing->totals.len)
		vec__resize(&timing->totals, interval->name + 1ULL);

	struct kvm_total *total = &timing->totals.items[interval->name];

	total->name = interval->name;
	total->min = total->stats.count ? min(total->min, time) : time;
	total->max = max(total->max, time);
	total->sum += time;
	stats__add(&total->stats, (double)time);
	if (options->has_duration && (double)time / 1e3 > (double)options->duration_us &&
	    !is_idle(intern__get(timing->names, interval->name)))
		vec__push(&timing->slow, *interval);
}

/* The thread may have run on any CPU in between, so a loss on any of them breaks a pair. */
static void count_finished(struct kvm_timing *timing, const struct vcpu_thread *thread)
{
	if (timing->options->has_vcpu && (u64)thread->vcpu != timing->options->vcpu)
		return;
	timing->broken_pairs += thread->abandoned;
	vec__for_each(interval, &thread->finished) {
		interval->vcpu = thread->vcpu;
		if (interval->end < interval->start ||
		    gaps__overlap(timing->gaps, ANY_CPU, interval->start, interval->end))
			timing->broken_pairs++;
		else
			add_to_totals(timing, interval);
	}
}

static void finish(struct vcpu_thread *thread, u32 name, const struct kvm_event *end)
{
	vec__push(&thread->finished, { thread->last_time, end->time, end->pid, .name = name });
}

/* For when the entry after the last exit is missing. */
static void abandon(struct vcpu_thread *thread)
{
	thread->abandoned += thread->is_timing + thread->finished.len;
	thread->finished.len = thread->is_timing = 0;
}

static void add_exit(const struct kvm_timing *timing, struct vcpu_thread *thread)
{
	abandon(thread);
	thread->place = IN_HOST;
	thread->is_timing = timing->options->subject == KVM_EXITS;
}

/* One exit may emulate several accesses. Each then ends the one before. */
static void add_access(struct vcpu_thread *thread, const struct kvm_event *event)
{
	if (thread->is_timing)
		finish(thread, thread->name, event);
	thread->is_timing = event->type == KVM_ACCESS_START;
	if (event->type == KVM_READ_END && thread->place == IN_HOST)
		finish(thread, event->name, event);
	else if (event->type == KVM_READ_END && thread->place == IN_GUEST)
		thread->abandoned++;
}

static void add_entry(struct kvm_timing *timing, struct vcpu_thread *thread,
		      const struct kvm_event *event)
{
	/* A thread may run several vCPUs in turn. */
	if (thread->vcpu != UNKNOWN_VCPU && thread->vcpu != event->vcpu)
		abandon(thread);
	if (thread->is_timing)
		finish(thread, thread->name, event);
	thread->vcpu = event->vcpu;
	count_finished(timing, thread);
	thread->abandoned = thread->finished.len = thread->is_timing = 0;
	thread->place = IN_GUEST;
}

void kvm_timing__add(void *context, const struct kvm_event *event)
{
	struct kvm_timing *timing = context;

	if (event->type == KVM_THREAD_END) {
		free_thread(hashmap__get_pointer(&timing->threads, (u32)event->tid));
		hashmap__remove(&timing->threads, (u32)event->tid);
		return;
	}

	struct vcpu_thread *thread = thread_of(timing, event->tid);

	if (event->type == KVM_ENTRY)
		add_entry(timing, thread, event);
	else if (event->type == KVM_EXIT)
		add_exit(timing, thread);
	else
		add_access(thread, event);
	thread->last_time = event->time;
	thread->name = event->name;
}

void kvm_timing__reset(struct kvm_timing *timing)
{
	timing->totals.len = timing->slow.len = timing->broken_pairs = 0;
}

void kvm_timing__free(struct kvm_timing *timing)
{
	hashmap__for_each(entry, &timing->threads)
		free_thread(entry->pointer);
	hashmap__free(&timing->threads);
	vec__free(&timing->totals);
	vec__free(&timing->slow);
}
