// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/deferred-chains.h"

#include "base/text.h"
#include "io/log.h"

/* This many chains are known ahead of the reader. As many are kept behind it, for file order. */
#define REACH 16384ULL

bool recording__has_deferred_chains(const struct recording *recording)
{
	vec__for_each(event, &recording->events.all)
		if ((*event)->attr.defer_callchain)
			return true;
	return recording->counts[RECORD_CALLCHAIN_DEFERRED];
}

/* Splits a call chain at its cookie. Returns false if it has none. */
static bool find_cookie(struct cursor chain, struct cursor *before, u64 *cookie)
{
	for (struct cursor rest = chain; rest.left;) {
		size_t size = chain.left - rest.left;

		if (cursor__u64(&rest) != CONTEXT_USER_DEFERRED)
			continue;
		*before = cursor__take(&chain, size);
		*cookie = cursor__u64(&rest);
		return true;
	}
	return false;
}

static void chain_reader__free(struct chain_reader *reader)
{
	merge__free(&reader->merge);
	hashmap__free(&reader->exec_times);
}

/* Returns true if the record is a whole chain. */
static bool chain_reader__take(struct chain_reader *reader, const struct record *record,
			       struct deferred_chain *chain)
{
	bool is_exec =
		record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
	struct cursor body = record->body;
	struct sample trailer;

	if (!is_exec && record->type != RECORD_CALLCHAIN_DEFERRED &&
	    record->type != PERF_RECORD_EXIT)
		return false;
	sample__decode_trailer(record, &trailer);

	u64 exec_time = hashmap__get(&reader->exec_times, trailer.tid);

	if (is_exec && record->time)
		hashmap__set(&reader->exec_times, trailer.tid, record->time);
	else if (exec_time)
		hashmap__remove(&reader->exec_times, trailer.tid);
	if (record->type != RECORD_CALLCHAIN_DEFERRED)
		return false;
	*chain = (struct deferred_chain){ cursor__u64(&body), .tid = trailer.tid,
					  .exec_time = exec_time };
	chain->frames = cursor__take_array(&body, cursor__u64(&body), sizeof(u64));
	return true;
}

/* @waiting has, by cookie, how many chains came before its first sample, plus one. */
static void note_sample(struct hashmap *waiting, const struct record *record, u64 count)
{
	struct sample sample;
	struct cursor before;
	u64 cookie;

	if (record->event && sample__decode(record, &sample) &&
	    find_cookie(sample.callchain, &before, &cookie) && !hashmap__get(waiting, cookie))
		hashmap__set(waiting, cookie, count + 1);
}

static void find_far_chains(struct deferred_chains *chains, struct recording *recording)
{
	GUARD(chain_reader__free) struct chain_reader reader = {};
	AUTO_HASHMAP struct hashmap waiting = {};
	struct deferred_chain chain;
	struct record record;
	u64 since;

	recording__start_pass(recording, "Joining stacks");
	merge__start(&reader.merge, &recording->order, &recording->events);
	while (merge__next(&reader.merge, &record)) {
		recording__advance(recording, &record);
		if (record.type == PERF_RECORD_SAMPLE)
			note_sample(&waiting, &record, reader.count);
		if (!chain_reader__take(&reader, &record, &chain))
			continue;
		reader.count++;
		if (!(since = hashmap__get(&waiting, chain.cookie)))
			continue;
		hashmap__remove(&waiting, chain.cookie);
		if (reader.count - since >= REACH) {
			vec__push(&chains->far, chain);
			hashmap__set(&chains->far_index, chain.cookie, chains->far.len);
		}
	}
}

static void add_near_chain(struct deferred_chains *chains, const struct deferred_chain *chain)
{
	size_t at = chains->ahead.count++ % (2 * REACH);

	if (at == chains->near.len)
		vec__push(&chains->near, *chain);
	else if (hashmap__get(&chains->near_index, chains->near.items[at].cookie) == at + 1)
		hashmap__remove(&chains->near_index, chains->near.items[at].cookie);
	chains->near.items[at] = *chain;
	hashmap__set(&chains->near_index, chain->cookie, at + 1);
}

void deferred_chains__advance(struct deferred_chains *chains)
{
	struct deferred_chain chain;
	struct record record;

	while (chains->is_active && merge__next(&chains->ahead.merge, &record))
		if (chain_reader__take(&chains->ahead, &record, &chain)) {
			add_near_chain(chains, &chain);
			return;
		}
}

void deferred_chains__start(struct deferred_chains *chains, struct recording *recording)
{
	u64 count = recording->counts[RECORD_CALLCHAIN_DEFERRED];

	deferred_chains__free(chains);
	*chains = (struct deferred_chains){ recording__has_deferred_chains(recording),
					    .has_warned = chains->has_warned };
	if (!chains->is_active)
		return;
	if (count > REACH)
		find_far_chains(chains, recording);
	merge__start(&chains->ahead.merge, &recording->order, &recording->events);
	for (u64 i = 0; i < min(count, REACH); i++)
		deferred_chains__advance(chains);
}

/* The user frames of a sample, or none. After an exec they would be those of another program. */
static struct cursor find_frames(const struct deferred_chains *chains, const struct sample *sample,
				 u64 cookie)
{
	u64 far = hashmap__get(&chains->far_index, cookie);
	u64 near = hashmap__get(&chains->near_index, cookie);
	const struct deferred_chain *chain = near ? &chains->near.items[near - 1] :
					     far  ? &chains->far.items[far - 1] :
						    NULL;

	if (!chain || (chain->tid != sample->tid && chain->tid != -1) ||
	    sample->time < chain->exec_time)
		return (struct cursor){};
	return chain->frames;
}

static void add_entry(struct buf *chain, u64 entry, bool swap)
{
	buf__u64(chain, swap ? __builtin_bswap64(entry) : entry);
}

bool deferred_chains__join(struct deferred_chains *chains, struct sample *sample)
{
	struct buf *joined = &chains->joined;
	bool swap = sample->callchain.swap;
	struct cursor before;
	u64 cookie;

	if (!find_cookie(sample->callchain, &before, &cookie))
		return false;

	struct cursor frames = find_frames(chains, sample, cookie);
	bool lacks_own_frame =
		sample__cpumode(sample) == PERF_RECORD_MISC_USER && before.left <= sizeof(u64);

	chains->samples++;
	chains->incomplete += !frames.left;
	joined->len = 0;
	buf__add(joined, before.next, before.left);
	if (frames.left || lacks_own_frame)
		add_entry(joined, PERF_CONTEXT_USER, swap);
	if (frames.left)
		buf__add(joined, frames.next, frames.left);
	else if (lacks_own_frame)
		add_entry(joined, sample->ip, swap);
	sample->callchain = cursor__of(joined->data, joined->len);
	sample->callchain.swap = swap;
	return true;
}

void deferred_chains__warn(struct deferred_chains *chains, const struct recording *recording)
{
	if (!chains->incomplete || chains->has_warned)
		return;
	chains->has_warned = true;
	log__warn("%s: the user stack never came for %" PRIu64 " of %" PRIu64
		  " sample%s that deferred it: %s",
		  recording->path, chains->incomplete, chains->samples, plural(chains->samples),
		  recording__lost(recording) ?
			  "records were lost" :
			  "the program or the recording ended before the thread left the kernel");
}

void deferred_chains__free(struct deferred_chains *chains)
{
	chain_reader__free(&chains->ahead);
	vec__free(&chains->near);
	vec__free(&chains->far);
	hashmap__free(&chains->near_index);
	hashmap__free(&chains->far_index);
	buf__free(&chains->joined);
}
