// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lock/waits.h"

#include "analysis/lock/types.h"
#include "io/log.h"

/* Waits nest: a mutex has a spinlock inside, and an interrupt may come. Lockdep allows 48. */
#define NESTING_MAX 48
#define LONG_WAIT_NS 100000000

/* In the flags of lock:lock_acquire. */
#define LOCKDEP_TRYLOCK 1
#define LOCKDEP_READ 2

/* Indexes into the handlers' fields. */
enum {
	ADDRESS,
	COMMON_PID,
	FLAGS,
	RESULT = FLAGS,
	CLASS = FLAGS,
	ACQUIRE_FLAGS
};

struct open_wait {
	struct lock_use use;
	u64 start;
	s32 cpu;
	bool is_read;
	bool stays; /* it has only spun, and so on one CPU */
};

struct thread_waits {
	VEC(struct open_wait) open;
};

struct holding {
	struct lock_task task;
	u64 since;
};

/* common_pid names an exiting task too. The idle tasks differ only in their CPU. */
static struct thread_waits *waits_of(struct lock_waits *waits, const struct hit *hit)
{
	u64 key = (u32)hit__number(hit, COMMON_PID) ?: 1ULL << 32 | (u32)hit->sample.cpu;
	struct thread_waits *thread = hashmap__get_pointer(&waits->by_thread, key);

	waits->last_time = hit->sample.time;
	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		hashmap__set_pointer(&waits->by_thread, key, thread);
	}
	return thread;
}

static struct open_wait *find_wait(const struct thread_waits *thread, const struct hit *hit)
{
	u64 address = hit__number(hit, ADDRESS);

	for (size_t i = thread->open.len; i--;)
		if (thread->open.items[i].use.address == address)
			return &thread->open.items[i];
	return NULL;
}

static void close_wait(struct thread_waits *thread, struct open_wait *wait)
{
	memmove(wait, wait + 1, (vec__last(&thread->open) - wait) * sizeof(*wait));
	thread->open.len--;
}

static struct open_wait *open_wait(struct lock_waits *waits, struct thread_waits *thread,
				   const struct hit *hit, u32 type, const char *class)
{
	s32 tid = hit->sample.tid >= 0 ? hit->sample.tid : (s32)hit__number(hit, COMMON_PID);
	struct thread *waiter = threads__get(hit->threads, hit->sample.pid, tid);

	if (thread->open.len == NESTING_MAX) {
		waits->analysis->broken_pairs += thread->open.items[0].use.is_contended;
		close_wait(thread, thread->open.items);
	}

	struct open_wait *wait =
		vec__push(&thread->open,
			  { .use = { .address = hit__number(hit, ADDRESS),
				     .class = class,
				     .type = type,
				     .task = threads__task(hit->threads, waiter),
				     .waiter = { threads__comm(hit->threads, waiter->comm), tid } },
			    .start = hit->sample.time,
			    .cpu = hit->sample.cpu });

	lock_stats__locate(waits->stats, hit, &wait->use);
	wait->use.is_hidden |= !filter__has_cpu(&waits->stats->session->filter, wait->cpu);
	return wait;
}

/* A task that spins stays on its CPU, so the losses of others cannot be its events. */
static bool is_whole(const struct lock_waits *waits, const struct open_wait *wait,
		     const struct hit *hit)
{
	bool stays = wait->stays && hit->sample.cpu == wait->cpu;

	return hit->sample.time >= wait->start &&
	       (stays || !(wait->use.type & LOCK_SPIN || waits->lacks_cpus)) &&
	       !gaps__overlap(&waits->stats->session->gaps, stays ? wait->cpu : ANY_CPU,
			      wait->start, hit->sample.time);
}

static void end_wait(struct lock_waits *waits, struct thread_waits *thread, struct open_wait *wait,
		     const struct hit *hit)
{
	if (wait->use.is_contended && !is_whole(waits, wait, hit)) {
		waits->analysis->broken_pairs += !wait->use.is_hidden;
	} else {
		wait->use.wait = hit->sample.time - wait->start;
		lock_stats__add(waits->stats, &wait->use);
	}
	close_wait(thread, wait);
}

