// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/comparison.h"

#include <math.h>

#include "base/text.h"
#include "data/thread-state.h"
#include "elf/stable-names.h"

const char *const side_names[SIDE_COUNT] = { "old", "new" };

struct error *comparison__parse(void *value, const char *text)
{
	static const char *const words[] = { "delta-abs", "delta", "ratio" };
	struct comparison_options *options = value;
	AUTO_FREE char *copy = xstrdup(text);
	char *second = strchr(copy, ',');
	u64 weights[SIDE_COUNT];

	for (options->compute = 0; options->compute < ARRAY_SIZE(words); options->compute++)
		if (streq(text, words[options->compute]))
			return NULL;
	if (streq(text, "cycles")) {
		options->compute = COMPUTE_CYCLES;
		return NULL;
	}
	if (second)
		*second++ = '\0';
	if (!second || !starts_with(copy, "wdiff:") ||
	    !text__to_u64(strchr(copy, ':') + 1, &weights[SIDE_OLD]) ||
	    !text__to_u64(second, &weights[SIDE_NEW]) || weights[SIDE_OLD] > INT32_MAX ||
	    weights[SIDE_NEW] > INT32_MAX)
		return error__usage(
			"-c takes delta-abs, delta, ratio, cycles or wdiff:OLD,NEW with two whole weights, not '%s'",
			text);
	options->weights[SIDE_OLD] = (s64)weights[SIDE_OLD];
	options->weights[SIDE_NEW] = (s64)weights[SIDE_NEW];
	return NULL;
}

struct builder {
	struct comparison *comparison;
	const struct comparison_options *options;
	struct event_comparison *event;
	size_t run_count;
	struct buf key;
};

/* A command is named after its program, and so is renamed with it. */
static void add_comm(struct builder *builder, const struct diff_run *run, const char *comm)
{
	vec__for_each(binary, &run->binaries) {
		const char *name = binary_pair__name(
			&builder->comparison->binaries->all.items[binary->paired]);

		if (!streq(name, binary->name) && !strncmp(binary->name, comm, COMM_LENGTH)) {
			buf__printf(&builder->key, "%.*s", COMM_LENGTH, name);
			return;
		}
	}
	buf__puts(&builder->key, comm);
}

/* An address means nothing in another build. */
static void add_symbol(struct builder *builder, const struct run_row *row,
		       const struct binary_pair *binary, const char *text)
{
	const char *name = binary_pair__name(binary);

	if (!row->is_nameless)
		buf__add(&builder->key, text,
			 LEVEL_LENGTH + stable_name__function_length(text + LEVEL_LENGTH));
	else if (builder->options->merges_nameless || binary->has_several_builds)
		buf__printf(&builder->key, *name == '[' ? "%.*s%s" : "%.*s[%s]", (int)LEVEL_LENGTH,
			    text, name);
	else
		buf__puts(&builder->key, text);
}

static void make_key(struct builder *builder, const struct diff_run *run, const struct run_row *row)
{
	const struct binary_pair *binary =
		&builder->comparison->binaries->all.items[run->binaries.items[row->binary].paired];
	const char *text = row->cells;

	builder->key.len = 0;
	vec__for_each(key, &run->keys) {
		if (streq(key->name, "symbol"))
			add_symbol(builder, row, binary, text);
		else if (streq(key->name, "comm"))
			add_comm(builder, run, text);
		else
			buf__puts(&builder->key,
				  streq(key->name, "dso") ? binary_pair__name(binary) : text);
		buf__putc(&builder->key, '\0');
		text += strlen(text) + 1;
	}
}

static struct weight *new_weights(struct builder *builder)
{
	return arena__alloc(&builder->comparison->arena,
			    builder->run_count * sizeof(struct weight));
}

static void add_run(struct builder *builder, const struct diff_run *run, u32 index, enum side side,
		    size_t number)
{
	struct event_comparison *event = builder->event;
	u32 id;

	vec__for_each(row, &run->rows) {
		if (row->event != index)
			continue;
		make_key(builder, run, row);
		if (intern__insert(&event->keys, builder->key.data, builder->key.len, &id))
			vec__push(&event->pairs, { intern__get(&event->keys, id), builder->key.len,
						   .by_run = new_weights(builder) });

		struct pair *pairs[] = { &event->pairs.items[id], &event->all };

		for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
			weight__add(&pairs[i]->weights[side], row->weight);
			weight__add(&pairs[i]->by_run[number], row->weight);
		}
	}
}

