// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/table.h"

#include "profile/callers.h"

#define PROGRESS_STEP 256 /* buckets */
#define LEAST_SHARE 2048
#define MAX_SHARES 16

/* Values that differ may look the same, so they are interned twice: raw, and then as cells. */
static u32 find_sample_tuple(struct table *table, const u32 *key, struct intern_table *raw,
			     u32_vec *of_raw)
{
	size_t size = (table->hist->sample_keys.len + 1) * sizeof(*key);
	u32 id, *cells = table->index.scratch.items;

	if (intern__insert(raw, key, size, &id)) {
		cells[0] = table->groups.items[key[0]].leader;
		for (size_t i = 0; i < table->hist->sample_keys.len; i++)
			cells[i + 1] = table->hist->sample_keys.items[i]->type->of_value(
				&table->cells, key[i + 1]);
		vec__push(of_raw, intern__add(&table->index.sample_tuples, cells, size));
	}
	return of_raw->items[id];
}

static void find_duplicate_dso_names(struct table *table)
{
	const struct session *session = table__session(table);
	AUTO_INTERN struct intern_table names = {};
	AUTO_VEC u32_vec first_named = {};
	u32 name;

	vec__resize(&table->index.has_duplicate_name, session->machine.dsos.count);
	dsos__for_each(dso, &session->machine.dsos) {
		if (!locations__count_in(&session->locations, dso))
			continue;
		if (intern__insert(&names, dso->short_name, strlen(dso->short_name), &name))
			vec__push(&first_named, dso->index);
		else
			table->index.has_duplicate_name.items[dso->index] =
				table->index.has_duplicate_name.items[first_named.items[name]] =
					true;
	}
}

/*
 * An address with no symbol is a tuple of its own, so those of a stripped binary need no look-up.
 */
static bool has_unique_tuple(const struct table *table, const struct location *location)
{
	return table->index.has_duplicate_name.len && !location->name &&
	       !table->index.has_duplicate_name.items[location->dso->index];
}

static u32 add_location_tuple(struct row_index *index, const u32 *cells, bool is_unique)
{
	size_t count = index->location_keys.len;
	u32 id;

	if (!is_unique) {
		if (!intern__insert(&index->shared_tuples, cells, count * sizeof(*cells), &id))
			return index->tuple_of_shared.items[id];
		vec__push(&index->tuple_of_shared, index->location_tuple_count);
	}
	for (size_t i = 0; i < count; i++)
		vec__push(&index->location_cells, cells[i]);
	return index->location_tuple_count++;
}

static u32 look_up_location_tuple(struct table *table, u32 id)
{
	const struct location *location = locations__get(&table__session(table)->locations, id);
	u64 symbol = table->index.by_line || location->is_inlined ? 0 : (uintptr_t)location->symbol;
	u32 *cells = table->index.scratch.items,
	    location_tuple = hashmap__get(&table->index.tuples_by_symbol, symbol);
	size_t count = table->index.location_keys.len;

	if (location_tuple)
		return table->index.location_tuple_of.items[id] = location_tuple;
	table->cells.next_is_new = has_unique_tuple(table, location);
	for (size_t i = 0; i < count; i++)
		cells[i] =
			table->index.location_keys.items[i]->type->of_location(&table->cells, id);
	location_tuple = 1 + add_location_tuple(&table->index, cells, table->cells.next_is_new);
	table->cells.next_is_new = false;
	if (symbol)
		hashmap__set(&table->index.tuples_by_symbol, symbol, location_tuple);
	return table->index.location_tuple_of.items[id] = location_tuple;
}

/* Adds a row for each member of the event's group, and returns the number of the first. */
static u64 add_rows(struct table *table, u32 event, u32 location, u32 sample_tuple,
		    u32 location_tuple)
{
	u32 leader = table->groups.items[event].leader, size = table->groups.items[leader].size;

	for (u32 member = leader; size; member++) {
		if (table->groups.items[member].leader != leader)
			continue;
		vec__push(&table->rows, { .event = member,
					  .location = location,
					  .sample_tuple = sample_tuple,
					  .location_tuple = location_tuple });
		size--;
	}
	return table->rows.len - table->groups.items[leader].size + 1;
}

u32 table__find_row(const struct table *table, u32 sample_tuple, u32 location)
{
	u32 location_tuple = table->index.location_tuple_of.items[location] - 1;
	u32 first = table->index.first_rows.items[location_tuple];

	return table->rows.items[first - 1].sample_tuple == sample_tuple ?
		       first :
		       hashmap__get(&table->index.other_rows,
				    (u64)sample_tuple << 32 | location_tuple);
}

void table__look_up_row(struct table *table, u32 event, u32 sample_tuple, u32 location)
{
	u32 location_tuple = (table->index.location_tuple_of.items[location] ?:
				      look_up_location_tuple(table, location)) -
			     1;
	u64 key = (u64)sample_tuple << 32 | location_tuple;

	if (location_tuple == table->index.first_rows.len)
		vec__push(&table->index.first_rows,
			  add_rows(table, event, location, sample_tuple, location_tuple));

	u64 number = table__find_row(table, sample_tuple, location);

	if (!number)
		hashmap__set(
			&table->index.other_rows, key,
			number = add_rows(table, event, location, sample_tuple, location_tuple));
	table->index.recent_rows.items[location] = (struct recent_row){ sample_tuple, number };
}

