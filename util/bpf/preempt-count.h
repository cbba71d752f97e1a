/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets a generated program tell an interrupt from the task that it has interrupted. */
#pragma once

#include "base/error.h"
#include "bpf/emit.h"

/* Where the running kernel keeps the count. */
struct preempt_count {
	int variable; /* the BTF id of a per-CPU variable; 0 for the current task */
	int offset;
	s32 interrupt_bits;
};

struct error *preempt_count__find(struct preempt_count *count);
/*
 * Leaves register 0 non-zero in a hard or soft interrupt, or an NMI. It changes registers 1 to 5,
 * and SCRATCH_SLOT.
 */
void preempt_count__in_interrupt(const struct preempt_count *count, instruction_vec *code);
