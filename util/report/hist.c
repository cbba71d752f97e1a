// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/hist.h"

/* A bucket's key is the event, the sample keys, the location, and then the frames. */
struct bucket {
	const u32 *key, *frames;
	u32 location, depth;
	struct weight weight;
};

void hist__init(struct hist *hist)
{
	vec__for_each(column, &hist->columns->all) {
		if (column->type->of_sample)
			vec__push(&hist->sample_keys, column);
		else if (column->type->of_location)
			vec__push(&hist->location_keys, column);
	}
}

void hist__add(struct hist *hist, const struct hit *hit)
{
	const u32_vec *stack = hist->stacks ? session__stack(hist->cells.session, hit) : NULL;
	size_t depth = stack ? min(stack->len, hist->max_stack) : 0, length = 0;
	u32 id;

	vec__reserve(&hist->key, hist->sample_keys.len + 2 + depth);

	u32 *key = hist->key.items;

	key[length++] = hit->sample.event->index;
	vec__for_each(column, &hist->sample_keys)
		key[length++] = (*column)->type->of_sample(&hist->cells, *column, hit);
	key[length++] = hit->location;
	if (depth)
		memcpy(key + length, stack->items, depth * sizeof(*key));
	if (intern__insert(&hist->buckets, key, (length + depth) * sizeof(*key), &id))
		vec__push(&hist->weights, {});
	hist->weights.items[id].period += hit->sample.period;
	hist->weights.items[id].samples++;
}

static struct bucket get_bucket(const struct hist *hist, u32 id)
{
	const u32 *key = intern__get(&hist->buckets, id);
	size_t head = hist->sample_keys.len + 2;

	return (struct bucket){ key, key + head, key[head - 1],
				intern__size(&hist->buckets, id) / sizeof(*key) - head,
				hist->weights.items[id] };
}

/* Raw values that differ may look the same, so they are interned twice: as they are, then as cells.
 */
static u32 find_context(struct hist *hist, const u32 *key, struct intern_table *raw,
			u32_vec *of_raw)
{
	size_t size = (hist->sample_keys.len + 1) * sizeof(*key);
	u32 id, *cells = hist->key.items;

	if (intern__insert(raw, key, size, &id)) {
		cells[0] = key[0];
		for (size_t i = 0; i < hist->sample_keys.len; i++)
			cells[i + 1] = hist->sample_keys.items[i]->type->of_value(&hist->cells,
										  key[i + 1]);
		vec__push(of_raw, intern__add(&hist->contexts, cells, size));
	}
	return of_raw->items[id];
}

static u32 look_up_place(struct hist *hist, u32 location)
{
	size_t count = hist->location_keys.len;
	u32 *cells = hist->key.items;

	for (size_t i = 0; i < count; i++)
		cells[i] = hist->location_keys.items[i]->type->of_location(&hist->cells, location);
	return hist->place_of.items[location] =
		       1 + intern__add(&hist->places, cells, count * sizeof(*cells));
}

static inline struct row *find_row(struct hist *hist, u32 bucket, u32 location)
{
	u32 context = hist->context_of.items[bucket];
	u32 place = (hist->place_of.items[location] ?: look_up_place(hist, location)) - 1;
	u64 key = (u64)context << 32 | place, number = hashmap__get(&hist->row_numbers, key);

	if (unlikely(!number)) {
		vec__push(&hist->rows, { .event = *get_bucket(hist, bucket).key,
					 .context = context,
					 .place = place });
		hashmap__set(&hist->row_numbers, key, number = hist->rows.len);
	}
	return &hist->rows.items[number - 1];
}

/* Credits a row with the stack from frame number @from, counted in the order of the call graph. */
static inline void credit(const struct hist *hist, struct row *row, u32 id,
			  const struct bucket *bucket, u32 from, bool collecting)
{
	u32 length = bucket->depth - from;

	if (row->last_bucket == id + 1)
		return;
	row->last_bucket = id + 1;
	if (!collecting) {
		row->metrics[METRIC_CHILDREN] += bucket->weight.period;
		row->max_depth = max(row->max_depth, length);
	} else if (row->wants_paths && length) {
		vec__push(&row->paths, { bucket->frames + (hist->callee_first ? from : length - 1),
					 length, hist->callee_first ? 1 : -1, bucket->weight });
	}
}

