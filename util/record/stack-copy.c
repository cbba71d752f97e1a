// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A process starts with its stack pointer at the number of its arguments. Above that lie the
 * pointers to them and to its environment, the auxiliary vector, and then the strings. All that is
 * recognised in the copy itself, since a short-lived process is gone before /proc can be asked.
 */
#include "record/stack-copy.h"

#include <elf.h>
#include <sys/auxv.h>

#include "arch/arch.h"
#include "data/records.h"

/* In words: the vector's length, and that of its entries up to AT_CLKTCK. */
#define VECTOR_MAX 96
#define VECTOR_HEAD_MAX 16
/* The kernel allows arguments and environment no more room than this. */
#define STRINGS_MAX (8 << 20)
#define SHORTEST_STRINGS 32
#define LOWEST_CODE 4096

struct words {
	const u8 *bytes;
	size_t count, size;
	u64 address; /* of the first */
};

static inline u64 word_at(const struct words *words, size_t index)
{
	u64 wide;
	u32 narrow;

	if (words->size == sizeof(narrow))
		return *(u32 *)memcpy(&narrow, words->bytes + index * sizeof(narrow),
				      sizeof(narrow));
	return *(u64 *)memcpy(&wide, words->bytes + index * sizeof(wide), sizeof(wide));
}

static bool points_above(const struct words *words, size_t index, u64 reach)
{
	return word_at(words, index) - (words->address + index * words->size) < reach;
}

/* A program may have a copy of the vector, but only the real one is followed by its random bytes.
 */
static bool is_real_vector(const struct words *words, size_t at)
{
	for (; at + 1 < words->count && word_at(words, at) != AT_NULL; at += 2)
		if (word_at(words, at) == AT_RANDOM)
			return points_above(words, at + 1, VECTOR_MAX * words->size);
	return at + 1 >= words->count;
}

/* The index of AT_CLKTCK in the vector, where it follows AT_PAGESZ; or the end of the copy. */
static size_t find_vector(const struct words *words)
{
	u64 page_size = getauxval(AT_PAGESZ);

	for (size_t at = 2; at < words->count; at++)
		if (unlikely(word_at(words, at) == AT_CLKTCK) &&
		    word_at(words, at - 1) == page_size && word_at(words, at - 2) == AT_PAGESZ &&
		    is_real_vector(words, at))
			return at;
	return words->count;
}

static bool is_argument_count(const struct words *words, size_t at)
{
	u64 count = word_at(words, at);

	return count && count < STRINGS_MAX / words->size &&
	       (words->address + at * words->size) % 16 == 0 &&
	       (at + 1 == words->count || word_at(words, at + 1) > STRINGS_MAX / words->size) &&
	       (at + count + 1 >= words->count || !word_at(words, at + count + 1));
}

/* That is how it is for a moment in _start, which takes the count off the stack. */
static bool holds_only_pointers(const struct words *words, size_t end)
{
	for (size_t at = 0; at < end; at++)
		if (word_at(words, at) && !points_above(words, at, STRINGS_MAX))
			return false;
	return true;
}

/* From the vector: a program may have changed any of the pointers, but hardly to a small number. */
static size_t find_start_below_vector(const struct words *words, size_t vector)
{
	for (size_t at = vector, nulls = 0; at--; nulls += !word_at(words, at))
		if (nulls >= 2 && is_argument_count(words, at) &&
		    at + word_at(words, at) + 2 < vector)
			return at;
	return holds_only_pointers(words, vector - min(vector, VECTOR_HEAD_MAX)) ? 0 : vector;
}

/* For a copy that may end among the pointers. No frame is lost if they only look like those. */
static size_t find_start_near_end(const struct words *words)
{
	size_t found = words->count;

	for (size_t at = words->count; at--;) {
		if (is_argument_count(words, at) &&
		    (at + 1 == words->count || points_above(words, at + 1, STRINGS_MAX)))
			found = at;
		if (at + VECTOR_HEAD_MAX < words->count && word_at(words, at) &&
		    !points_above(words, at, STRINGS_MAX))
			break;
	}
	return found;
}

static bool is_text(u8 byte)
{
	return (byte >= ' ' && byte < 0xf5) || byte == '\033' || (byte >= '\t' && byte <= '\r');
}

