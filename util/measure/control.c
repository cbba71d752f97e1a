// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/control.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "data/attr.h"
#include "io/log.h"

#define READ_SIZE 4096
#define LONGEST_COMMAND 4096
#define LAST_READS 16 /* enough for a full pipe, and an end to a sender that never pauses */

/* perf sends the NUL too, and its drivers read five bytes. */
static const char ack[] = "ack\n";

struct error *control__parse_delay(void *value, const char *text)
{
	u64 *delay_ms = value;

	/* Old releases of JMH pass "-D 1" as one word. */
	text += strspn(text, " ");
	if (streq(text, "-1"))
		*delay_ms = DELAY_UNTIL_ENABLED;
	else if (!text__to_u64(text, delay_ms) || *delay_ms > INT32_MAX)
		return error__usage("-D takes a number of milliseconds, or -1, not '%s'", text);
	return NULL;
}

/* Its flags stay as they are: the driver, and often the command, share them. */
static struct error *use_descriptor(const char *text, bool writes, int *fd)
{
	u64 number;

	if (!text__to_u64(text, &number) || number > INT32_MAX)
		return error__usage("--control: '%s' is not the number of a descriptor", text);

	int flags = fcntl((int)number, F_GETFL);

	if (flags < 0 || flags & O_PATH || (flags & O_ACCMODE) == (writes ? O_RDONLY : O_WRONLY))
		return error__new("--control: descriptor %s is not open for %s", text,
				  writes ? "writing" : "reading");
	*fd = (int)number;
	return NULL;
}

/* With both ends held, opening never waits, and drivers may come and go. */
static struct error *open_fifo(const char *path, bool writes UNUSED, int *fd)
{
	struct stat st;

	if (stat(path, &st) == 0 && !S_ISFIFO(st.st_mode))
		return error__new("--control: %s is not a FIFO; make one with mkfifo", path);
	*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *fd < 0 ? error__system("--control: cannot open '%s'", path) : NULL;
}

