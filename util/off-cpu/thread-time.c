// SPDX-License-Identifier: GPL-2.0-or-later
#include "off-cpu/thread-time.h"

#define MAX_SUMS 64

static const struct address_space *space_of(const struct thread_time *thread)
{
	return threads__get(thread->writer->threads, thread->pid, thread->tid)->space;
}

static void write_sample(const struct thread_time *thread, const struct saved_stack *stack,
			 enum thread_state state, u64 time, u64 length)
{
	struct time_span span = { thread->pid, thread->tid, thread->cpu, state, time, length };

	if (length && (thread->writer->events->clock || thread_state__is_blocked(state)))
		saved_stack__encode(stack, &span, thread->writer->events->output,
				    thread->writer->out);
}

static void write_sums(struct thread_time *thread, u64 time)
{
	vec__for_each(sum, &thread->sums) {
		write_sample(thread, &sum->stack, sum->state, time, sum->length);
		saved_stack__free(&sum->stack);
	}
	thread->sums.len = 0;
}

static void add_to_sum(struct thread_time *thread, u64 time, u64 length)
{
	u64 hash = saved_stack__hash(&thread->wait_stack, space_of(thread));

	vec__for_each(sum, &thread->sums) {
		if (sum->hash == hash && sum->state == thread->state) {
			sum->length += length;
			return;
		}
	}
	if (thread->sums.len == MAX_SUMS)
		write_sums(thread, time);
	saved_stack__copy(
		&vec__push(&thread->sums, { hash, length, .state = thread->state })->stack,
		&thread->wait_stack);
}

/* Gives the time since the last call to the present state. */
static void account(struct thread_time *thread, u64 time)
{
	u64 length = time - min(time, thread->since);

	if (thread->state == THREAD_UNKNOWN || !length)
		return;
	thread->since = time;
	if (thread->state == THREAD_RUNNING)
		thread->run_time += length;
	else if (length >= thread->writer->threshold)
		write_sample(thread, &thread->wait_stack, thread->state, time, length);
	else if (thread->writer->events->clock || thread_state__is_blocked(thread->state))
		add_to_sum(thread, time, length);
}

/* An inspection counts only if the thread did nothing while it was made. */
static void apply_inspection(struct thread_time *thread, u64 time)
{
	struct inspection *found = &thread->inspection;

	if (!found->to || time < found->to)
		return;
	found->to = 0;
	if (thread->since > found->from || !thread_time__needs_inspection(thread))
		return;
	thread->was_inspected = true;
	if (thread_state__is_blocked(found->state)) {
		thread->state = found->state;
		saved_stack__copy(&thread->wait_stack, &found->stack);
		saved_stack__point_at_user_code(&thread->wait_stack, thread->writer->events->output,
						space_of(thread));
	} else if (thread->state == THREAD_UNKNOWN && found->state == THREAD_UNKNOWN) {
		thread->has_exited = true;
	}
}

static void start_running(struct thread_time *thread)
{
	thread->state = THREAD_RUNNING;
	thread->was_inspected = false;
	saved_stack__clear(&thread->wait_stack);
}

void thread_time__note_running(struct thread_time *thread, u64 time)
{
	/* Without the switch that ended a wait, its length is not known. */
	if (thread->state != THREAD_RUNNING && thread->state != THREAD_UNKNOWN)
		thread->since = max(thread->since, time);
	if (thread->state != THREAD_RUNNING)
		start_running(thread);
	account(thread, time);
}

/* Where the kernel is not sampled, the samples that are missing fell there. */
static void write_unsampled_kernel_time(struct thread_time *thread, u64 time)
{
	const struct event *clock = thread->writer->events->clock;
	u64 period = event__clock_period(clock);

	if (!clock->attr.exclude_kernel || thread->run_time < period + period / 2)
		return;
	write_sample(thread, &(struct saved_stack){ .misc = PERF_RECORD_MISC_KERNEL },
		     THREAD_RUNNING, time, thread->run_time - period);
	thread->run_time = period;
}

