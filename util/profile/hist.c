// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/hist.h"

#include "data/data-source.h"

static enum granularity choose_granularity(const struct hist *hist)
{
	bool needs_functions = hist->has_stacks;

	if (hist->use != HIST_PRINTED || hist->frame_key || hist->session->filter.addresses.len)
		return BY_ADDRESS;
	vec__for_each(column, &hist->columns->all) {
		const struct column_type *type = column->type;

		if (type->reads_lines || type->by_address)
			return BY_ADDRESS;
		needs_functions |= type->of_location && !type->is_of_dso;
	}
	return needs_functions ? BY_FUNCTION : BY_DSO;
}

void hist__init(struct hist *hist)
{
	const struct columns *columns = hist->columns;
	struct filter *filter = &hist->session->filter;

	vec__for_each(column, &columns->all)
		if (column->type->of_sample)
			vec__push(&hist->sample_keys, column);
	hist->values = (struct sample_values){ hist->session, columns,
					       .callee_first = hist->callee_first };
	hist->counts.key_length = 1 + hist->sample_keys.len;
	hist->counts.in_any_order = hist->use != HIST_IN_ORDER;
	hist->granularity = choose_granularity(hist);
	vec__resize(&hist->key, hist->counts.key_length);
	filter->by_last_name = !columns__find(columns, "comm") &&
			       (columns__find(columns, "tid") || columns__find(columns, "pid"));
	filter->depth = hist->children && filter->has_location_filter ? hist->max_stack : 0;
	filter->by_branch = hist->unit == UNIT_BRANCH;
	filter->parent_depth = hist->max_stack;
}

static ALWAYS_INLINE struct bucket make_bucket(struct hist *hist, const struct hit *hit,
					       const u32_vec *stack)
{
	u32 *key = hist->key.items;

	*key++ = hit->sample.event->merged_index;
	vec__for_each(column, &hist->sample_keys)
		*key++ = (*column)->type->of_sample(&hist->values, *column, hit);
	return (struct bucket){ hist->key.items,
				stack ? stack->items : NULL,
				hit->location,
				stack ? min(stack->len, hist->max_stack) : 0,
				{ hit->sample.period, 1 },
				hit->number };
}

/* An event without stacks takes the last one that its thread had. */
static const u32_vec *share_stack(struct hist *hist, const struct hit *hit)
{
	u32 tid = hit->sample.tid;
	u32_vec *last = hashmap__get_pointer(&hist->last_stacks, tid);

	if (!event__has_stack(hit->sample.event))
		return last;
	if (!last)
		hashmap__set_pointer(&hist->last_stacks, tid, last = xcalloc(1, sizeof(*last)));
	last->len = 0;
	vec__for_each(frame, hit__stack(hit))
		vec__push(last, *frame);
	return last;
}

static inline const u32_vec *stack_of(struct hist *hist, const struct hit *hit)
{
	if (!hist->has_stacks)
		return NULL;
	return unlikely(hist->shares_stacks) ? share_stack(hist, hit) : hit__stack(hit);
}

/* To wait for symbols would hold up the replay, and a bucket too many does no harm. */
static u32 look_up_function(struct hist *hist, u32 id)
{
	struct locations *locations = &hist->session->locations;

	if (!__atomic_load_n(&locations__dso(locations, id)->loaded, __ATOMIC_ACQUIRE))
		return id;
	if (id >= hist->function_of.len)
		vec__resize(&hist->function_of, id + 1ULL);
	hist->function_of.items[id] = locations__of_function(locations, id) + 1;
	return hist->function_of.items[id] - 1;
}

static inline u32 function_of(struct hist *hist, u32 id)
{
	u32 known = id < hist->function_of.len ? hist->function_of.items[id] : 0;

	return unlikely(!known) ? look_up_function(hist, id) : known - 1;
}

