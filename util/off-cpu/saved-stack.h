/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A copy of a sample's stack, from which other samples are made later. It starts zeroed. */
#pragma once

#include "base/buf.h"
#include "data/thread-state.h"
#include "machine/map.h"

struct saved_stack {
	u16 misc;
	u64 ip; /* 0 if there is no stack */
	u64 user_abi;
	struct buf callchain, registers, dump;
};

void saved_stack__set(struct saved_stack *stack, const struct sample *sample);
void saved_stack__copy(struct saved_stack *to, const struct saved_stack *from);
/* Leaves no stack, and keeps the memory. */
void saved_stack__clear(struct saved_stack *stack);
void saved_stack__free(struct saved_stack *stack);

/*
 * Every wait is sampled at one place in the scheduler. This makes the sample's address that of the
 * user code which waits, if there is any in @space. The call chain stays whole.
 */
void saved_stack__point_at_user_code(struct saved_stack *stack, const struct event *event,
				     const struct address_space *space);
/* The bits to clear in a return address of a process on this machine. */
u64 saved_stack__signature_mask(const struct address_space *space);
/* Stacks that have the same addresses of code in the same places have the same hash. */
u64 saved_stack__hash(const struct saved_stack *stack, const struct address_space *space);

/* What a sample says besides its stack. */
struct time_span {
	s32 pid, tid, cpu;
	enum thread_state state;
	u64 end, length;
};

/* Appends a sample of @event, which is an off_cpu_events' output. */
void saved_stack__encode(const struct saved_stack *stack, const struct time_span *span,
			 const struct event *event, struct buf *out);
