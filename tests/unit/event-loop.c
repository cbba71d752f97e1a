// SPDX-License-Identifier: GPL-2.0-or-later
/* The event loop, alone and on a thread. */
#include "unit.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/event-loop.h"

#define AT_ONCE 0
#define AUTO_LOOP GUARD(event_loop__free)

static int readable_fd(void)
{
	return eventfd(1, EFD_CLOEXEC);
}

static struct error *count_call(void *calls)
{
	++*(int *)calls;
	return NULL;
}

static struct error *refuse(void *context UNUSED)
{
	return error__new("refused");
}

TEST(only_ready_handlers_are_called)
{
	AUTO_CLOSE int ready = readable_fd(), idle = eventfd(0, EFD_CLOEXEC);
	AUTO_LOOP struct event_loop loop = {};
	int reads = 0, writes = 0, others = 0;

	event_loop__add_fd(&loop, idle, POLLIN, count_call, &others);
	event_loop__add_fd(&loop, -1, POLLIN, count_call, &others);
	event_loop__add_fd(&loop, ready, POLLIN, count_call, &reads);
	event_loop__add_fd(&loop, idle, POLLOUT, count_call, &writes);
	assert_ok(event_loop__poll(&loop, NO_DEADLINE));
	assert_int_equal(reads, 1);
	assert_int_equal(writes, 1);
	assert_int_equal(others, 0);
}

TEST(several_ready_descriptors_make_one_call)
{
	AUTO_CLOSE int first = readable_fd(), second = readable_fd();
	AUTO_LOOP struct event_loop loop = {};
	int calls = 0;

	event_loop__add_fds(&loop, &(int_vec){ (int[]){ first, second, -1 }, 3, 3 }, count_call,
			    &calls);
	assert_ok(event_loop__poll(&loop, NO_DEADLINE));
	assert_int_equal(calls, 1);
}

TEST(a_handler_without_a_callback_reports_a_hangup)
{
	AUTO_LOOP struct event_loop loop = {};
	int ends[2];

	assert_int_equal(pipe(ends), 0);

	AUTO_CLOSE int reader = ends[0];
	struct event_handler *handler = event_loop__add_fd(&loop, -1, POLLIN, NULL, NULL);

	close(ends[1]);
	assert_ok(event_loop__poll(&loop, AT_ONCE));
	assert_int_equal(handler->revents, 0);
	event_handler__set_fd(handler, reader);
	assert_ok(event_loop__poll(&loop, NO_DEADLINE));
	assert_int_equal(handler->revents, POLLHUP);
}

TEST(a_paused_handler_does_not_end_the_poll)
{
	AUTO_CLOSE int ready = readable_fd();
	AUTO_LOOP struct event_loop loop = {};
	int calls = 0;
	struct event_handler *handler =
		event_loop__add_fd(&loop, ready, POLLIN, count_call, &calls);
	u64 deadline = clock__now() + 20 * NSEC_PER_MSEC;

	handler->is_paused = true;
	handler->deadline = AT_ONCE;
	assert_ok(event_loop__poll(&loop, deadline));
	assert_true(clock__now() >= deadline);
	assert_int_equal(calls, 0);
	handler->is_paused = false;
	assert_ok(event_loop__poll(&loop, NO_DEADLINE));
	assert_int_equal(calls, 1);
}

TEST(a_timer_fires_once_and_not_early)
{
	AUTO_LOOP struct event_loop loop = {};
	u64 deadline = clock__now() + 20 * NSEC_PER_MSEC;
	int soon = 0, late = 0;

	event_loop__add_timer(&loop, deadline + 3600000 * NSEC_PER_MSEC, count_call, &late);
	event_loop__add_timer(&loop, deadline, count_call, &soon);
	assert_ok(event_loop__poll(&loop, NO_DEADLINE));
	assert_true(clock__now() >= deadline);
	assert_int_equal(soon, 1);
	assert_ok(event_loop__poll(&loop, AT_ONCE));
	assert_int_equal(soon, 1);
	assert_int_equal(late, 0);
}

TEST(an_error_stops_the_later_handlers)
{
	AUTO_LOOP struct event_loop loop = {};
	int before = 0, after = 0;

	event_loop__add_timer(&loop, AT_ONCE, count_call, &before);
	event_loop__add_timer(&loop, AT_ONCE, refuse, NULL);
	event_loop__add_timer(&loop, AT_ONCE, count_call, &after);
	assert_error(event_loop__poll(&loop, NO_DEADLINE), "refused");
	assert_int_equal(before, 1);
	assert_int_equal(after, 0);
	assert_ok(event_loop__poll(&loop, NO_DEADLINE));
	assert_int_equal(after, 1);
}

struct growing_loop {
	struct event_loop loop;
	int calls;
};

static struct error *add_timers(void *context)
{
	struct growing_loop *growing = context;

	for (int i = 0; i < 100; i++)
		event_loop__add_timer(&growing->loop, AT_ONCE, count_call, &growing->calls);
	return NULL;
}

TEST(handlers_that_a_callback_adds_wait_for_the_next_poll)
{
	struct growing_loop growing = {};

	event_loop__add_timer(&growing.loop, AT_ONCE, add_timers, &growing);
	assert_ok(event_loop__poll(&growing.loop, NO_DEADLINE));
	assert_int_equal(growing.calls, 0);
	assert_ok(event_loop__poll(&growing.loop, NO_DEADLINE));
	assert_int_equal(growing.calls, 100);
	event_loop__free(&growing.loop);
}

struct relay {
	int from, to;
};

static struct error *forward(void *context)
{
	const struct relay *relay = context;
	eventfd_t value;

	if (eventfd_read(relay->from, &value) == 0)
		eventfd_write(relay->to, value);
	return NULL;
}

TEST(a_thread_serves_its_handlers_up_to_its_stop)
{
	AUTO_CLOSE int from = eventfd(0, EFD_CLOEXEC), to = eventfd(0, EFD_CLOEXEC);
	struct relay relay = { from, to };
	struct event_thread thread = {};
	eventfd_t value = 0;

	event_loop__add_fd(&thread.loop, from, POLLIN, forward, &relay);
	assert_true(event_thread__start(&thread, 0));
	eventfd_write(from, 7);
	eventfd_read(to, &value);
	assert_int_equal(value, 7);
	eventfd_write(from, 8);
	event_thread__stop(&thread);
	assert_int_equal(poll(&(struct pollfd){ to, POLLIN, 0 }, 1, 0), 1);
	event_thread__stop(&thread);
}

RUN_TESTS(T(only_ready_handlers_are_called), T(several_ready_descriptors_make_one_call),
	  T(a_handler_without_a_callback_reports_a_hangup),
	  T(a_paused_handler_does_not_end_the_poll), T(a_timer_fires_once_and_not_early),
	  T(an_error_stops_the_later_handlers),
	  T(handlers_that_a_callback_adds_wait_for_the_next_poll),
	  T(a_thread_serves_its_handlers_up_to_its_stop))