/* Stacks that differ only within their functions then share a bucket. */
static inline void round_to_functions(struct hist *hist, struct bucket *bucket)
{
	vec__reserve(&hist->functions, bucket->depth);

	u32 *functions = hist->functions.items;

	for (u32 i = 0; i < bucket->depth; i++)
		functions[i] = function_of(hist, bucket->frames[i]);
	bucket->frames = functions;
	bucket->location = function_of(hist, bucket->location);
}

static struct error *count_sample(void *state, const struct hit *hit)
{
	struct hist *hist = state;

	if (unlikely(event__has_states(hit->sample.event)))
		hist->time_in[sample__thread_state(&hit->sample)] += hit->sample.period;

	struct bucket bucket = make_bucket(hist, hit, stack_of(hist, hit));

	if (hit->location == NO_LOCATION) {
		address_counts__add(&hist->addresses, bucket.key, hit->address, hit->sample.period);
		return NULL;
	}
	if (hist->granularity == BY_FUNCTION && bucket.depth)
		round_to_functions(hist, &bucket);
	counts__add(&hist->counts, bucket);
	return NULL;
}

/* A store has no latency. */
static struct weight weigh_latency(void *state, const struct sample *sample)
{
	const struct hist *hist = state;

	if (!data_source__is_among(sample->data_source, hist->operations))
		return (struct weight){};
	return (struct weight){ sample->weight ?: 1, 1 };
}

static struct error *count_latency(void *state, const struct hit *hit)
{
	struct hist *hist = state;
	struct bucket bucket = make_bucket(hist, hit, stack_of(hist, hit));

	bucket.weight = weigh_latency(hist, &hit->sample);
	if (bucket.weight.samples)
		counts__add(&hist->counts, bucket);
	return NULL;
}

static struct error *count_history(void *state, const struct hit *hit)
{
	struct hist *hist = state;

	branch_history__read(&hist->history, hit, hist->max_stack);

	struct bucket bucket = make_bucket(hist, hit, &hist->history.frames);

	bucket.depth = hist->history.frames.len;
	branch_history__add(&hist->history, counts__add_to_bucket(&hist->counts, &bucket));
	return NULL;
}

static enum filter_result filter_branch(struct session *session, u32 source, u32 target)
{
	struct hidden_frames *hidden = &session->stacks.hidden;
	struct locations *locations = &session->locations;

	if (hidden->hides_unresolved && !(locations__resolve(locations, source)->name &&
					  locations__resolve(locations, target)->name))
		return FILTER_OUT_OF_RANGE;
	return filter__has_branch(&session->filter, locations, source, target) &&
			       !hidden_frames__has(hidden, locations, source) &&
			       !hidden_frames__has(hidden, locations, target) ?
		       FILTER_SHOWN :
		       FILTER_HIDDEN;
}

static struct error *count_branches(void *state, const struct hit *hit)
{
	struct hist *hist = state;
	struct session *session = hist->session;
	struct sample_values *values = &hist->values;

	for (struct cursor entries = hit->sample.branches;
	     branch__next(&entries, &values->branch);) {
		u32 target = resolver__locate_anywhere(&session->resolver, &hit->sample,
						       values->branch.to);

		values->branch_source = resolver__locate_anywhere(&session->resolver, &hit->sample,
								  values->branch.from);

		enum filter_result result =
			session->filter.is_active ?
				filter_branch(session, values->branch_source, target) :
				FILTER_SHOWN;

		if (result == FILTER_HIDDEN)
			weight__add(&session->hidden.items[hit->sample.event->index],
				    (struct weight){ 1, 1 });
		if (result != FILTER_SHOWN)
			continue;

		struct bucket bucket = make_bucket(hist, hit, NULL);

		bucket.location = target;
		bucket.weight.period = 1;
		counts__add(&hist->counts, bucket);
	}
	return NULL;
}

static struct weight weigh_branches(void *state UNUSED, const struct sample *sample)
{
	u64 count = sample->branches.left / BRANCH_ENTRY_SIZE;

	return (struct weight){ count, count };
}

static struct error *add_thread_counts(void *state, const struct hit *hit)
{
	struct hist *hist = state;