/* A block is shown under the row of its function, so one of a function without samples is not. */
static void add_block(struct builder *builder, const struct diff_run *run,
		      const struct run_block *block, enum side side)
{
	struct event_comparison *event = builder->event;
	struct buf *key = &builder->key;
	u32 row, id;

	make_key(builder, run, &block->row);
	if (!intern__find(&event->keys, key->data, key->len, &row))
		return;
	buf__printf(key, "%s %" PRIx64 " %" PRIx64, block->function, block->start, block->end);
	if (intern__insert(&event->block_keys, key->data, key->len, &id)) {
		struct pair *pair = vec__push(&event->blocks, event->pairs.items[row]);

		pair->block = arena__alloc(&builder->comparison->arena, sizeof(*pair->block));
		*pair->block = (struct block_pair){ block->range, block->start, block->end,
						    .row_size = pair->cells_size };
		pair->cells = intern__get(&event->block_keys, id);
		pair->cells_size = key->len;
	}
	block_cycles__add(&event->blocks.items[id].block->sides[side], &block->cycles);
}

static void compare_blocks(struct builder *builder, const struct event_pair *indexes)
{
	for (int side = 0; side < SIDE_COUNT; side++)
		vec__for_each(run, &builder->comparison->runs[side])
			vec__for_each(block, &run->blocks)
				if (block->row.event == indexes->events[side])
					add_block(builder, run, block, side);
	vec__for_each(pair, &builder->event->blocks) {
		const struct block_cycles *old = &pair->block->sides[SIDE_OLD],
					  *new = &pair->block->sides[SIDE_NEW];

		pair->value = old->count && new->count ?
				      (double)(block_cycles__mean(new) - block_cycles__mean(old)) :
				      NAN;
	}
}

/* These count what a program does, which the machine's load does not change. */
static bool is_exact(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	u32 config = attr->config;

	if (attr->type == PERF_TYPE_HARDWARE)
		return config == PERF_COUNT_HW_INSTRUCTIONS ||
		       config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	if (attr->type == PERF_TYPE_SOFTWARE)
		return config == PERF_COUNT_SW_PAGE_FAULTS ||
		       config == PERF_COUNT_SW_PAGE_FAULTS_MIN;
	return attr->type == PERF_TYPE_TRACEPOINT && !starts_with(event->name, "sched:");
}

static void compute(const struct builder *builder, struct pair *pair, const struct weight *totals)
{
	const struct comparison *comparison = builder->comparison;
	const struct comparison_options *options = builder->options;
	const struct weight *sums = builder->event->totals;
	size_t old_runs = comparison->runs[SIDE_OLD].len;
	u64 resolution = event__time_resolution(builder->event->event);
	const struct observations sides[] = {
		{ pair->by_run, totals, old_runs, resolution },
		{ pair->by_run + old_runs, totals + old_runs, builder->run_count - old_runs,
		  resolution },
	};
	double old = comparison__cost(comparison, pair, SIDE_OLD),
	       new = comparison__cost(comparison, pair, SIDE_NEW);
	bool varies = !is_exact(builder->event->event);

	pair->share_change = percent_of(pair->weights[SIDE_NEW].period, sums[SIDE_NEW].period) -
			     percent_of(pair->weights[SIDE_OLD].period, sums[SIDE_OLD].period);
	pair->cost_change =
		100 * (new - old) * (double)old_runs / (double)max(sums[SIDE_OLD].period, 1);
	pair->share = noise__test_share(sides);
	pair->cost = noise__test_cost(sides, (s64[]){ 1, 1 }, varies);
	pair->value = pair->share_change;
	pair->value_is_noise = pair->share.is_noise;
	if (options->compute != COMPUTE_RATIO && options->compute != COMPUTE_WEIGHTED)
		return;

	const s64 *factors = options->compute == COMPUTE_RATIO ? (s64[]){ 1, 1 } : options->weights;

	if (options->compute == COMPUTE_RATIO)
		pair->value = old ? new / old : NAN;
	else
		pair->value = new *(double)factors[SIDE_NEW] - old *(double)factors[SIDE_OLD];
	/* Between single runs, the mark is for sampling alone. */
	pair->value_is_noise =
		noise__test_cost(sides, factors, varies && builder->run_count > SIDE_COUNT)
			.is_noise;
}

int pair__compare(const void *left, const void *right, void *context)
{
	const struct comparison_options *options = context;
	const struct pair *a = left, *b = right;
	int by_value = options->compute == COMPUTE_DELTA_ABS ?
			       compare(fabs(b->value), fabs(a->value)) :
			       compare(b->value, a->value);

	by_value = compare(!!isnan(a->value), !!isnan(b->value)) ?: by_value;
	return (options->order ? by_value : 0)						 ?:
		       compare(b->weights[SIDE_OLD].period, a->weights[SIDE_OLD].period) ?:
		       compare(b->weights[SIDE_NEW].period, a->weights[SIDE_NEW].period);
}