static inline void credit_rows(struct hist *hist, u32 id, const struct bucket *bucket,
			       bool collecting)
{
	credit(hist, find_row(hist, id, bucket->location), id, bucket, 0, collecting);
	for (u32 i = 0; hist->children && i < bucket->depth; i++) {
		u32 location = bucket->frames[hist->callee_first ? i : bucket->depth - 1 - i];

		credit(hist, find_row(hist, id, location), id, bucket, i, collecting);
	}
}

static void add_self(struct hist *hist, u32 id, const struct bucket *bucket)
{
	char level = hist->cells.session->locations.all.items[bucket->location].dso->level;
	u64 *metrics = find_row(hist, id, bucket->location)->metrics,
	    period = bucket->weight.period;
	struct weight *total = &hist->totals.items[*bucket->key];

	metrics[METRIC_OVERHEAD] += period;
	metrics[METRIC_PERIOD] += period;
	metrics[METRIC_KERNEL] += level == 'k' ? period : 0;
	metrics[METRIC_USER] += level == '.' ? period : 0;
	metrics[METRIC_SAMPLES] += bucket->weight.samples;
	total->period += period;
	total->samples += bucket->weight.samples;
}

void hist__collapse(struct hist *hist)
{
	const struct session *session = hist->cells.session;
	AUTO_INTERN struct intern_table raw_contexts = {};
	AUTO_VEC u32_vec context_of_raw = {};

	vec__reserve(&hist->key, hist->columns->all.len + 1);
	vec__resize(&hist->totals, session->recording.events.all.len);
	vec__resize(&hist->place_of, session->locations.all.len);
	vec__resize(&hist->function_of, session->locations.all.len);
	for (u32 id = 0; id < hist->weights.len; id++) {
		struct bucket bucket = get_bucket(hist, id);

		vec__push(&hist->context_of,
			  find_context(hist, bucket.key, &raw_contexts, &context_of_raw));
		add_self(hist, id, &bucket);
		credit_rows(hist, id, &bucket, false);
	}
}

void hist__collect_paths(struct hist *hist)
{
	vec__for_each(row, &hist->rows)
		row->last_bucket = 0;
	for (u32 id = 0; id < hist->weights.len; id++) {
		struct bucket bucket = get_bucket(hist, id);

		credit_rows(hist, id, &bucket, true);
	}
}

u32 hist__look_up_function(struct hist *hist, u32 location)
{
	return (hist->function_of.items[location] = 1 + cells__function(&hist->cells, location)) -
	       1;
}

u32 hist__cell(const struct hist *hist, const struct row *row, const struct column *column)
{
	bool of_sample = column->type->of_sample;
	const u32 *cells = of_sample ? (const u32 *)intern__get(&hist->contexts, row->context) + 1 :
				       intern__get(&hist->places, row->place);
	const struct column *const *keys =
		of_sample ? hist->sample_keys.items : hist->location_keys.items;

	while (*keys++ != column)
		cells++;
	return *cells;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	const struct hist *hist = context;

	vec__for_each(index, &hist->columns->sort_order) {
		const struct column *column = &hist->columns->all.items[*index];
		enum metric metric = column->type->metric;
		int order = metric ? compare(b->metrics[metric], a->metrics[metric]) :
				     cells__compare(&hist->cells, hist__cell(hist, a, column),
						    hist__cell(hist, b, column));

		/* Of a caller and its callee with the same total, the caller goes first. */
		if (!order && metric == METRIC_CHILDREN)
			order = compare(b->max_depth, a->max_depth) * (hist->callee_first ? -1 : 1);
		if (order)
			return order;
	}
	return 0;
}

void hist__sorted_rows(const struct hist *hist, u32 event, row_vec *rows)
{
	vec__for_each(row, &hist->rows)
		if (row->event == event)
			vec__push(rows, row);
	if (rows->len)
		qsort_r(rows->items, rows->len, sizeof(struct row *), compare_rows, (void *)hist);
}

void hist__free(struct hist *hist)
{
	vec__for_each(row, &hist->rows)
		vec__free(&row->paths);
	vec__free(&hist->rows);
	vec__free(&hist->totals);
	vec__free(&hist->weights);
	vec__free(&hist->key);
	vec__free(&hist->sample_keys);
	vec__free(&hist->location_keys);
	vec__free(&hist->context_of);
	vec__free(&hist->place_of);
	vec__free(&hist->function_of);
	hashmap__free(&hist->row_numbers);
	intern__free(&hist->buckets);
	intern__free(&hist->contexts);
	intern__free(&hist->places);
	cells__free(&hist->cells);
}
