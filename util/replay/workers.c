// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/workers.h"

/* Beyond this, the caller's share of the work is what takes the time. */
#define MAX_WORKERS 32
/* As far into a sample as the registers and the innermost frames of a stack dump reach. */
#define PREFETCH_SIZE 1024

struct replay_worker {
	struct replay_workers *workers;
	struct delivery delivery;
	struct resolver resolver;
	struct stack_walker stacks;
	struct filter filter;
	struct quality quality;
	weight_vec hidden;
	struct error *error;
	size_t last_chunk;
} __attribute__((aligned(2 * CACHE_LINE)));

bool replay_workers__can_replay(const struct session *session, const struct consumer *consumer)
{
	const struct recording *recording = &session->recording;

	vec__for_each(event, &recording->events.all)
		if (event__has(*event, PERF_SAMPLE_READ) || event__has_raw_waits(*event) ||
		    event__has_lbr_stack(*event))
			return false;
	return consumer->forks && !session->deferred.is_active && !session->filter.switches.on &&
	       !session->filter.switches.off && !uretprobe_returns__are_recorded(recording);
}

static void add_worker(struct replay_workers *workers)
{
	struct session *session = workers->session;
	const struct consumer *consumer = workers->model->consumer;
	struct replay_worker *worker =
		xaligned_alloc(_Alignof(struct replay_worker), sizeof(*worker));

	*worker = (struct replay_worker){ .workers = workers };
	resolver__init(&worker->resolver, &session->locations);
	worker->resolver.is_64_bit = session->resolver.is_64_bit;
	stack_walker__fork(&worker->stacks, &session->stacks, &worker->resolver);
	filter__fork(&worker->filter, &session->filter);
	worker->quality.parent = &session->quality;
	vec__reserve(&worker->hidden, session->hidden.len + CACHE_LINE);
	vec__resize(&worker->hidden, session->hidden.len);
	worker->delivery = *workers->model;
	worker->delivery.state = consumer->forks->fork(consumer->state, &worker->stacks);
	worker->delivery.filter = &worker->filter;
	worker->delivery.hidden = &worker->hidden;
	worker->delivery.quality = workers->model->quality ? &worker->quality : NULL;
	vec__push(&workers->all, worker);
}

static inline void locate(struct replay_worker *worker, struct hit *hit, enum hit_location wanted)
{
	struct resolver *resolver = &worker->resolver;
	struct sample *sample = &hit->sample;

	sample__correct_guest_mode(sample);
	resolver->maps.time = sample->time;
	hit->address.dso = NULL;
	if (wanted == OWN_LOCATION || event__has_states(sample->event) ||
	    !resolver__find_in_file(resolver, sample__cpumode(sample), sample->ip, &hit->address))
		hit->location = resolver__locate(resolver, sample__cpumode(sample), sample->ip);
	else
		hit->location = wanted == FUNCTION_LOCATION ?
					resolver__locate_function(resolver, hit->address) :
					NO_LOCATION;
}

/* The CPU's own prefetching does not carry over the unread part of a stack dump. */
static inline void prefetch_stack_dump(struct cursor next, size_t size)
{
	/* The size of what was filled comes last. */
	if (size <= next.left)
		prefetch(next.next + size - 1);
	for (size_t at = 0; at < min(next.left, PREFETCH_SIZE); at += CACHE_LINE)
		prefetch(next.next + at);
}

static struct error *replay_span(struct replay_worker *worker, const struct sample_span *span,
				 struct hit *hit)
{
	const struct recording *recording = worker->delivery.recording;
	struct task_view *view = &worker->workers->running.views.items[span->view];
	struct cursor rest = { span->start, span->size, .swap = recording->is_foreign };
	enum hit_location wanted =
		filter__reads_code(&worker->filter) || worker->stacks.hidden.is_active ?
			OWN_LOCATION :
			worker->delivery.consumer->forks->location;

	resolver__use(&worker->resolver, view->maps);
	hit->thread = &view->thread;
	hit->comm = view->comm;
	worker->delivery.hides_comm = view->hides_comm;
	for (; record__read(&rest, &recording->events, &hit->record); hit->number++) {
		if (unlikely(!hit->record.event ||
			     !sample__decode_next(&hit->record, &hit->sample)))
			return recording__short_record_error(recording, &hit->record);
		if (hit->sample.user_stack.left)
			prefetch_stack_dump(rest, hit->record.body.left);
		locate(worker, hit, wanted);
		TRY(delivery__sample(&worker->delivery, hit));
	}
	return NULL;
}

static struct error *replay_chunk(struct replay_worker *worker, size_t index)
{
	struct replay_workers *workers = worker->workers;
	const struct sample_window *window = &workers->running;
	const struct sample_chunk *chunk = &window->chunks.items[index];
	const struct consumer_forks *forks = worker->delivery.consumer->forks;
	size_t end = index + 1 < window->chunks.len ? chunk[1].first_span : window->spans.len;
	struct hit hit = { .number = chunk->first_sample,
			   .chunk = workers->chunks_before + index,
			   .threads = &workers->session->machine.threads,
			   .stacks = &worker->stacks };
	struct error *err = NULL;