	return thread_counts__add(&hist->thread_counts, &hist->session->recording, &hit->record);
}

static struct address_counts start_addresses(struct hist *hist)
{
	return (struct address_counts){ &hist->session->locations, &hist->counts, hist->granularity,
					.quality.parent = &hist->session->quality };
}

static void *fork_hist(void *state, struct stack_walker *stacks UNUSED)
{
	struct hist *hist = state, *fork = xmalloc(sizeof(*fork));

	*fork = *hist;
	fork->key = fork->function_of = fork->functions = (u32_vec){};
	/* With room to spare, so that it shares no cache line with the next fork's. */
	vec__reserve(&fork->key, hist->key.len + CACHE_LINE);
	memset(fork->time_in, 0, sizeof(fork->time_in));
	counts__fork(&fork->counts, &hist->counts);
	fork->addresses = start_addresses(fork);
	return fork;
}

static void join_hists(void *state, void *const *forks, size_t count)
{
	struct hist *hist = state;
	struct address_counts addresses = start_addresses(hist);

	for (size_t i = 0; i < count; i++) {
		struct hist *fork = forks[i];

		for (int kind = 0; kind < THREAD_STATE_COUNT; kind++)
			hist->time_in[kind] += fork->time_in[kind];
		address_counts__join(&addresses, &fork->addresses);
		counts__join(&hist->counts, &fork->counts);
		vec__free(&fork->key);
		vec__free(&fork->function_of);
		vec__free(&fork->functions);
		free(fork);
	}
	address_counts__finish(&addresses);
}

static bool can_fork(const struct hist *hist)
{
	vec__for_each(column, &hist->sample_keys)
		if (!(*column)->type->is_thread_safe)
			return false;
	return hist->unit == UNIT_SAMPLE && !hist->has_history && !hist->shares_stacks &&
	       !hist->reads_thread_counts;
}

struct consumer hist__consumer(struct hist *hist)
{
	const struct columns *columns = hist->columns;
	bool reads_lines = columns__read_lines(columns);

	hist->handlers[0] =
		(struct handler){ ANY_SAMPLE, .handle = hist->unit == UNIT_BRANCH ? count_branches :
							hist->unit == UNIT_LATENCY ? count_latency :
							hist->has_history	   ? count_history :
										     count_sample };
	if (hist->reads_thread_counts)
		hist->handlers[1] = (struct handler){ ANY_SAMPLE, add_thread_counts,
						      .records = 1ULL << PERF_RECORD_READ };
	hist->forks = (struct consumer_forks){
		fork_hist, .join = join_hists,
		.location = !hist->has_stacks && hist->use != HIST_IN_ORDER ? ADDRESS_ALONE :
									      OWN_LOCATION
	};
	return (struct consumer){
		hist,
		hist->handlers,
		.needs = (reads_lines || columns__read_symbols(columns) ? NEEDS_SYMBOLS : 0) |
			 (hist->has_stacks ? NEEDS_STACKS : 0) |
			 (reads_lines || hist->frame_key ? NEEDS_LINES : 0),
		.weigh = hist->unit == UNIT_BRANCH  ? weigh_branches :
			 hist->unit == UNIT_LATENCY ? weigh_latency :
						      NULL,
		.forks = can_fork(hist) ? &hist->forks : NULL,
	};
}

void hist__forget_threads(struct hist *hist)
{
	hashmap__for_each(entry, &hist->last_stacks) {
		vec__free((u32_vec *)entry->pointer);
		free(entry->pointer);
	}
	hashmap__free(&hist->last_stacks);
}

void hist__free(struct hist *hist)
{
	hist__forget_threads(hist);
	branch_history__free(&hist->history);
	thread_counts__free(&hist->thread_counts);
	vec__free(&hist->sample_keys);
	intern__free(&hist->values.texts);
	buf__free(&hist->values.scratch);
	counts__free(&hist->counts);
	vec__free(&hist->key);
	vec__free(&hist->function_of);
	vec__free(&hist->functions);
}