static void write_run_time(struct thread_time *thread, u64 time)
{
	if (!thread->writer->events->clock)
		return;
	write_unsampled_kernel_time(thread, time);
	write_sample(thread, &thread->run_stack, THREAD_RUNNING, time, thread->run_time);
	thread->run_time = 0;
}

/* The clock only picks the stacks. The time comes from the switches, so it cannot drift. */
void thread_time__add_clock_sample(struct thread_time *thread, const struct sample *sample)
{
	thread_time__note_running(thread, sample->time);
	saved_stack__set(&thread->run_stack, sample);
	write_run_time(thread, sample->time);
}

void thread_time__add_switch_sample(struct thread_time *thread, const struct sample *sample,
				    enum thread_state next_state)
{
	thread_time__note_running(thread, sample->time);
	thread->next_state = next_state;
	saved_stack__set(&thread->wait_stack, sample);
	saved_stack__point_at_user_code(&thread->wait_stack, sample->event, space_of(thread));
}

void thread_time__switch_out(struct thread_time *thread, u64 time, bool is_preempted)
{
	if (thread->state != THREAD_RUNNING && thread->state != THREAD_UNKNOWN)
		return;
	thread_time__note_running(thread, time);
	thread->state = thread->next_state ?: is_preempted ? THREAD_RUNNABLE : THREAD_SLEEPING;
	thread->next_state = THREAD_UNKNOWN;
}

void thread_time__wake(struct thread_time *thread, u64 time)
{
	apply_inspection(thread, time);
	if (thread->state == THREAD_UNKNOWN)
		thread->state = THREAD_SLEEPING;
	if (!thread_state__is_blocked(thread->state))
		return;
	account(thread, time);
	thread->state = THREAD_RUNNABLE;
}

void thread_time__switch_in(struct thread_time *thread, u64 time)
{
	apply_inspection(thread, time);
	if (thread->state == THREAD_UNKNOWN)
		thread->state = thread->was_inspected || thread->writer->events->wakeups ?
					THREAD_RUNNABLE :
					THREAD_SLEEPING;
	account(thread, time);
	start_running(thread);
}

void thread_time__write_sums_before_wait(struct thread_time *thread, u64 time, u64 earlier)
{
	if (thread->state != THREAD_RUNNING &&
	    time - min(time, thread->since) >= thread->writer->threshold)
		write_sums(thread, earlier);
}

void thread_time__write_waits(struct thread_time *thread, u64 time, u64 least_wait)
{
	apply_inspection(thread, time);
	if (time >= thread->since + least_wait)
		account(thread, time);
	write_sums(thread, time);
}

void thread_time__write_all(struct thread_time *thread, u64 time)
{
	apply_inspection(thread, time);
	/* /proc found it neither blocked nor gone, yet it has not been seen to run. */
	if (thread->state == THREAD_UNKNOWN && thread->was_inspected && !thread->has_exited) {
		thread->state = THREAD_RUNNABLE;
		account(thread, time);
		thread->state = THREAD_UNKNOWN;
	}
	thread_time__write_waits(thread, time, 0);
	write_run_time(thread, time);
	saved_stack__clear(&thread->run_stack);
}

void thread_time__forget_state(struct thread_time *thread, u64 time)
{
	thread->state = thread->next_state = THREAD_UNKNOWN;
	thread->since = max(thread->since, time);
	thread->was_inspected = false;
	thread->inspection.to = 0;
	saved_stack__clear(&thread->wait_stack);
}

bool thread_time__needs_inspection(const struct thread_time *thread)
{
	return !thread->has_exited && !thread->was_inspected && !thread->inspection.to &&
	       (thread->state == THREAD_UNKNOWN ||
		(thread_state__is_blocked(thread->state) && !thread->wait_stack.ip));
}

void thread_time__free(struct thread_time *thread)
{
	vec__for_each(sum, &thread->sums)
		saved_stack__free(&sum->stack);
	vec__free(&thread->sums);
	saved_stack__free(&thread->inspection.stack);
	saved_stack__free(&thread->wait_stack);
	saved_stack__free(&thread->run_stack);
}