static void credit(struct row *row, struct row_credit credit)
{
	row->all_samples += credit.weight.samples;
	row->metrics[METRIC_CHILDREN] += credit.weight.period;
	row->max_depth = max(row->max_depth, credit.max_depth);
}

static void add_self(struct table *table, struct row *row, const struct bucket *bucket)
{
	char level = locations__dso(&table__session(table)->locations, bucket->location)->level;
	u64 period = bucket->weight.period;

	row->metrics[METRIC_OVERHEAD] += period;
	row->metrics[METRIC_PERIOD] += period;
	row->metrics[METRIC_KERNEL] += level == 'k' ? period : 0;
	row->metrics[METRIC_USER] += level == '.' ? period : 0;
	row->metrics[METRIC_GUEST_KERNEL] += level == 'g' ? period : 0;
	row->metrics[METRIC_GUEST_USER] += level == 'u' ? period : 0;
	row->metrics[METRIC_SAMPLES] += bucket->weight.samples;
}

static void add_bucket(struct table *table, const struct bucket *bucket, u32 sample_tuple)
{
	u32 event = *bucket->key;

	weight__add(&table->totals.items[event], bucket->weight);
	if (!table__has_row(table, bucket->location))
		return;

	struct row *row = table__row(table, event, sample_tuple, bucket->location);

	add_self(table, row, bucket);
	credit(row, (struct row_credit){ bucket->weight, .max_depth = bucket->depth });
}

struct caller_share {
	struct callers callers;
	struct table *table;
	pthread_mutex_t *lock; /* for the table */
	u32 first_bucket, end_bucket;
} __attribute__((aligned(2 * CACHE_LINE)));

static u32 find_caller_row(void *context, u32 event, u32 sample_tuple, u32 location)
{
	struct caller_share *share = context;
	struct table *table = share->table;
	u32 index = NO_ROW;

	mutex__lock(share->lock);
	if (table__has_row(table, location)) {
		const struct row *row = table__row(table, event, sample_tuple, location);

		index = row - table->rows.items - table->groups.items[event].member;
	}
	pthread_mutex_unlock(share->lock);
	return index;
}

static void add_callers(struct caller_share *share, u32 id)
{
	const struct table *table = share->table;

	callers__add(&share->callers, id, table->index.sample_tuple_of.items[id],
		     table->groups.items[*counts__stored(table->counts, id)->words].member);
}

/* The first share's progress stands for all. */
static void add_share(void *shares, size_t index)
{
	struct caller_share *share = (struct caller_share *)shares + index;

	for (u32 id = share->first_bucket; id < share->end_bucket; id++) {
		add_callers(share, id);
		if (!index && id % PROGRESS_STEP == 0)
			progress__add(&table__session(share->table)->recording.progress,
				      PROGRESS_STEP);
	}
}

static void start_shares(struct table *table, struct caller_share *shares, size_t count,
			 pthread_mutex_t *lock)
{
	size_t buckets = counts__size(table->counts);

	for (size_t i = 0; i < count; i++)
		shares[i] = (struct caller_share){ { table->counts, table->callee_first,
						     find_caller_row, .context = &shares[i] },
						   table,
						   lock,
						   buckets * i / count,
						   buckets * (i + 1) / count };
}

static void finish_shares(struct table *table, struct caller_share *shares, size_t count)
{
	for (struct caller_share *share = shares; share < shares + count; share++) {
		for (size_t row = 0; row < share->callers.credits.len; row++)
			credit(&table->rows.items[row], share->callers.credits.items[row]);
		callers__free(&share->callers);
	}
}

/* Rows are made in the order of the buckets only if one thread takes them all. */
static size_t count_shares(const struct table *table)
{
	size_t cpus = pool__cpu_count();

	if (!table->hist->children)
		return 0;
	if (table->hist->use == HIST_IN_ORDER)
		return 1;
	return dso_context__limit_threads(
		&table__session(table)->machine.dsos.context,
		min(counts__size(table->counts) / LEAST_SHARE + 1, min(cpus, MAX_SHARES)));
}

static void add_buckets(struct table *table)
{
	struct recording *recording = &table__session(table)->recording;
	const struct counts *counts = table->counts;
	AUTO_INTERN struct intern_table keys = {};
	AUTO_VEC u32_vec tuple_of_key = {};
	const u32 *last_key = NULL;
	u32 sample_tuple = 0;
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct caller_share shares[MAX_SHARES];
	size_t share_count = count_shares(table);

	start_shares(table, shares, share_count, &lock);
	if (recording->shows_progress)
		progress__start(&recording->progress, "Counting",
				counts__size(counts) + (share_count > 1 ? shares->end_bucket : 0));
	for (u32 id = 0; id < counts__size(counts); id++) {
		struct bucket bucket = counts__bucket(counts, id);

		if (!last_key || !counts__same_key(counts, bucket.key, last_key))
			sample_tuple = find_sample_tuple(table, last_key = bucket.key, &keys,
							 &tuple_of_key);
		vec__push(&table->index.sample_tuple_of, sample_tuple);
		add_bucket(table, &bucket, sample_tuple);
		if (share_count == 1)
			add_callers(shares, id);
		if (id % PROGRESS_STEP == 0)
			progress__add(&recording->progress, PROGRESS_STEP);
	}
	if (share_count > 1)
		pool__for_each(share_count, share_count, add_share, shares);
	finish_shares(table, shares, share_count);
	progress__end(&recording->progress);
}