static bool are_one_pipe(int a, int b)
{
	struct stat first, second;

	return !fstat(a, &first) && !fstat(b, &second) && S_ISFIFO(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

struct error *control__open(struct control *control, const char *channel)
{
	const char *ends;

	control->is_open = true;
	control->command_fd = control->ack_fd = -1;
	if (!channel)
		return NULL;
	control->owns_fds = skip_prefix(channel, "fifo:", &ends);
	if (!control->owns_fds && !skip_prefix(channel, "fd:", &ends))
		return error__usage("--control takes fd:CTL[,ACK] or fifo:CTL[,ACK], not '%s'",
				    channel);

	typeof(open_fifo) *open_end = control->owns_fds ? open_fifo : use_descriptor;
	AUTO_FREE char *copy = xstrdup(ends);
	char *second = copy;

	TRY(open_end(strsep(&second, ","), false, &control->command_fd));
	TRY(second && *second ? open_end(second, true, &control->ack_fd) : NULL);
	if (are_one_pipe(control->command_fd, control->ack_fd))
		return error__usage("--control needs different pipes for CTL and ACK");
	return NULL;
}

static bool is_ready(int fd, short events)
{
	return poll(&(struct pollfd){ fd, events, 0 }, 1, 0) > 0;
}

/* A driver that has gone must not end the run, as its SIGPIPE would. */
static bool write_ack(int fd)
{
	sigset_t broken_pipe, previous;

	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &broken_pipe, &previous);

	bool written = write(fd, ack, sizeof(ack)) == sizeof(ack);

	if (!written && errno == EPIPE)
		sigtimedwait(&broken_pipe, NULL, &(struct timespec){});
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return written;
}

/* Those that do not fit in the pipe wait: a driver that reads none must not stall the run. */
static void send_acks(struct control *control)
{
	if (control->ack_fd < 0)
		control->unsent_acks = 0;
	while (control->unsent_acks && is_ready(control->ack_fd, POLLOUT))
		control->unsent_acks = write_ack(control->ack_fd) ? control->unsent_acks - 1 : 0;
}

static struct error *send_waiting_acks(void *context)
{
	struct control *control = context;

	send_acks(control);
	control->on_ack->is_paused = !control->unsent_acks;
	return NULL;
}

static bool is_named(const struct control *control, const struct event *event, const char *name)
{
	return streq(event->name, name) ||
	       streq(control->selection->options.items[event->index].merged_name ?: event->name,
		     name);
}

/*
 * Without a @name, the tracking event is left running, and a group starts and stops with its
 * leader, which is enabled last.
 */
static void switch_counters(const struct control *control, const char *name, bool enable)
{
	for (size_t i = control->counters->all.len; i--;) {
		const struct counter *counter = &control->counters->all.items[i];
		const struct event *event = counter->event;
		bool is_tracking = event__is_dummy(event) && event__is_sampled(event);

		if (name ? is_named(control, event, name) :
			   !is_tracking && (enable || event->leader == event->index))
			ioctl(counter->fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
			      0);
	}
}

static bool has_event(const struct control *control, const char *name)
{
	vec__for_each(event, &control->selection->events.all)
		if (is_named(control, *event, name))
			return true;
	return false;
}

static void switch_events(struct control *control, const char *name, bool enable)
{
	const char *state = enable ? "enabled" : "disabled";

	if (name && !has_event(control, name)) {
		log__info("failed: can't find '%s' event", name);
		return;
	}
	/* The driver has taken over. */
	control->on_delay->deadline = NO_DEADLINE;
	if (enable && control->before_enable)
		control->before_enable(control->context);
	switch_counters(control, name, enable);
	if (name)
		log__info("Event %s %s", name, state);
	else
		log__info("Events %s", state);
}

static void enable(struct control *control, const char *name)
{
	switch_events(control, name, true);
}

static void disable(struct control *control, const char *name)
{
	switch_events(control, name, false);
}

static void snapshot(struct control *control, const char *argument UNUSED)
{
	control->run->snapshot_requested = control->run->takes_snapshots;
}

static void stop(struct control *control, const char *argument UNUSED)
{
	control->run->ended = control->run->stop_requested = true;
}

static void ping(struct control *control UNUSED, const char *argument UNUSED)
{
}

static void describe_group(const struct event_list *events, const struct event *leader,
			   struct buf *out)
{
	size_t end = leader->index + 1;

	while (end < events->all.len && events->all.items[end]->leader == leader->index)
		end++;

	bool is_group = end > leader->index + 1;

	if (is_group)
		buf__printf(out, "%s{", leader->group_name ?: "");
	for (size_t i = leader->index; i < end; i++)
		buf__printf(out, "%s%s", i > leader->index ? "," : "", events->all.items[i]->name);
	buf__puts(out, is_group ? "}" : "");
}

static void evlist(struct control *control, const char *option)
{
	if (option && !streq(option, "-v") && !streq(option, "-g") && !streq(option, "-F")) {
		log__info("failed: wrong command");
		return;
	}
	vec__for_each(each, &control->selection->events.all) {
		const struct event *event = *each;
		AUTO_BUF struct buf line = {};

		if (!option) {
			buf__puts(&line, event->name);
		} else if (streq(option, "-v")) {
			buf__printf(&line, "%s: ", event->name);
			attr__describe(&event->attr, ": ", &line);
		} else if (streq(option, "-F")) {
			buf__printf(&line, "%s: sample_%s=%llu", event->name,
				    event->attr.freq ? "freq" : "period",
				    event->attr.sample_period);
		} else if (event->leader == event->index) {
			describe_group(&control->selection->events, event, &line);
		}
		if (line.len)
			log__info("%s", buf__string(&line));
	}
}

static const struct control_command {
	const char *name;
	void (*run)(struct control *control, const char *argument);
} commands[] = {
	{ "enable", enable },
	{ "disable", disable },
	{ "snapshot", snapshot },
	{ "evlist", evlist },
	{ "stop", stop },
	{ "ping", ping },
	{},
};

/* Every command is acknowledged, even an unknown one. */
static void execute(struct control *control, char *line)
{
	const char *word = text__next_word(&line), *argument = line ? text__trim(line) : "";
	const struct control_command *command = commands;

	if (!word)
		return;
	control->unsent_acks++;
	if (!control->run)
		return;
	while (command->name && !streq(command->name, word))
		command++;
	if (command->name)
		command->run(control, *argument ? argument : NULL);
	else
		log__info("failed: wrong command");
}

/* Some drivers send no newline, so a command also ends where the input pauses. */
static bool is_incomplete(const struct control *control, const char *rest)
{
	if (strlen(rest) < LONGEST_COMMAND && is_ready(control->command_fd, POLLIN))
		return true;
	for (const struct control_command *command = commands; command->name; command++)
		if (starts_with(command->name, rest) && !streq(command->name, rest))
			return true;
	return false;
}

/* Returns false at the end of the input. */
static bool read_commands(struct control *control)
{
	struct buf *input = &control->input;
	ssize_t size = read(control->command_fd, buf__reserve(input, READ_SIZE), READ_SIZE);

	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return true;
	input->len += max(size, 0);

	char *line = buf__string(input), *end = line + input->len;

	for (char *after; line < end; line = after + 1) {
		after = strchrnul(line, '\n');
		if (after == end && size > 0 && is_incomplete(control, line))
			break;
		*after = '\0';
		execute(control, line);
	}
	input->len = line < end ? end - line : 0;
	memmove(input->data, end - input->len, input->len);
	return size > 0;
}

static struct error *handle_commands(void *context)
{
	struct control *control = context;

	control->on_command->is_paused = !read_commands(control);
	/* A snapshot is written after this poll, and so is acknowledged in the next. */
	if (!control->run->snapshot_requested)
		send_acks(control);
	control->on_ack->is_paused = !control->unsent_acks;
	return NULL;
}

static struct error *end_delay(void *control)
{
	switch_events(control, NULL, true);
	return NULL;
}

void control__attach(struct control *control, struct run_control *run)
{
	struct event_loop *loop = &run->loop;

	control->run = run;
	control->on_ack =
		event_loop__add_fd(loop, control->ack_fd, POLLOUT, send_waiting_acks, control);
	control->on_ack->is_paused = true;
	control->on_command =
		event_loop__add_fd(loop, control->command_fd, POLLIN, handle_commands, control);
	control->on_delay = event_loop__add_timer(loop, NO_DEADLINE, end_delay, control);
}

void control__start(struct control *control, u64 delay_ms)
{
	if (!delay_ms)
		return;
	log__info("Events disabled");
	if (delay_ms != DELAY_UNTIL_ENABLED)
		control->on_delay->deadline = clock__now() + delay_ms * NSEC_PER_MSEC;
	else if (control->command_fd < 0)
		log__warn("-D -1 without --control measures nothing");
}

void control__close(struct control *control)
{
	bool was_attached = take(control->run);

	if (!control->is_open)
		return;
	for (int i = 0; was_attached && i < LAST_READS && is_ready(control->command_fd, POLLIN);
	     i++)
		read_commands(control);
	send_acks(control);
	if (control->owns_fds) {
		guard__close(&control->command_fd);
		guard__close(&control->ack_fd);
	}
	buf__free(&control->input);
}
