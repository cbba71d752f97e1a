// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/results.h"

#include "base/text.h"

void count_scope__name_thread(struct count_scope *scope, int tid, const char *name)
{
	hashmap__set_pointer(&scope->thread_names, tid, arena__strdup(&scope->arena, name));
}

void count_scope__free(struct count_scope *scope)
{
	vec__free(&scope->topology);
	hashmap__free(&scope->thread_names);
	arena__free(&scope->arena);
}

static const struct event_options *options_of(const struct results *counts, size_t index)
{
	return &counts->scope->selection->options.items[index];
}

static bool are_merged(const struct event_options *a, const struct event_options *b)
{
	return a->merged_name && a->merged_name == b->merged_name &&
	       streq(a->cgroup_name ?: "", b->cgroup_name ?: "");
}

static const struct event *first_merged(const struct results *counts, const struct event *event)
{
	const struct event_options *options = options_of(counts, event->index);

	for (size_t i = 0; options->merged_name && i < event->index; i++)
		if (are_merged(options, options_of(counts, i)))
			return counts->scope->selection->events.all.items[i];
	return event;
}

static u32 count_core_kinds(const struct results *counts, const struct event_options *options)
{
	u32 kinds = 0;

	vec__for_each(other, &counts->scope->selection->options)
		kinds += other->is_hybrid && !other->unsupported && are_merged(options, other);
	return kinds;
}

static struct place place_of(const struct results *counts, const struct reading *reading)
{
	const struct count_scope *scope = counts->scope;
	enum aggregation kind = scope->aggregation;

	if (kind == PER_CPU && options_of(counts, reading->event->index)->per_core)
		kind = PER_CORE;
	if (aggregation__needs_topology(kind))
		return (struct place){ kind,
				       cpu_topology__first(&scope->topology, kind, reading->cpu) };
	return (struct place){ kind, kind == PER_CPU	? reading->cpu :
				     kind == PER_THREAD ? reading->tid :
							  0 };
}

static u64 key_of(size_t index, int id)
{
	return (u64)index << 32 | (u32)id;
}

const struct count *results__find(const struct results *counts, const struct event *event,
				  struct place place)
{
	u64 number = hashmap__get(&counts->row_by_key, key_of(event->index, place.id));
	const struct count *row = number ? &counts->rows.items[number - 1] : NULL;

	return row && row->place.kind == place.kind ? row : NULL;
}

/* Returns the index of the row that a counter adds to. */
static size_t add_counter(struct results *counts, const struct reading *reading)
{
	const struct event *event = first_merged(counts, reading->event);
	const struct event_options *options = options_of(counts, event->index);
	struct place place = place_of(counts, reading);
	u64 key = key_of(event->index, place.id);

	if (!hashmap__get(&counts->row_by_key, key)) {
		bool takes_turns = options->is_hybrid && reading->cpu < 0;

		vec__push(&counts->rows,
			  { event, options, place,
			    .core_kinds = takes_turns ? count_core_kinds(counts, options) : 0 });
		hashmap__set(&counts->row_by_key, key, counts->rows.len);
	}

	size_t row = hashmap__get(&counts->row_by_key, key) - 1;

	counts->rows.items[row].cpus +=
		!hashmap__get(&counts->counted_cpus, key_of(row, reading->cpu));
	hashmap__set(&counts->counted_cpus, key_of(row, reading->cpu), true);
	return row;
}

/*
 * An event that could not be opened has a row wherever it would have been counted. One whose PMU is
 * on none of the target's CPUs has a row among the sums.
 */
static void add_uncounted(struct results *counts, const struct event *event)
{
	const struct count_scope *scope = counts->scope;
	bool by_thread = scope->aggregation == PER_THREAD;

	if (scope->aggregation == AGGREGATE_ALL)
		add_counter(counts, &(struct reading){ event, -1, .tid = -1 });
	else if (options_of(counts, event->index)->unsupported)
		vec__for_each(id, by_thread ? &scope->target->tids : &scope->target->cpus)
			add_counter(counts,
				    &(struct reading){ event, by_thread ? -1 : *id, .tid = *id });
}

/* Each counter is scaled separately, since multiplexing may differ between CPUs. */
static void add_gain(struct results *counts, struct reading_state *state,
		     struct counter_reading now)
{
	struct counter_reading gain = counter_reading__since(now, state->latest);
	struct count *row = &counts->rows.items[state->row];
	bool scales = counts->scope->scale && row->core_kinds < 2;

	state->latest = now;
	row->sum.value += scales ? counter_reading__scaled(gain) : (double)gain.value;
	row->sum.enabled += gain.enabled;
	row->sum.running += gain.running;
}

static void end_run(const struct results *counts, struct count *row)
{
	struct count_sum sum = row->sum;

	/* Scaling each kind of core to the whole time would count that time more than once. */
	if (row->core_kinds > 1) {
		sum.enabled = max(sum.enabled / row->core_kinds, sum.running);
		if (counts->scope->scale)
			sum.value = counter_reading__scaled((struct counter_reading){
				(u64)sum.value, sum.enabled, sum.running });
	}
	if (sum.running || !sum.enabled)
		stats__add(&row->value, sum.value);
	stats__add(&row->enabled, (double)sum.enabled);
	stats__add(&row->running, (double)sum.running);
	row->sum = (struct count_sum){};
}

void results__add_run(struct results *counts, const reading_vec *readings, u64 elapsed_ns)
{
	bool is_first = !counts->rows.len;

	for (size_t i = 0; i < readings->len; i++) {
		if (i == counts->states.len)
			vec__push(&counts->states,
				  { .row = add_counter(counts, &readings->items[i]) });
		add_gain(counts, &counts->states.items[i], readings->items[i].total);
	}
	if (is_first)
		vec__for_each(event, &counts->scope->selection->events.all)
			add_uncounted(counts, *event);
	vec__for_each(row, &counts->rows)
		end_run(counts, row);
	stats__add(&counts->elapsed, (double)max(elapsed_ns, 1) / 1e9);
}

void results__clear(struct results *counts)
{
	vec__for_each(row, &counts->rows)
		row->value = row->enabled = row->running = (struct stats){};
	counts->elapsed = counts->user = counts->system = (struct stats){};
}

void results__free(struct results *counts)
{
	vec__free(&counts->rows);
	vec__free(&counts->states);
	hashmap__free(&counts->row_by_key);
	hashmap__free(&counts->counted_cpus);
}
