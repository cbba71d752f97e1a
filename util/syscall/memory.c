// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/memory.h"

/* More than one call gives. They pile up only in a thread whose calls are not traced. */
#define PIECES_MAX (256 << 10)

void user_memory__add(struct user_memory *memory, u64 address, struct cursor bytes)
{
	if (memory->pieces.len > PIECES_MAX)
		user_memory__clear(memory);
	buf__u64(&memory->pieces, address);
	buf__u32(&memory->pieces, bytes.left);
	buf__add(&memory->pieces, bytes.next, bytes.left);
}

struct cursor user_memory__find(const struct user_memory *memory, u64 address)
{
	struct cursor found = {};

	for (struct cursor rest = cursor__of(memory->pieces.data, memory->pieces.len); rest.left;) {
		u64 start = cursor__u64(&rest);
		struct cursor bytes = cursor__take(&rest, cursor__u32(&rest));

		if (start == address)
			found = bytes;
	}
	return found;
}

const char *user_memory__string(const struct user_memory *memory, u64 address)
{
	return cursor__string_at(user_memory__find(memory, address), 0);
}

bool user_memory__read(const struct user_memory *memory, u64 address, void *to, size_t size)
{
	struct cursor bytes = user_memory__find(memory, address);

	cursor__copy(&bytes, to, size);
	return !bytes.overrun;
}