	quality__start_chunk(&worker->quality);
	for (size_t span = chunk->first_span; span < end && !err; span++) {
		prefetch(window->spans.items[min(span + 4, end - 1)].start);
		err = replay_span(worker, &window->spans.items[span], &hit);
	}
	if (!forks->end_chunk)
		return err;

	AUTO_ERROR struct error *unfinished =
		forks->end_chunk(worker->delivery.state, hit.chunk, err);

	return err ?: take(unfinished);
}

static void work(void *context)
{
	struct replay_worker *worker = context;
	struct replay_workers *workers = worker->workers;
	size_t count = workers->running.chunks.len;

	for (size_t index;
	     (index = __atomic_fetch_add(&workers->next_chunk, 1, __ATOMIC_RELAXED)) < count;) {
		worker->last_chunk = index;
		if ((worker->error = replay_chunk(worker, index)))
			__atomic_store_n(&workers->next_chunk, count, __ATOMIC_RELAXED);
	}
}

static struct error *take_first_error(struct replay_workers *workers)
{
	struct replay_worker *first = NULL;

	vec__for_each(worker, &workers->all)
		if ((*worker)->error && (!first || (*worker)->last_chunk < first->last_chunk))
			first = *worker;

	struct error *err = first ? take(first->error) : NULL;

	vec__for_each(worker, &workers->all)
		error__free(take((*worker)->error));
	return err;
}

/* No worker may add a dso, since the order of their indexes would then vary. */
static void add_unknown_dsos(struct dsos *dsos)
{
	for (unsigned int cpumode = 0; cpumode <= PERF_RECORD_MISC_CPUMODE_MASK; cpumode++)
		dsos__unknown(dsos, cpumode);
}

static void end_window(struct replay_workers *workers, struct sample_window *window)
{
	vec__for_each(span, &window->spans)
		recording__advance_over(&workers->session->recording, span->start, span->size);
	sample_window__clear(window);
}

static void start(struct replay_workers *workers)
{
	struct session *session = workers->session;
	struct sample_window full = workers->window;
	size_t cpus = pool__cpu_count();
	size_t count = dso_context__limit_threads(&session->machine.dsos.context,
						  min(min(cpus, MAX_WORKERS), full.chunks.len));

	workers->window = workers->running;
	workers->running = full;
	workers->is_running = true;
	add_unknown_dsos(&session->machine.dsos);
	while (workers->all.len < count)
		add_worker(workers);
	vec__for_each(worker, &workers->all)
		(*worker)->last_chunk = SIZE_MAX;
	workers->next_chunk = 0;
	workers->pool.max_threads = MAX_WORKERS - 1;
	workers->pool.avoids_caller = true;
	session->locations.is_shared = count > 1;
	for (size_t i = 1; i < count; i++)
		pool__add(&workers->pool, work, workers->all.items[i]);
	/* Only now, since it takes a while to unmap its pages. */
	end_window(workers, &workers->window);
}

struct error *replay_workers__wait(struct replay_workers *workers)
{
	size_t chunks = workers->running.chunks.len;

	if (!workers->is_running)
		return NULL;
	work(workers->all.items[0]);
	pool__wait(&workers->pool);
	workers->is_running = workers->session->locations.is_shared = false;
	vec__for_each(worker, &workers->all)
		quality__end_window(&(*worker)->quality, (*worker)->last_chunk == chunks - 1);
	workers->chunks_before += chunks;
	return take_first_error(workers);
}

struct error *replay_workers__add(struct replay_workers *workers, struct merge *merge,
				  const struct record *record)
{
	if (workers->is_running &&
	    !sample_window__leaves_machine(&workers->window, workers->session, record))
		TRY(replay_workers__wait(workers));
	sample_window__add(&workers->window, workers->session, merge, record);
	if (!sample_window__is_full(&workers->window))
		return NULL;
	TRY(replay_workers__wait(workers));
	start(workers);
	return NULL;
}

struct error *replay_workers__flush(struct replay_workers *workers)
{
	TRY(replay_workers__wait(workers));
	if (workers->window.chunks.len)
		start(workers);
	TRY(replay_workers__wait(workers));
	end_window(workers, &workers->running);
	return NULL;
}

static void join_worker(struct session *session, struct replay_worker *worker)
{
	for (size_t event = 0; event < worker->hidden.len; event++)
		weight__add(&session->hidden.items[event], worker->hidden.items[event]);
	vec__free(&worker->hidden);
	quality__join(&worker->quality);
	filter__join(&session->filter, &worker->filter);
	stack_walker__join(&session->stacks, &worker->stacks);
	resolver__free(&worker->resolver);
	free(worker);
}

void replay_workers__join(struct replay_workers *workers)
{
	AUTO_VEC VEC(void *) forks = {};

	pool__close(&workers->pool);
	sample_window__free(&workers->window);
	sample_window__free(&workers->running);
	vec__for_each(worker, &workers->all) {
		vec__push(&forks, (*worker)->delivery.state);
		join_worker(workers->session, *worker);
	}
	vec__free(&workers->all);
	if (forks.len)
		workers->model->consumer->forks->join(workers->model->consumer->state, forks.items,
						      forks.len);
}
