// SPDX-License-Identifier: GPL-2.0-or-later
#include "ustack/stack-prefault.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "sys/procfs.h"
#include "ustack/stack-words.h"

#define MAX_REMEMBERED 65536
/* Reading /proc/PID/maps takes the process's mmap lock, so it is limited to 1% of the time. */
#define BACKOFF_FACTOR 100
#define BURST_TIME 500000000ULL

/* Reads only within the anonymous mapping that holds the stack pointer. */
static void read_within_stack(int tid, u64 stack_pointer, u64 start, u64 end)
{
	AUTO_VEC proc_mapping_vec mappings = {};
	AUTO_ARENA struct arena arena = {};

	error__free(procfs__read_mappings(tid, &arena, &mappings));
	vec__for_each(mapping, &mappings) {
		if (stack_pointer < mapping->start || start >= mapping->end || mapping->inode)
			continue;

		size_t size = min(end, mapping->end) - start;

		process_vm_readv(tid, &(struct iovec){ arena__alloc(&arena, size), size }, 1,
				 &(struct iovec){ (void *)(uintptr_t)start, size }, 1, 0);
	}
}

void stack_prefault__note_sample(struct stack_prefault *pages, const struct record *record)
{
	struct sample sample;
	struct words words;

	if (!sample__decode(record, &sample) || !words__of_sample(&words, &sample))
		return;

	u64 end = words__address_of(&words, words.count);
	u64 wanted = words.address + sample.event->attr.sample_stack_user;
	u64 key = hash__u64(end) + (u32)sample.tid;

	if (end % getpagesize() || end + words.size >= wanted || hashmap__get(&pages->tried, key))
		return;

	u64 now = clock__now();

	if (pages->resumes > now + BURST_TIME)
		return;
	if (pages->tried.len >= MAX_REMEMBERED)
		hashmap__free(&pages->tried);
	hashmap__set(&pages->tried, key, true);
	read_within_stack(sample.tid, words.address, end, wanted);
	pages->resumes = max(pages->resumes, now) + (clock__now() - now) * BACKOFF_FACTOR;
}

void stack_prefault__free(struct stack_prefault *pages)
{
	hashmap__free(&pages->tried);
}
