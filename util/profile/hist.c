// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/hist.h"

#include "io/log.h"

#define PROGRESS_STEP 256 /* buckets */

static void seat_events(struct hist *hist)
{
	const struct event_list *events = &hist->cells.session->recording.events;
	bool has_groups = false;
	u32 first = UINT32_MAX;

	vec__for_each(event, &events->all)
		has_groups |= (*event)->leader != (*event)->index;
	vec__resize(&hist->seats, events->all.len);
	for (u32 i = 0; i < events->all.len; i++) {
		const struct event *event = events->all.items[i];
		u32 leader = min(event->leader, i);

		if (hist->grouping == CHOICE_NO || event__is_dummy(event))
			leader = i;
		else if (hist->grouping == CHOICE_YES && !has_groups)
			leader = first = min(first, i);
		if (leader != i)
			leader = hist->seats.items[leader].leader;
		hist->seats.items[i].leader = leader;
		hist->seats.items[i].member = hist->seats.items[leader].size++;
	}
}

void hist__init(struct hist *hist)
{
	struct session *session = hist->cells.session;

	seat_events(hist);
	hist->cells.quantum = hist->columns->quantum;

	vec__for_each(column, &hist->columns->all) {
		if (column->type->of_sample)
			vec__push(&hist->sample_keys, column);
		else if (column->type->of_location)
			vec__push(&hist->location_keys, column);
		hist->reads_lines |= column->type->reads_lines;
	}
	hist->reads_symbols = columns__find(hist->columns, "symbol");
	session->at_call_sites |= hist->by_address || hist->reads_lines;
	session->filter.by_last_name =
		!columns__find(hist->columns, "comm") &&
		(columns__find(hist->columns, "tid") || columns__find(hist->columns, "pid"));
	hist->picks_frames = hist->children && session->filter.picks_code;
	session->filter.depth = hist->picks_frames ? hist->max_stack : 0;
}

/* Values that differ may look the same, so they are interned twice: raw, and then as cells. */
static u32 find_context(struct hist *hist, const u32 *key, struct intern_table *raw,
			u32_vec *of_raw)
{
	size_t size = (hist->sample_keys.len + 1) * sizeof(*key);
	u32 id, *cells = hist->key.items;

	if (intern__insert(raw, key, size, &id)) {
		cells[0] = hist->seats.items[key[0]].leader;
		for (size_t i = 0; i < hist->sample_keys.len; i++)
			cells[i + 1] = hist->sample_keys.items[i]->type->of_value(&hist->cells,
										  key[i + 1]);
		vec__push(of_raw, intern__add(&hist->contexts, cells, size));
	}
	return of_raw->items[id];
}

static void find_namesakes(struct hist *hist)
{
	const struct machine *machine = &hist->cells.session->machine;
	AUTO_INTERN struct intern_table names = {};
	AUTO_VEC u32_vec first_named = {};
	u32 name;

	vec__resize(&hist->has_namesake, machine->dso_count);
	rb__for_each(node, &machine->dsos) {
		const struct dso *dso = container_of(node, struct dso, node);

		if (!dso->locations.len)
			continue;
		if (intern__insert(&names, dso->short_name, strlen(dso->short_name), &name))
			vec__push(&first_named, dso->index);
		else
			hist->has_namesake.items[dso->index] =
				hist->has_namesake.items[first_named.items[name]] = true;
	}
}

/* An address with no symbol is a place of its own, so a stripped binary's need no look-up. */
static bool stands_alone(const struct hist *hist, const struct location *location)
{
	return hist->has_namesake.len && !location->name &&
	       !hist->has_namesake.items[location->dso->index];
}

static u32 look_up_place(struct hist *hist, u32 id)
{
	const struct location *location = &hist->cells.session->locations.all.items[id];
	u64 symbol = hist->reads_lines || location->is_inlined ? 0 : (uintptr_t)location->symbol;
	u32 *cells = hist->key.items, place = hashmap__get(&hist->places_by_symbol, symbol);
	size_t count = hist->location_keys.len;

	if (place)
		return hist->place_of.items[id] = place;
	hist->cells.next_is_new = stands_alone(hist, location);
	for (size_t i = 0; i < count; i++)
		cells[i] = hist->location_keys.items[i]->type->of_location(&hist->cells, id);
	place = 1 + (hist->cells.next_is_new ? intern__append : intern__add)(
			    &hist->places, cells, count * sizeof(*cells));
	if (symbol)
		hashmap__set(&hist->places_by_symbol, symbol, place);
	return hist->place_of.items[id] = place;
}

/* Adds a row for each member of the event's group, and returns the number of the first. */
static u64 add_rows(struct hist *hist, u32 event, u32 location, u32 context, u32 place)
{
	u32 leader = hist->seats.items[event].leader, size = hist->seats.items[leader].size;

	for (u32 member = leader; size; member++) {
		if (hist->seats.items[member].leader != leader)
			continue;
		vec__push(&hist->rows, { .event = member,
					 .location = location,
					 .context = context,
					 .place = place });
		size--;
	}
	return hist->rows.len - hist->seats.items[leader].size + 1;
}

void hist__look_up_row(struct hist *hist, u32 event, u32 context, u32 location)
{
	u32 place = (hist->place_of.items[location] ?: look_up_place(hist, location)) - 1;
	u64 key = (u64)context << 32 | place;

	if (place == hist->first_rows.len)
		vec__push(&hist->first_rows, add_rows(hist, event, location, context, place));

	u64 number = hist->first_rows.items[place];

	if (hist->rows.items[number - 1].context != context &&
	    !(number = hashmap__get(&hist->row_numbers, key)))
		hashmap__set(&hist->row_numbers, key,
			     number = add_rows(hist, event, location, context, place));
	hist->recent_rows.items[location] = (struct recent_row){ context, number };
}

