// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/session.h"

#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "binary/jit.h"
#include "cache/open.h"
#include "cache/prune.h"
#include "cache/tarball.h"
#include "io/changed-files.h"
#include "io/log.h"
#include "resolve/kernel-symbol.h"

#define LOOK_AHEAD 6 /* samples, which take about as long as a fetch from busy memory */

static bool has_monotonic_times(const struct event_list *events)
{
	const struct perf_event_attr *attr = events->all.len ? &events->all.items[0]->attr : NULL;

	return attr && attr->use_clockid && attr->clockid == CLOCK_MONOTONIC;
}

/* A file that the user names is not passed over in silence. */
static struct error *check_places(const struct places *places)
{
	AUTO_KALLSYMS struct kallsyms kallsyms = {};
	AUTO_ELF struct elf_file *vmlinux = NULL;
	struct stat st;

	if (places->root && (stat(places->root, &st) || !S_ISDIR(st.st_mode)))
		return error__new("--symfs: %s is not a folder", places->root);
	TRY(places->kallsyms ? kallsyms__read(&kallsyms, places->kallsyms) : NULL);
	if (kallsyms.hidden)
		return error__new("every address in %s is 0; copy " KALLSYMS_PATH " as root",
				  places->kallsyms);
	return places->vmlinux ? elf_file__open(places->vmlinux, &vmlinux) : NULL;
}

static void prepare_stacks(struct session *session, const struct session_options *options)
{
	const char *arch = recording__string(&session->recording, FEATURE_ARCH);

	session->unwinder.locations = &session->locations;
	session->unwinder.arch = arch ? arch__of_name(arch) : arch__native();
	session->unwinder.returns.recording = &session->recording;
	session->machine.is_64_bit =
		session->unwinder.arch && session->unwinder.arch->word_size == 8;
	session->inlines = (enum inlines)options->inlines;
	session->at_call_sites = session->inlines == INLINES_ALL;
	session->explains = options->explains;
}

static void start_pass(struct session *session)
{
	struct recording *recording = &session->recording;

	filter__start_pass(&session->filter, recording);
	merge__start(&session->merge, &recording->order, &recording->events);
}

static struct error *start(struct session *session, const struct session_options *options)
{
	struct recording *recording = &session->recording;
	TRY(cache__open(&session->cache, options->globals, options->debuginfod));
	session->bundle.cache.fetcher =
		session->bundle.recording ? take(session->cache.fetcher) : NULL;
	session->jit_folder = jit__folder(recording__string(recording, FEATURE_HOSTNAME) ?: "",
					  recording->first_time);
	session->machine.context = (struct dso_context){
		.places.cache =
			session->bundle.recording ? &session->bundle.cache : &session->cache,
		.places.root = options->places.root,
		.places.vmlinux = options->places.vmlinux,
		.places.kallsyms = options->places.kallsyms ?: recording->kallsyms,
		.release = recording__string(recording, FEATURE_OS_RELEASE),
		.modules_verifiable = starts_with(
			recording__string(recording, FEATURE_VERSION) ?: "", KPERF_SIGNATURE),
		.jit_folder = session->jit_folder,
		.recording_ended = recording__was_made_here(recording) ?
					   clock__from_timespec(recording->stat.st_mtim) :
					   0,
		.trusts_any_owner = options->force,
		.has_monotonic_times = has_monotonic_times(&recording->events),
	};
	vec__for_each(build, &recording->build_ids)
		machine__add_build_id(&session->machine, build);
	locations__init(&session->locations, &session->machine);
	session->locations.keep_mangled = options->keep_mangled;
	session->locations.full_paths = options->full_paths;
	prepare_stacks(session, options);
	TRY(filter__parse(&session->filter, &options->filter, recording));
	vec__resize(&session->hidden, recording->events.all.len);
	if (recording->tracing)
		tracing__set_resolver(recording->tracing, kernel_symbol__resolve,
				      &session->locations);
	session->machine.threads.sees_reuse = true;
	start_pass(session);
	recording__start_pass(recording, "Resolving");
	return NULL;
}

struct error *session__open(struct session *session, const struct session_options *options)
{
	TRY(check_places(&options->places));
	session->recording.shows_progress = options->shows_progress;
	if (options->input && tarball__recognises(options->input))
		TRY(bundle__open(&session->bundle, options->input, options->force));
	TRY(recording__open(&session->recording, session->bundle.recording ?: options->input,
			    options->force));
	return start(session, options);
}

struct error *session__open_live(struct session *session, const struct session_options *options,
				 const struct event_list *events, struct cursor tracing_data)
{
	struct recording *recording = &session->recording;

	TRY(check_places(&options->places));
	recording->path = xstrdup("the kernel's records");
	vec__for_each(event, &events->all) {
		struct event *copy = event_list__add(&recording->events, &(*event)->attr);

		event__set_name(copy, (*event)->name);
		copy->leader = (*event)->leader;
		copy->group_name = (*event)->group_name ? xstrdup((*event)->group_name) : NULL;
		vec__for_each(id, &(*event)->ids)
			event_list__add_id(&recording->events, copy, *id);
	}
	TRY(tracing_data.left ? tracing__parse(tracing_data, &recording->tracing) : NULL);
	return start(session, options);
}

void session__feed(struct session *session, struct cursor batch)
{
	struct recording *recording = &session->recording;

	merge__free(&session->merge);
	returns__clear(&session->unwinder.returns);
	recording->order.runs.len = 0;
	order__add_all(&recording->order, batch, &recording->events);
	start_pass(session);
}

