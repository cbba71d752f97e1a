/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Switches the events of record and stat on and off during a run: after the delay of -D, and at the
 * commands that another program sends to --control. It starts zeroed except for its first group of
 * members, owns the FIFOs that it opens, and must not move.
 */
#pragma once

#include "measure/run-control.h"

#define DELAY_UNTIL_ENABLED UINT64_MAX /* -D -1 */

#define CONTROL_OPTIONS(delay_ms, channel)                                                 \
	OPT_GROUP(OPT_CALLBACK('D', "delay", control__parse_delay, delay_ms, "ms",         \
			       "wait this long before measuring; -1 waits for --control"), \
		  OPT_STRING(0, "control", channel, "channel",                             \
			     "take commands such as enable and disable from fd:CTL[,ACK] " \
			     "or fifo:CTL[,ACK]"))

struct control {
	const struct selection *selection;
	const struct counters *counters;
	/* Optional. It is called before any event is enabled. */
	void (*before_enable)(void *context);
	void *context;

	bool is_open, owns_fds;
	int command_fd, ack_fd; /* -1 for none */
	struct run_control *run;
	struct event_handler *on_command, *on_ack, *on_delay;
	struct buf input; /* the start of a command */
	u64 unsent_acks;
};

/* It has the form of an option's callback, and takes a u64. */
struct error *control__parse_delay(void *delay_ms, const char *text);

/*
 * @channel is the value of --control, or NULL. Call it before other files are opened, since one of
 * those could get the number of a descriptor that the user forgot to pass.
 */
struct error *control__open(struct control *control, const char *channel);
/* Adds its handlers to the loop of @run, once. */
void control__attach(struct control *control, struct run_control *run);
/* For each start of the target. With a delay, the events must start disabled. */
void control__start(struct control *control, u64 delay_ms);
/* Acknowledges the commands that came too late, so that no sender is left waiting. */
void control__close(struct control *control);
