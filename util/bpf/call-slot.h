/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The key under which BPF programs keep a call in progress, as they build it on their stack. */
#pragma once

#include "bpf/record-fetch.h"

/* From the values of probe/spec/call-step.h. A span has its thread or its keys in ->frame. */
struct call_slot {
	u32 function, pid;
	u64 copy, goroutine, frame;
};

/* It is below the stack of record_fetch, and of a fetch program. */
#define CALL_SLOT (RECORD_FETCH_LAST_SLOT - 32 - (int)sizeof(struct call_slot))
#define IN_CALL_SLOT(member) (CALL_SLOT + (int)offsetof(struct call_slot, member))

/* Sets all but ->pid to 0, and that too without @with_pid. */
void call_slot__clear(instruction_vec *code, bool with_pid);
/* Sets it for the call that a probe's hit is in. ERROR is not 0 if that is not known. */
struct error *call_slot__set(struct site_fetch *fetch, u32 function);
