// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/results.h"

#include <unistd.h>

struct sum {
	double value;
	u64 enabled, running;
	bool has_counter;
};

/* Sums are kept by event and then by CPU number. */
static size_t sums_per_event(const struct results *counts)
{
	return counts->per_cpu ? *vec__last(&counts->target->cpus) + 1 : 1;
}

static struct sum *sum_of(const struct results *counts, struct sum *sums, const struct event *event,
			  int cpu)
{
	return &sums[event->index * sums_per_event(counts) + (counts->per_cpu ? cpu : 0)];
}

/* Each counter is scaled separately, since multiplexing may differ between CPUs. */
static struct error *read_counters(struct results *counts, const struct counters *counters,
				   struct sum *sums)
{
	vec__resize(&counts->latest, counters->all.len);
	vec__for_each(counter, &counters->all) {
		struct counter_reading *latest =
			&counts->latest.items[counter - counters->all.items];
		struct sum *sum = sum_of(counts, sums, counter->event, counter->cpu);
		/* A pinned event that has lost its counter reads as empty. */
		struct counter_reading now = *latest;

		if (read(counter->fd, &now, sizeof(now)) < 0)
			return error__system("cannot read the count of '%s'", counter->event->name);

		struct counter_reading gain = counter_reading__since(now, *latest);

		*latest = now;
		sum->value += counts->scale ? counter_reading__scaled(gain) : (double)gain.value;
		sum->enabled += gain.enabled;
		sum->running += gain.running;
		sum->has_counter = true;
	}
	return NULL;
}

static void add_rows(struct results *counts, const struct event *event, struct sum *sums)
{
	const struct event_options *options = &counts->selection->options.items[event->index];

	if (!counts->per_cpu) {
		vec__push(&counts->rows, { .event = event, .options = options, .cpu = -1 });
		return;
	}
	vec__for_each(cpu, &counts->target->cpus)
		if (options->unsupported || sum_of(counts, sums, event, *cpu)->has_counter)
			vec__push(&counts->rows,
				  { .event = event, .options = options, .cpu = *cpu });
}

struct error *results__add_run(struct results *counts, const struct counters *counters)
{
	const struct event_list *events = &counts->selection->events;
	AUTO_FREE struct sum *sums =
		xcalloc(events->all.len * sums_per_event(counts) + 1, sizeof(*sums));

	TRY(read_counters(counts, counters, sums));
	if (!counts->rows.len)
		vec__for_each(event, &events->all)
			add_rows(counts, *event, sums);
	vec__for_each(row, &counts->rows) {
		const struct sum *sum = sum_of(counts, sums, row->event, row->cpu);

		if (sum->running || !sum->enabled)
			stats__add(&row->value, sum->value);
		stats__add(&row->enabled, (double)sum->enabled);
		stats__add(&row->running, (double)sum->running);
	}
	return NULL;
}

void results__clear(struct results *counts)
{
	counts->rows.len = 0;
	counts->elapsed = counts->user = counts->system = (struct stats){};
}

void results__free(struct results *counts)
{
	vec__free(&counts->rows);
	vec__free(&counts->latest);
}
