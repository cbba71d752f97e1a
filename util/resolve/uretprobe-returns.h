/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A uretprobe replaces a return address on the stack by that of the kernel's trampoline. The real
 * one is in the probe's own sample, which comes when the function returns. This finds that sample.
 * It starts zeroed but for ->recording, whose records it looks through on first use.
 */
#pragma once

#include "data/recording.h"
#include "data/sample.h"

struct uretprobe_returns {
	const struct recording *recording;
	bool is_indexed;
	VEC(struct indexed_return) all;
};

struct uretprobe_hit {
	struct sample sample;
	u64 function, address; /* what returned, and to where */
};

/* Whether any event samples each hit of a uretprobe. If so, windows cannot be used. */
bool uretprobe_returns__are_recorded(const struct recording *recording);

/*
 * These find the first return in the thread after @sample that leaves this stack pointer, or that
 * has these frames above its caller's. It is another call's if the wanted one never returned.
 */
bool uretprobe_returns__find_by_stack(struct uretprobe_returns *returns,
				      const struct sample *sample, u64 stack_pointer,
				      struct uretprobe_hit *found);
bool uretprobe_returns__find_by_chain(struct uretprobe_returns *returns,
				      const struct sample *sample, struct cursor outer_frames,
				      struct uretprobe_hit *found);
/* Drops the index. Call it also when the recording's records are replaced. */
void uretprobe_returns__clear(struct uretprobe_returns *returns);
