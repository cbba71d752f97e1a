// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/session.h"

#include "base/log.h"
#include "cache/inventory.h"
#include "cache/tarball.h"
#include "symbol/jit.h"

static const char *resolve_kernel_address(void *context, u64 *address)
{
	struct session *session = context;
	u32 id = locations__of(&session->locations, NULL, PERF_RECORD_MISC_KERNEL, *address);
	const struct location *location = locations__resolve(&session->locations, id);

	*address -= location->offset;
	return location->name;
}

static struct error *start(struct session *session, const struct session_options *options)
{
	struct recording *recording = &session->recording;
	TRY(cache__open(&session->cache, options->debuginfod));
	session->bundle.cache.fetcher =
		session->bundle.recording ? take(session->cache.fetcher) : NULL;
	session->jit_folder = jit__folder(recording__string(recording, FEATURE_HOSTNAME) ?: "",
					  recording->first_time);
	session->machine.context = (struct dso_context){
		.places.cache =
			session->bundle.recording ? &session->bundle.cache : &session->cache,
		.places.kallsyms = recording->kallsyms,
		.release = recording__string(recording, FEATURE_OS_RELEASE),
		.modules_verifiable = starts_with(
			recording__string(recording, FEATURE_VERSION) ?: "", KPERF_SIGNATURE),
		.jit_folder = session->jit_folder,
		.trusts_any_owner = options->force,
	};
	vec__for_each(build, &recording->build_ids)
		machine__add_build_id(&session->machine, build);
	locations__init(&session->locations, &session->machine);
	if (recording->tracing)
		tracing__set_resolver(recording->tracing, resolve_kernel_address, session);
	merge__start(&session->merge, &recording->order, &recording->events);
	return NULL;
}

struct error *session__open(struct session *session, const struct session_options *options)
{
	if (options->input && tarball__recognises(options->input))
		TRY(bundle__open(&session->bundle, options->input));
	TRY(recording__open(&session->recording, session->bundle.recording ?: options->input,
			    options->force));
	return start(session, options);
}

struct error *session__open_live(struct session *session, const struct event_list *events,
				 struct cursor tracing_data)
{
	struct recording *recording = &session->recording;

	recording->path = xstrdup("the kernel's records");
	vec__for_each(event, &events->all) {
		struct event *copy = event_list__add(&recording->events, &(*event)->attr);

		event__set_name(copy, (*event)->name);
		vec__for_each(id, &(*event)->ids)
			event_list__add_id(&recording->events, copy, *id);
	}
	TRY(tracing_data.left ? tracing__parse(tracing_data, &recording->tracing) : NULL);
	return start(session, &(struct session_options){});
}

void session__feed(struct session *session, struct cursor batch)
{
	struct recording *recording = &session->recording;

	merge__free(&session->merge);
	recording->order.runs.len = 0;
	order__add_all(&recording->order, batch, &recording->events);
	merge__start(&session->merge, &recording->order, &recording->events);
}

static bool stop_at_damage(struct session *session, const struct record *record)
{
	session->error = recording__damage(&session->recording, record);
	return false;
}

/* A sample that carries the counts of a group stands for as much as each has grown by. */
static bool next_count(struct session *session, struct sample *sample)
{
	u64 id, value;

	sample->event = session->counted;
	while (sample__next_count(sample, &session->counts, &id, &value)) {
		const struct event *event =
			hashmap__get_pointer(&session->recording.events.by_id, id);
		u64 before = (hashmap__get(&session->last_counts, id) ?: 1) - 1;

		if (!event || value == before || value == UINT64_MAX)
			continue;
		hashmap__set(&session->last_counts, id, value + 1);
		sample->event = event;
		sample->period = value - before;
		return true;
	}
	return false;
}

bool session__next(struct session *session, struct hit *hit)
{
	struct sample *sample = &hit->sample;

	if (unlikely(session->counts.left) && next_count(session, sample))
		return true;

	while (merge__next(&session->merge, &hit->record)) {
		if (unlikely(hit->record.type != PERF_RECORD_SAMPLE)) {
			if (!machine__apply(&session->machine, &hit->record))
				return stop_at_damage(session, &hit->record);
			continue;
		}
		if (unlikely(!hit->record.event))
			continue;
		if (unlikely(!sample__decode(&hit->record, sample)))
			return stop_at_damage(session, &hit->record);
		hit->thread = threads__get(&session->machine.threads, sample->pid, sample->tid);
		hit->location = locations__of(&session->locations, hit->thread,
					      sample__cpumode(sample), sample->ip);
		if (!sample->counts.left || !(sample->event->attr.read_format & PERF_FORMAT_ID))
			return true;
		session->counted = sample->event;
		sample__start_counts(sample, &session->counts);
		if (next_count(session, sample))
			return true;
	}
	return false;
}

const u32_vec *session__stack(struct session *session, const struct hit *hit)
{
	struct cursor chain = hit->sample.callchain;
	unsigned int cpumode = PERF_RECORD_MISC_USER;
	u32_vec *frames = &session->frames;
	size_t depth = 0;

	vec__reserve(frames, chain.left / sizeof(u64));
	while (chain.left) {
		u64 entry = cursor__u64(&chain);

		if (!callchain__switch_context(entry, &cpumode))
			frames->items[depth++] =
				locations__of(&session->locations, hit->thread, cpumode, entry);
	}
	frames->len = depth;
	return frames;
}

struct error *session__finish(struct session *session)
{
	if (session->recording.counts[RECORD_AUXTRACE] ||
	    session->recording.counts[RECORD_AUXTRACE_INFO])
		log__warn("%s has a hardware trace, which kperf does not decode; it was skipped",
			  session->recording.path);
	if (session->recording.orphan_samples)
		log__warn("%" PRIu64
			  " samples belong to no event of the recording, and were skipped",
			  session->recording.orphan_samples);
	return take(session->error);
}

void session__close(struct session *session)
{
	error__free(session->error);
	vec__free(&session->frames);
	hashmap__free(&session->last_counts);
	merge__free(&session->merge);
	locations__free(&session->locations);
	machine__free(&session->machine);
	if (session->cache.fetcher)
		cache__keep_limit(&session->cache);
	cache__close(&session->cache);
	bundle__close(&session->bundle);
	free(session->jit_folder);
	recording__close(&session->recording);
}