static void start_index(struct table *table)
{
	const struct columns *columns = table->hist->columns;
	struct locations *locations = &table__session(table)->locations;
	struct row_index *index = &table->index;

	index->by_line = columns__read_lines(columns);
	vec__for_each(column, &columns->all) {
		index->by_line |= column->type->by_address;
		if (column->type->of_location)
			vec__push(&index->location_keys, column);
	}
	if (columns__read_symbols(columns))
		locations__resolve_all(locations);
	/* Inlined frames copy a location, so with stacks an address may be there twice. */
	if (columns__find(columns, "symbol") && !table->hist->has_stacks)
		find_duplicate_dso_names(table);
	vec__reserve(&index->scratch, columns->all.len + 1);
	/* With no stacks there are about as many rows as buckets. */
	vec__reserve(&index->sample_tuple_of, counts__size(table->counts));
	vec__reserve(&table->rows, table->hist->has_stacks ? 0 :
							     min(counts__size(table->counts),
								 2ULL * locations->count));
	vec__resize(&index->recent_rows, locations->count);
	vec__resize(&index->location_tuple_of, locations->count);
	vec__resize(&index->function_of, locations->count);
}

static void drop_rows(struct table *table)
{
	struct row_index *index = &table->index;

	vec__free(&table->rows);
	vec__free(&table->totals);
	cells__free(&table->cells);
	hashmap__free(&table->total_cells);
	vec__free(&index->location_keys);
	intern__free(&index->sample_tuples);
	vec__free(&index->location_cells);
	index->location_tuple_count = 0;
	intern__free(&index->shared_tuples);
	vec__free(&index->tuple_of_shared);
	vec__free(&index->sample_tuple_of);
	vec__free(&index->location_tuple_of);
	vec__free(&index->function_of);
	hashmap__free(&index->tuples_by_symbol);
	vec__free(&index->has_duplicate_name);
	vec__free(&index->first_rows);
	hashmap__free(&index->other_rows);
	vec__free(&index->recent_rows);
	vec__free(&index->scratch);
}

static u64 total_key(const struct table *table, const struct row *row, const struct column *column)
{
	const struct columns *columns = table->hist->columns;

	return (row - table->rows.items) * columns->all.len + (column - columns->all.items);
}

static void add_total_cells(struct table *table, const struct column *column)
{
	vec__for_each(row, &table->rows) {
		u64 samples = 0;

		for (u32 member = 0; member < table->groups.items[row->event].size; member++)
			samples += row[member].metrics[METRIC_SAMPLES];
		hashmap__set(&table->total_cells, total_key(table, row, column),
			     1 + column->type->of_total(&table->cells,
							table__cell(table, row, column), samples));
	}
}

void table__build(struct table *table, const struct counts *counts)
{
	struct session *session = table__session(table);

	drop_rows(table);
	table->counts = counts;
	table->cells = (struct cells){ session, .values = &table->hist->values };
	vec__for_each(hidden, &session->hidden)
		vec__push(&table->totals, table->relative ? (struct weight){} : *hidden);
	start_index(table);
	add_buckets(table);
	vec__for_each(column, &table->hist->columns->all)
		if (column->type->of_total)
			add_total_cells(table, column);
}

void table__free(struct table *table)
{
	drop_rows(table);
	vec__free(&table->groups);
}

u32 table__look_up_function(struct table *table, u32 location)
{
	return (table->index.function_of.items[location] =
			1 + cells__function(&table->cells, location, table->hist->frame_key)) -
	       1;
}

struct weight table__group_total(const struct table *table, u32 event)
{
	struct weight total = {};

	for (u32 i = event; i < table->groups.len; i++)
		if (table->groups.items[i].leader == event)
			weight__add(&total, table->totals.items[i]);
	return total;
}

u32 table__cell(const struct table *table, const struct row *row, const struct column *column)
{
	bool of_sample = column->type->of_sample;
	const u32 *cells = of_sample ? (const u32 *)intern__get(&table->index.sample_tuples,
								row->sample_tuple) +
					       1 :
				       table__location_cells(table, row);
	const struct column *const *keys =
		of_sample ? table->hist->sample_keys.items : table->index.location_keys.items;
	u64 total = column->type->of_total ?
			    hashmap__get(&table->total_cells, total_key(table, row, column)) :
			    0;

	if (total)
		return total - 1;
	while (*keys++ != column)
		cells++;
	return *cells;
}