static struct lock_task holder_of(struct lock_waits *waits, const struct holder_record *record)
{
	if (!record->holder)
		return (struct lock_task){};
	waits->text.len = 0;
	buf__escape(&waits->text, record->comm, strnlen(record->comm, sizeof(record->comm)));
	return (struct lock_task){ lock_stats__intern(waits->stats, buf__string(&waits->text)),
				   record->holder };
}

/* A mutex begins again each time that its waiter changes between spinning and sleeping. */
static struct error *on_begin(void *state, const struct hit *hit)
{
	struct lock_waits *waits = state;
	struct thread_waits *thread = waits_of(waits, hit);
	struct open_wait *wait = find_wait(thread, hit);
	u32 flags = hit__number(hit, FLAGS), type = lock_type__of_flags(flags);
	const struct holder_record *record =
		waits->holders ? lock_holders__find(waits->holders, hit__number(hit, COMMON_PID),
						    hit__number(hit, ADDRESS), hit->sample.time) :
				 NULL;

	if (wait && type != LOCK_MUTEX) {
		waits->analysis->broken_pairs += !wait->use.is_hidden;
		close_wait(thread, take(wait));
	}
	if (!wait) {
		wait = open_wait(waits, thread, hit, type,
				 record && record->is_mmap_lock ?
					 lock_stats__intern(waits->stats, "mmap_lock") :
					 NULL);
		wait->use.is_contended = wait->stays = true;
	}
	wait->stays &= !!(flags & LOCK_SPIN);
	if (record && !wait->use.holder.comm)
		wait->use.holder = holder_of(waits, record);
	return NULL;
}

static struct error *on_end(void *state, const struct hit *hit)
{
	struct lock_waits *waits = state;
	struct thread_waits *thread = waits_of(waits, hit);
	struct open_wait *wait = find_wait(thread, hit);

	if (wait) {
		wait->use.is_acquired = !hit__number(hit, RESULT);
		end_wait(waits, thread, wait, hit);
	}
	return NULL;
}

static struct open_wait *open_lockdep_wait(struct lock_waits *waits, struct thread_waits *thread,
					   const struct hit *hit)
{
	waits->text.len = 0;
	hit__text(hit, CLASS, &waits->text);
	return open_wait(waits, thread, hit, LOCK_OF_LOCKDEP,
			 lock_stats__intern(waits->stats, buf__string(&waits->text)));
}

static void acquire(struct lock_waits *waits, struct thread_waits *thread, struct open_wait *wait,
		    const struct hit *hit)
{
	struct holding *holding = hashmap__get_pointer(&waits->held, wait->use.address);

	if (!wait->is_read) {
		holding = holding ?: xmalloc(sizeof(*holding));
		*holding = (struct holding){ wait->use.waiter, hit->sample.time };
		hashmap__set_pointer(&waits->held, wait->use.address, holding);
	}
	wait->use.is_acquired = true;
	end_wait(waits, thread, wait, hit);
}

/* It comes before the attempt, except that of a trylock, which comes only after a success. */
static struct error *on_lock_acquire(void *state, const struct hit *hit)
{
	struct lock_waits *waits = state;
	struct thread_waits *thread = waits_of(waits, hit);
	struct open_wait *wait = open_lockdep_wait(waits, thread, hit);

	wait->is_read = hit__number(hit, ACQUIRE_FLAGS) & LOCKDEP_READ;
	if (hit__number(hit, ACQUIRE_FLAGS) & LOCKDEP_TRYLOCK)
		acquire(waits, thread, wait, hit);
	return NULL;
}

static struct error *on_lock_contended(void *state, const struct hit *hit)
{
	struct lock_waits *waits = state;
	struct thread_waits *thread = waits_of(waits, hit);
	struct open_wait *wait = find_wait(thread, hit) ?: open_lockdep_wait(waits, thread, hit);
	const struct holding *holding = hashmap__get_pointer(&waits->held, wait->use.address);

	if (wait->use.is_contended)
		return NULL;
	wait->use.is_contended = true;
	wait->start = hit->sample.time;
	lock_stats__locate(waits->stats, hit, &wait->use);
	if (holding &&
	    !gaps__overlap(&waits->stats->session->gaps, ANY_CPU, holding->since, wait->start))
		wait->use.holder = holding->task;
	return NULL;
}