/* During an exec the old stack pointer may lead into the new strings, with no vector below them. */
static size_t find_strings(struct cursor copy)
{
	size_t end = copy.left, start;

	while (end && copy.left - end <= sizeof(u64) && !copy.next[end - 1])
		end--;
	for (start = end; start && (is_text(copy.next[start - 1]) ||
				    (!copy.next[start - 1] && start < end && copy.next[start]));)
		start--;
	/* The last byte of a pointer may pass for the end of a string. */
	return end - start >= SHORTEST_STRINGS ? ALIGN_UP(start, sizeof(u64)) : copy.left;
}

static size_t used_size(const struct sample *sample)
{
	const struct arch *arch = arch__native();
	struct cursor copy = sample->user_stack;
	struct words words = { copy.next,
			       .size = sample->user_abi == PERF_SAMPLE_REGS_ABI_32 ? 4 : 8 };

	if (!arch || !sample__user_register(sample, arch->registers[arch->stack_pointer].sample_bit,
					    &words.address))
		return copy.left;

	size_t skipped = min(-words.address % words.size, copy.left);

	words.bytes += skipped;
	words.address += skipped;
	words.count = (copy.left - skipped) / words.size;

	size_t vector = find_vector(&words);

	if (vector < words.count)
		return skipped + find_start_below_vector(&words, vector) * words.size;

	size_t start = find_start_near_end(&words);

	return min(start < words.count ? skipped + start * words.size : copy.left,
		   find_strings(copy));
}

/* The copy is preceded by the size of its room, and that room is followed by how much is filled. */
static size_t room_of(const struct sample *sample)
{
	struct cursor size = cursor__of(sample->user_stack.next - sizeof(u64), sizeof(u64));

	return cursor__u64(&size);
}

/* The return address that the chain has for the innermost frame with a frame pointer, or 0. */
static u64 first_linked_return(struct cursor chain, u64 *innermost)
{
	while (chain.left && cursor__u64(&chain) != (u64)PERF_CONTEXT_USER)
		continue;
	*innermost = cursor__u64(&chain);
	return cursor__u64(&chain);
}

void stack_copy__keep_return_addresses(const struct sample *sample, code_test *is_code,
				       void *context)
{
	u8 *copy = (u8 *)sample->user_stack.next;
	u64 innermost, linked = first_linked_return(sample->callchain, &innermost), kept = 0;
	/* Nothing here tells the width of a program at low addresses. Both are tried. */
	size_t step = innermost > UINT32_MAX ? sizeof(u64) : sizeof(u32);
	struct words words = { copy, sample->user_stack.left / step, .size = step };

	for (size_t at = 0; at < words.count && innermost; at++) {
		u64 word = word_at(&words, at);

		if (word == linked && word)
			break;
		if (word >= LOWEST_CODE && is_code(context, word))
			kept = (at + 1) * step;
		else
			memset(copy + at * step, 0, step);
	}
	/* A low address of 64 bits ends in zeroes. */
	memset(copy + kept, 0, -kept % sizeof(u64));
	kept = ALIGN_UP(kept, sizeof(u64));
	memcpy(copy + room_of(sample), &kept, sizeof(kept));
}

void stack_copy__add_trimmed(struct buf *out, const struct record *record)
{
	const u8 *end = record->body.next + record->body.left;
	size_t start = record__start(out, record->type, record->misc);
	struct sample sample;

	if (record->type != PERF_RECORD_SAMPLE || !record->event ||
	    !event__has(record->event, PERF_SAMPLE_STACK_USER) ||
	    !sample__decode(record, &sample) || !room_of(&sample)) {
		buf__add(out, record->body.next, record->body.left);
		record__finish(out, start);
		return;
	}

	const u8 *copy = sample.user_stack.next, *rest = copy + room_of(&sample) + sizeof(u64);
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

void stack_copy__trim_batch(struct buf *batch, const struct event_list *events)
{
	struct buf trimmed = {};
	struct record record;

	buf__reserve(&trimmed, batch->len);
	for (struct cursor stream = cursor__of(batch->data, batch->len);
	     record__read(&stream, events, &record);)
		stack_copy__add_trimmed(&trimmed, &record);
	buf__free(batch);
	*batch = trimmed;
}
