// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lock/holders.h"

#include <unistd.h>

#include "base/clock.h"

#define RING_RECORD_SIZE (sizeof(struct holder_record) + 8)
#define RING_SIZE_MAX (1 << 30)
/* A record that is this old has no sample coming. */
#define PENDING_NS 2000000000ULL

struct error *lock_holders__open(struct lock_holders *holders, u64 entries)
{
	size_t size = getpagesize();

	while (size / RING_RECORD_SIZE < entries && size < RING_SIZE_MAX)
		size *= 2;
	TRY(ringbuf__open(&holders->ring, size));
	TRY(holder_program__attach(holders->ring.fd, &holders->link));
	holders->is_attached = true;
	return NULL;
}

static int compare_times(const void *a, const void *b)
{
	return compare(((const struct holder_record *)a)->time,
		       ((const struct holder_record *)b)->time);
}

static void apply_until(struct lock_holders *holders, u64 time)
{
	for (; holders->next < holders->pending.len;
	     holders->next += sizeof(struct holder_record)) {
		const struct holder_record *record =
			(void *)(holders->pending.data + holders->next);
		struct holder_record *latest =
			hashmap__get_pointer(&holders->latest, record->waiter);

		if (record->time > time)
			break;
		latest = latest ?: xmalloc(sizeof(*latest));
		*latest = *record;
		hashmap__set_pointer(&holders->latest, record->waiter, latest);
	}
}

void lock_holders__drain(struct lock_holders *holders)
{
	struct buf *pending = &holders->pending;

	holders->drained = clock__now();
	apply_until(holders, holders->drained - min(holders->drained, PENDING_NS));
	pending->len -= holders->next;
	memmove(buf__reserve(pending, 0) - pending->len, pending->data + holders->next,
		pending->len);
	holders->next = 0;
	ringbuf__drain(&holders->ring, pending);
	qsort(pending->data, pending->len / sizeof(struct holder_record),
	      sizeof(struct holder_record), compare_times);
}

const struct holder_record *lock_holders__find(struct lock_holders *holders, u32 waiter,
					       u64 address, u64 time)
{
	if (time >= holders->drained)
		lock_holders__drain(holders);
	apply_until(holders, time);

	struct holder_record *record = hashmap__get_pointer(&holders->latest, waiter);

	if (!record || record->address != address || record->time > time)
		return NULL;
	/* If the ring has no room for the next one, this must not be taken for it. */
	record->address = 0;
	return record;
}

void lock_holders__close(struct lock_holders *holders)
{
	if (holders->is_attached)
		close(holders->link);
	ringbuf__close(&holders->ring);
	hashmap__for_each(entry, &holders->latest)
		free(entry->pointer);
	hashmap__free(&holders->latest);
	buf__free(&holders->pending);
}