static bool stop_at_damage(struct session *session, const struct record *record)
{
	preloader__stop(&session->locations.loader);
	if (session->machine.threads.is_full)
		session->error = error__new(
			"%s: its processes have more than the limit of %d mappings at one time",
			session->recording.path, MAPPINGS_MAX);
	else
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

/* For a record other than a sample, the hit has just the task, the time and the CPU. */
static bool wants_record(struct session *session, struct hit *hit)
{
	struct threads *threads = &session->machine.threads;
	struct cursor body = hit->record.body;
	u32 type = hit->record.type;

	if (!(session->wanted_records >> min(type, 63) & 1))
		return false;
	sample__decode_trailer(&hit->record, &hit->sample);
	/* A record that the recorder made up names its task only in its body. */
	if (!hit->record.time &&
	    (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM)) {
		hit->sample.pid = (s32)cursor__u32(&body);
		hit->sample.tid = (s32)cursor__u32(&body);
	}
	hit->thread = threads__get(threads, hit->sample.pid, hit->sample.tid);
	return true;
}

/* The records that follow are most likely samples of the same size, from the same thread. */
static inline void look_ahead(const struct session *session, const struct hit *hit)
{
	struct cursor ahead = session->merge.current.rest;

	size_t size = sizeof(struct perf_event_header) + hit->record.body.left;
	bool has_identifier = event__has(hit->sample.event, PERF_SAMPLE_IDENTIFIER);

	cursor__bytes(&ahead, LOOK_AHEAD * size + sizeof(struct perf_event_header) +
				      has_identifier * sizeof(u64));
	locations__expect(&session->locations, hit->thread, cursor__u64(&ahead));
}

static inline bool next_hit(struct session *session, struct hit *hit)
{
	struct sample *sample = &hit->sample;

	session->has_stack = false;
	if (unlikely(session->counts.left) && next_count(session, sample))
		return true;
	while (merge__next(&session->merge, &hit->record)) {
		recording__pass_over(&session->recording, &hit->record);
		if (unlikely(hit->record.type != PERF_RECORD_SAMPLE)) {
			if (!machine__apply(&session->machine, &hit->record))
				return stop_at_damage(session, &hit->record);
			names_ahead__pass(&session->filter.ahead, &hit->record);
			if (wants_record(session, hit))
				return true;
			continue;
		}
		if (unlikely(!hit->record.event))
			continue;
		if (unlikely(!sample__decode(&hit->record, sample)))
			return stop_at_damage(session, &hit->record);
		session->machine.now = sample->time;
		hit->thread = threads__get_sampled(
			&session->machine.threads, sample->pid, sample->tid, sample->time,
			sample__cpumode(sample) == PERF_RECORD_MISC_USER);
		if (!sample->callchain.left)
			look_ahead(session, hit);
		hit->location = locations__of(&session->locations, hit->thread,
					      sample__cpumode(sample), sample->ip);
		if (!sample->counts.left || !(sample->event->attr.read_format & PERF_FORMAT_ID))
			return true;
		session->counted = sample->event;
		sample__start_counts(sample, &session->counts);
		if (next_count(session, sample))
			return true;
	}
	preloader__stop(&session->locations.loader);
	progress__end(&session->recording.progress);
	return false;
}

static bool has_wanted_code(struct session *session, const struct hit *hit)
{
	struct filter *filter = &session->filter;

	if (filter__judge_location(filter, &session->locations, hit->location) == VERDICT_SHOWN)
		return true;
	if (!filter->depth)
		return false;

	const u32_vec *stack = session__shown_stack(session, hit);

	for (size_t i = 0; i < min(stack->len, filter->depth); i++)
		if (filter__judge_location(filter, &session->locations, stack->items[i]) ==
		    VERDICT_SHOWN)
			return true;
	return false;
}

static bool passes_filter(struct session *session, const struct hit *hit)
{
	enum verdict verdict = filter__judge_task(&session->filter, &session->machine.threads,
						  hit->thread, &hit->sample);

	if (hit->record.type != PERF_RECORD_SAMPLE)
		return verdict == VERDICT_SHOWN;
	if (verdict == VERDICT_SHOWN && session->filter.picks_code &&
	    !has_wanted_code(session, hit))
		verdict = VERDICT_HIDDEN;
	if (verdict == VERDICT_HIDDEN)
		weight__add(&session->hidden.items[hit->sample.event->index],
			    (struct weight){ hit->sample.period, 1 });
	return verdict == VERDICT_SHOWN;
}

bool session__next(struct session *session, struct hit *hit)
{
	if (session->has_stack && session->explains)
		quality__note_stack(session, hit->thread);
	while (next_hit(session, hit)) {
		if (unlikely(session->filter.is_active) && !passes_filter(session, hit))
			continue;
		if (hit->record.type == PERF_RECORD_SAMPLE)
			quality__note(&session->quality, hit->location);
		return true;
	}
	return false;
}

struct error *session__finish(struct session *session)
{
	TRY(changed_files__check());
	if (session->explains && !session->error)
		quality__explain(session);
	if (session->recording.counts[RECORD_AUXTRACE] ||
	    session->recording.counts[RECORD_AUXTRACE_INFO])
		log__warn("%s has a hardware trace, which kperf does not decode; it was skipped",
			  session->recording.path);
	if (session->recording.counts[RECORD_CALLCHAIN_DEFERRED])
		log__warn(
			"%s has deferred user stacks, which kperf does not read; they were left out",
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
	vec__free(&session->inlined_frames);
	vec__free(&session->roles);
	vec__free(&session->fibers.roles);
	quality__free(&session->quality);
	vec__free(&session->hidden);
	filter__free(&session->filter);
	unwinder__free(&session->unwinder);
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
