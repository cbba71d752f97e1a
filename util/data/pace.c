// SPDX-License-Identifier: GPL-2.0-or-later
/* What is done now and then during a pass over a recording. */
#include "data/recording.h"

#include <sys/mman.h>

/* How much of the file may be resident. The rest stays in the page cache. */
#define RESIDENT_LIMIT (64 << 20)

void recording__start_pass(struct recording *recording, const char *label)
{
	u64 size = 0;

	vec__for_each(mapping, &recording->mappings)
		size += mapping->size;
	if (size <= RESIDENT_LIMIT)
		recording->resident = 0;
	if (recording->shows_progress)
		progress__start(&recording->progress, label, size);
}

void recording__end_stride(struct recording *recording)
{
	progress__add(&recording->progress, recording->unreported);
	recording->resident += recording->unreported;
	recording->unreported = 0;
	if (recording->resident <= RESIDENT_LIMIT)
		return;
	recording->resident = 0;
	vec__for_each(mapping, &recording->mappings)
		madvise(mapping->bytes, mapping->size, MADV_DONTNEED);
}
