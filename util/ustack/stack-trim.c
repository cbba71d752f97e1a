// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A process starts with its stack pointer at argc. Above that lie argv, envp, the auxiliary vector
 * and then the strings. These are recognised in the dump itself, since a short-lived process is
 * gone before /proc can be read.
 */
#include "ustack/stack-trim.h"

#include <elf.h>
#include <sys/auxv.h>

#include "data/records.h"
#include "ustack/stack-words.h"

/* In words: the size of the auxiliary vector, and of its entries up to AT_CLKTCK. */
#define AUXV_MAX 96
#define AUXV_HEAD_MAX 16
/* The kernel allows arguments and environment no more room than this. */
#define STRINGS_MAX (8 << 20)
/* The alignment of glibc's thread control block on x86. */
#define TCB_ALIGNMENT 64
#define MIN_DTV_ADDRESS 65536

static bool points_above(const struct words *words, size_t index, u64 reach)
{
	return words__at(words, index) - words__address_of(words, index) < reach;
}

/* A program may have a copy of the vector, but only the real AT_RANDOM points just above it. */
static bool is_real_auxv(const struct words *words, size_t at)
{
	for (; at + 1 < words->count && words__at(words, at) != AT_NULL; at += 2)
		if (words__at(words, at) == AT_RANDOM)
			return points_above(words, at + 1, AUXV_MAX * words->size);
	return at + 1 >= words->count;
}

/* The index of AT_CLKTCK in the vector, where it follows AT_PAGESZ; or the end of the dump. */
static size_t find_auxv(const struct words *words)
{
	u64 page_size = getauxval(AT_PAGESZ);

	for (size_t at = 2; at < words->count; at++)
		if (unlikely(words__at(words, at) == AT_CLKTCK) &&
		    words__at(words, at - 1) == page_size &&
		    words__at(words, at - 2) == AT_PAGESZ && is_real_auxv(words, at))
			return at;
	return words->count;
}

static bool is_argc(const struct words *words, size_t at)
{
	u64 count = words__at(words, at);

	return count && count < STRINGS_MAX / words->size &&
	       words__address_of(words, at) % 16 == 0 &&
	       (at + 1 == words->count || words__at(words, at + 1) > STRINGS_MAX / words->size) &&
	       (at + count + 1 >= words->count || !words__at(words, at + count + 1));
}

/* This is so for a moment in _start, which pops argc. */
static bool holds_only_pointers(const struct words *words, size_t end)
{
	for (size_t at = 0; at < end; at++)
		if (words__at(words, at) && !points_above(words, at, STRINGS_MAX))
			return false;
	return true;
}

/* Searches down for argc. A program may have changed any pointer, but hardly to a small number. */
static size_t find_start_below_auxv(const struct words *words, size_t vector)
{
	for (size_t at = vector, nulls = 0; at--; nulls += !words__at(words, at))
		if (nulls >= 2 && is_argc(words, at) && at + words__at(words, at) + 2 < vector)
			return at;
	return holds_only_pointers(words, vector - min(vector, AUXV_HEAD_MAX)) ? 0 : vector;
}

/* For a dump that may end within argv or envp. A false match has no frame above it to lose. */
static size_t find_start_near_end(const struct words *words)
{
	size_t found = words->count;

	for (size_t at = words->count; at--;) {
		if (is_argc(words, at) &&
		    (at + 1 == words->count || points_above(words, at + 1, STRINGS_MAX)))
			found = at;
		if (at + AUXV_HEAD_MAX < words->count && words__at(words, at) &&
		    !points_above(words, at, STRINGS_MAX))
			break;
	}
	return found;
}

/*
 * glibc on x86 puts the thread control block above the thread's stack. It starts with its own
 * address, that of the DTV, its own address again, and the multiple_threads flag.
 */
static size_t find_tcb(const struct words *words)
{
	for (size_t at = -words->address % TCB_ALIGNMENT / words->size; at + 3 < words->count;
	     at += TCB_ALIGNMENT / words->size) {
		u64 self = words__address_of(words, at), table = words__at(words, at + 1);

		if (unlikely(words__at(words, at) == self) && words__at(words, at + 2) == self &&
		    table > MIN_DTV_ADDRESS && table != self && (u32)words__at(words, at + 3) <= 1)
			return at;
	}
	return words->count;
}

static size_t used_size(const struct sample *sample)
{
	struct words words;

	if (!words__of_sample(&words, sample))
		return sample->user_stack.left;

	size_t end = find_tcb(&words);

	if (end == words.count) {
		size_t vector = find_auxv(&words);

		end = vector < words.count ? find_start_below_auxv(&words, vector) :
					     find_start_near_end(&words);
	}
	return words.bytes + end * words.size - sample->user_stack.next;
}

void stack_trim__add_record(struct buf *out, const struct record *record)
{
	const u8 *end = record->body.next + record->body.left;
	size_t start = record__start(out, record->type, record->misc);
	struct sample sample;

	if (record->type != PERF_RECORD_SAMPLE || !record->event ||
	    !event__has(record->event, PERF_SAMPLE_STACK_USER) ||
	    !sample__decode(record, &sample) || !stack_dump__reserved_size(&sample)) {
		buf__add(out, record->body.next, record->body.left);
		record__finish(out, start);
		return;
	}

	const u8 *copy = sample.user_stack.next,
		 *rest = copy + stack_dump__reserved_size(&sample) + sizeof(u64);
	size_t used = used_size(&sample);

	buf__add(out, record->body.next, copy - sizeof(u64) - record->body.next);
	buf__u64(out, ALIGN_UP(used, 8));
	buf__add(out, copy, used);
	buf__fill(out, 0, -used % 8);
	if (used)
		buf__u64(out, used);
	buf__add(out, rest, end - rest);
	record__finish(out, start);
}

void stack_trim__batch(struct buf *batch, const struct event_list *events)
{
	struct buf trimmed = {};
	struct record record;

	buf__reserve(&trimmed, batch->len);
	for (struct cursor stream = cursor__of(batch->data, batch->len);
	     record__read(&stream, events, &record);)
		stack_trim__add_record(&trimmed, &record);
	buf__free(batch);
	*batch = trimmed;
}