/* Credits a row with a stack, of which its call graph would show @length frames. */
static inline void credit(struct row *row, u32 id, const struct bucket *bucket, u32 length)
{
	if (row->last_bucket == id + 1)
		return;
	row->last_bucket = id + 1;
	row->bucket_count++;
	row->metrics[METRIC_CHILDREN] += bucket->weight.period;
	row->max_depth = max(row->max_depth, length);
}

static void credit_rows(struct hist *hist, u32 id, const struct bucket *bucket)
{
	if (hist__has_row(hist, bucket->location))
		credit(hist__row(hist, bucket, bucket->location), id, bucket, bucket->depth);
	for (u32 i = 0; hist->children && i < bucket->depth; i++) {
		u32 location = bucket->frames[hist->callee_first ? i : bucket->depth - 1 - i];

		if (hist__has_row(hist, location))
			credit(hist__row(hist, bucket, location), id, bucket, bucket->depth - i);
	}
}

static void add_self(struct hist *hist, const struct bucket *bucket)
{
	char level = hist->cells.session->locations.all.items[bucket->location].dso->level;
	u64 *metrics = hist__row(hist, bucket, bucket->location)->metrics,
	    period = bucket->weight.period;

	metrics[METRIC_OVERHEAD] += period;
	metrics[METRIC_PERIOD] += period;
	metrics[METRIC_KERNEL] += level == 'k' ? period : 0;
	metrics[METRIC_USER] += level == '.' ? period : 0;
	metrics[METRIC_SAMPLES] += bucket->weight.samples;
}

static void drop_rows(struct hist *hist)
{
	vec__free(&hist->recent_rows);
	vec__free(&hist->first_rows);
	vec__free(&hist->has_namesake);
	vec__free(&hist->rows);
	vec__free(&hist->totals);
	vec__free(&hist->context_of);
	vec__free(&hist->place_of);
	vec__free(&hist->function_of);
	hashmap__free(&hist->row_numbers);
	hashmap__free(&hist->places_by_symbol);
	intern__free(&hist->contexts);
	intern__free(&hist->places);
	intern__free(&hist->cells.table);
}

void hist__collapse(struct hist *hist)
{
	struct session *session = hist->cells.session;
	struct progress *progress = &session->recording.progress;
	size_t head_size = (hist->sample_keys.len + 1) * sizeof(u32);
	AUTO_INTERN struct intern_table raw_contexts = {};
	AUTO_VEC u32_vec context_of_raw = {};

	drop_rows(hist);
	hist__finish_buckets(hist);
	if (hist->reads_symbols)
		locations__resolve_all(&session->locations);
	/* Inlined frames copy a location, and a live session's dsos are not numbered closely. */
	if (hist->reads_symbols && !hist->stacks && !hist->settled.len)
		find_namesakes(hist);
	vec__reserve(&hist->key, hist->columns->all.len + 1);
	vec__for_each(hidden, &session->hidden)
		vec__push(&hist->totals, hist->relative ? (struct weight){} : *hidden);
	vec__resize(&hist->recent_rows, session->locations.all.len);
	vec__resize(&hist->place_of, session->locations.all.len);
	vec__resize(&hist->function_of, session->locations.all.len);
	if (session->recording.shows_progress)
		progress__start(progress, "Counting", hist->weights.len);
	for (u32 id = 0; id < hist->weights.len; id++) {
		struct bucket bucket = hist__bucket(hist, id);

		bucket.context =
			id && !memcmp(bucket.key, hist__bucket(hist, id - 1).key, head_size) ?
				hist->context_of.items[id - 1] :
				find_context(hist, bucket.key, &raw_contexts, &context_of_raw);
		vec__push(&hist->context_of, bucket.context);
		weight__add(&hist->totals.items[*bucket.key], bucket.weight);
		if (hist__has_row(hist, bucket.location))
			add_self(hist, &bucket);
		credit_rows(hist, id, &bucket);
		if (id % PROGRESS_STEP == 0)
			progress__add(progress, PROGRESS_STEP);
	}
	progress__end(progress);
}

struct error *hist__read(struct hist *hist)
{
	struct session *session = hist->cells.session;
	struct hit hit;

	if (hist->reads_symbols || hist->reads_lines)
		preloader__start(&session->locations.loader, &session->machine.context);
	while (session__next(session, &hit))
		hist__add(hist, &hit);
	TRY(take(session->error));
	hist__collapse(hist);
	if (!hist->rows.len)
		log__warn("%s has no samples%s", session->recording.path,
			  session->filter.is_active ? " that match" : "");
	return NULL;
}

u32 hist__look_up_function(struct hist *hist, u32 location)
{
	return (hist->function_of.items[location] =
			1 + cells__function(&hist->cells, location, hist->by_address)) -
	       1;
}

struct weight hist__table_total(const struct hist *hist, u32 event)
{
	struct weight total = {};

	for (u32 i = event; i < hist->seats.len; i++)
		if (hist->seats.items[i].leader == event)
			weight__add(&total, hist->totals.items[i]);
	return total;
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

void hist__free(struct hist *hist)
{
	drop_rows(hist);
	vec__free(&hist->tallies);
	intern__free(&hist->heads);
	vec__free(&hist->seats);
	vec__free(&hist->settled);
	vec__free(&hist->settled_hidden);
	vec__free(&hist->pinned);
	vec__free(&hist->weights);
	vec__free(&hist->key);
	vec__free(&hist->sample_keys);
	vec__free(&hist->location_keys);
	intern__free(&hist->buckets);
	cells__free(&hist->cells);
}