static void compare_event(struct builder *builder, const struct event_pair *indexes)
{
	struct comparison *comparison = builder->comparison;
	struct event_comparison *event = builder->event = vec__push(
		&comparison->events,
		{ comparison__first_run(comparison)->events.all.items[indexes->events[SIDE_OLD]],
		  .all.by_run = new_weights(builder) });
	struct weight *totals = new_weights(builder);
	size_t number = 0;

	for (int side = 0; side < SIDE_COUNT; side++) {
		vec__for_each(run, &comparison->runs[side]) {
			totals[number] = run->totals.items[indexes->events[side]];
			weight__add(&event->totals[side], totals[number]);
			add_run(builder, run, indexes->events[side], side, number++);
		}
	}
	compute(builder, &event->all, totals);
	vec__for_each(pair, &event->pairs)
		compute(builder, pair, totals);
	compare_blocks(builder, indexes);
	if (event->pairs.len)
		qsort_r(event->pairs.items, event->pairs.len, sizeof(struct pair), pair__compare,
			(void *)builder->options);
}

static bool has_same_events(const struct diff_run *a, const struct diff_run *b)
{
	bool is_same = a->events.all.len == b->events.all.len;

	for (size_t i = 0; is_same && i < a->events.all.len; i++)
		is_same = streq(a->events.all.items[i]->name, b->events.all.items[i]->name);
	return is_same;
}

static struct error *add_up(const diff_run_vec *runs, weight_vec *totals)
{
	while (totals->len < runs->items->totals.len)
		vec__push(totals, {});
	vec__for_each(run, runs) {
		if (!has_same_events(run, runs->items))
			return error__new(
				"%s and %s are runs of one side, but have different events",
				runs->items->path, run->path);
		for (size_t i = 0; i < totals->len; i++)
			weight__add(&totals->items[i], run->totals.items[i]);
	}
	return NULL;
}

static struct error *compare_sides(struct comparison *comparison, const char *const *names,
				   const struct comparison_options *options)
{
	const diff_run_vec *old = &comparison->runs[SIDE_OLD], *new = &comparison->runs[SIDE_NEW];
	struct builder builder = { comparison, options, .run_count = old->len + new->len };
	AUTO_VEC weight_vec old_totals = {}, new_totals = {};
	AUTO_VEC event_pair_vec pairs = {};

	TRY(add_up(old, &old_totals));
	TRY(add_up(new, &new_totals));
	TRY(event_pairs__make(
		&pairs,
		(struct pairing_side[]){ { names[SIDE_OLD], &old->items->events, &old_totals },
					 { names[SIDE_NEW], &new->items->events, &new_totals } },
		true));
	vec__for_each(pair, &pairs)
		compare_event(&builder, pair);
	buf__free(&builder.key);
	return NULL;
}

struct error *comparisons__make(struct comparisons *comparisons,
				const struct comparison_options *options)
{
	const struct diff_side *baseline = comparisons->sides.items;

	/* Pairing the binaries of all sides at once gives a row the same cells in each comparison.
	 */
	vec__for_each(side, &comparisons->sides)
		vec__for_each(run, &side->runs)
			binary_pairs__add(&comparisons->binaries, run,
					  side == baseline ? SIDE_OLD : SIDE_NEW);
	for (const struct diff_side *side = baseline + 1; side <= vec__last(&comparisons->sides);
	     side++)
		TRY(compare_sides(
			vec__push(&comparisons->all, { { baseline->runs, side->runs },
						       .binaries = &comparisons->binaries }),
			(const char *[]){ baseline->name, side->name }, options));
	return NULL;
}

static void comparison__free(struct comparison *comparison)
{
	vec__for_each(event, &comparison->events) {
		vec__free(&event->pairs);
		vec__free(&event->blocks);
		vec__free(&event->causes);
		intern__free(&event->keys);
		intern__free(&event->block_keys);
	}
	vec__free(&comparison->events);
	arena__free(&comparison->arena);
}

void comparisons__free(struct comparisons *comparisons)
{
	vec__for_each(comparison, &comparisons->all)
		comparison__free(comparison);
	vec__free(&comparisons->all);
	binary_pairs__free(&comparisons->binaries);
	vec__for_each(side, &comparisons->sides)
		diff_runs__free(&side->runs);
	vec__free(&comparisons->sides);
}