static struct error *on_lock_acquired(void *state, const struct hit *hit)
{
	struct thread_waits *thread = waits_of(state, hit);
	struct open_wait *wait = find_wait(thread, hit);

	if (wait)
		acquire(state, thread, wait, hit);
	return NULL;
}

/* If the attempt is still open, it failed, or is of a reader such as RCU's that never waits. */
static struct error *on_lock_release(void *state, const struct hit *hit)
{
	struct lock_waits *waits = state;
	struct thread_waits *thread = waits_of(waits, hit);
	struct open_wait *wait = find_wait(thread, hit);

	free(hashmap__get_pointer(&waits->held, hit__number(hit, ADDRESS)));
	hashmap__remove(&waits->held, hit__number(hit, ADDRESS));
	if (!wait)
		return NULL;
	wait->use.is_acquired = wait->is_read && !wait->use.is_contended;
	wait->use.is_hidden |= !wait->use.is_acquired && !wait->use.is_contended;
	end_wait(waits, thread, wait, hit);
	return NULL;
}

/* clang-format off */
#define LOCK_FIELDS(address) { .name = (address) }, { .name = "common_pid" }
#define LOCKDEP_FIELDS LOCK_FIELDS("lockdep_addr"), { "name", .type = TEXT_FIELD }
/* clang-format on */

static const struct handler contention_handlers[] = {
	{ "lock:contention_begin", on_begin,
	  .fields = { LOCK_FIELDS("lock_addr"), { .name = "flags" } } },
	{ "lock:contention_end", on_end,
	  .fields = { LOCK_FIELDS("lock_addr"), { .name = "ret" } } },
	{},
};

static const struct handler lockdep_handlers[] = {
	{ "lock:lock_acquire", on_lock_acquire, .fields = { LOCKDEP_FIELDS, { .name = "flags" } } },
	{ "lock:lock_contended", on_lock_contended, .fields = { LOCKDEP_FIELDS } },
	{ "lock:lock_acquired", on_lock_acquired, .fields = { LOCKDEP_FIELDS } },
	{ "lock:lock_release", on_lock_release, .fields = { LOCKDEP_FIELDS } },
	{},
};

struct consumer lock_waits__consumer(struct lock_waits *waits, bool of_lockdep)
{
	return (struct consumer){ waits, of_lockdep ? lockdep_handlers : contention_handlers,
				  .needs = NEEDS_TIME | NEEDS_CPU | NEEDS_GAPS | NEEDS_HIDDEN,
				  .locates_lazily = true };
}

void lock_waits__warn_unfinished(const struct lock_waits *waits)
{
	const struct open_wait *longest = NULL;

	hashmap__for_each(entry, &waits->by_thread) {
		const struct thread_waits *thread = entry->pointer;

		vec__for_each(wait, &thread->open)
			if (wait->use.is_contended && !wait->use.is_hidden &&
			    (!longest || wait->start < longest->start))
				longest = wait;
	}

	const struct session *session = waits->stats->session;
	u64 end = max(max(waits->last_time, session->machine.now), session->recording.last_time);

	if (longest && !waits->lacks_cpus && longest->start + LONG_WAIT_NS < end &&
	    !gaps__overlap(&session->gaps, ANY_CPU, longest->start, UINT64_MAX))
		log__warn("%s (%d) still waited for the lock at %#" PRIx64
			  " at the end, after %.3f s. No table has a wait that did not end.",
			  longest->use.waiter.comm, longest->use.waiter.tid, longest->use.address,
			  (double)(end - longest->start) / 1e9);
}

void lock_waits__free(struct lock_waits *waits)
{
	hashmap__for_each(entry, &waits->by_thread) {
		vec__free(&((struct thread_waits *)entry->pointer)->open);
		free(entry->pointer);
	}
	hashmap__for_each(entry, &waits->held)
		free(entry->pointer);
	hashmap__free(&waits->by_thread);
	hashmap__free(&waits->held);
	buf__free(&waits->text);
}
