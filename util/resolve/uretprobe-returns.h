/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A uretprobe replaces a return address on the stack by that of the kernel's trampoline. The real
 * one is in the probe's own sample, which comes when the function returns. This finds that sample.
 * It starts zeroed but for ->recording, whose records it looks through on first use.
 */
#pragma once

#include "data/recording.h"
#include "data/sample.h"

struct returns {
	const struct recording *recording;
	bool is_indexed;
	VEC(struct indexed_return) all;
};

struct return_hit {
	struct sample sample;
	u64 function, address; /* what returned, and to where */
};

/* Then the whole recording must be at hand. */
bool returns__are_recorded(const struct recording *recording);

/*
 * These find the first return in the thread after @sample that leaves this stack pointer, or that
 * has these frames above its caller's. It is another call's if the wanted one never returned.
 */
bool returns__find_by_stack(struct returns *returns, const struct sample *sample, u64 stack_pointer,
			    struct return_hit *found);
bool returns__find_by_chain(struct returns *returns, const struct sample *sample,
			    struct cursor outer_frames, struct return_hit *found);
/* Also for when the recording has other records. */
void returns__clear(struct returns *returns);
