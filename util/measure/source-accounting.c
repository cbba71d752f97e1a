// SPDX-License-Identifier: GPL-2.0-or-later
/* Counts the samples of a source, and the records that were lost. */
#include "measure/source.h"

#include "measure/deferred-values.h"
#include "sys/kernel.h"

static void count_records(struct source *source)
{
	struct cursor stream = cursor__of(source->batch.data, source->batch.len);
	struct record record;

	while (record__read(&stream, source__events(source), &record)) {
		source->latest_time = max(source->latest_time, record.time);
		if (record.type != PERF_RECORD_SAMPLE) {
			losses__add(&source->losses, &record);
			if (!target__has_cpus(source->target))
				setuid_watch__note(&source->setuid, &record);
			continue;
		}
		source->samples++;
		if (record.event && event__is_unwound(record.event))
			stack_prefault__note_sample(&source->stack_prefault, &record);
		if (!source->first_sample_time || record.time < source->first_sample_time)
			source->first_sample_time = record.time;
		source->last_sample_time = max(source->last_sample_time, record.time);
	}
}

static void add_lost_count(struct source *source, const struct event *event, u64 id, u64 lost)
{
	if (event__records_hits(event))
		source->losses.hits += lost;
	if (lost)
		lost_samples_record__encode(
			&(struct record_maker){ &source->batch, event, .id = id }, lost);
}

/* Each counter has a record of its own, so that a reader can tell the CPU. */
static void add_lost_counts(struct source *source)
{
	vec__for_each(counter, &source->counters.all) {
		u64 id = 0, lost = counter__lost(counter, &id);

		add_lost_count(source, counter->event, id, lost);
	}
	vec__for_each(event, &source->selection->events.all) {
		if (source->selection->deferred)
			add_lost_count(source, *event, 0,
				       deferred_values__lost(source->selection->deferred, *event));
		source->losses.has_hits |= event__records_hits(*event);
		source->losses.hits_are_uncounted |=
			event__records_hits(*event) && !counters__count_losses(*event);
	}
}

/* These come after count_records(): a larger ring buffer is no remedy for a missed kprobe hit. */
static void add_missed_counts(struct source *source)
{
	vec__for_each(event, &source->selection->events.all) {
		u64 missed = kprobe_audit__missed(&source->audit, *event);

		if (missed)
			lost_samples_record__encode(
				&(struct record_maker){ &source->batch, .event = *event }, missed);
	}
}

/*
 * The kernel ends a CPU's counters when it goes offline, and a new CPU has none. A LOST record at
 * the end makes readers take all since its last record for a gap.
 */
static void add_new_cpus(struct source *source)
{
	struct record_maker maker = source__maker(source, source->latest_time + 1);

	if (source->module_uevents >= 0)
		kernel__read_uevents(source->module_uevents, &source->new_cpus);
	vec__for_each(cpu, &source->new_cpus) {
		if (source->target->cpu_list && !vec__contains(&source->target->cpus, *cpu))
			continue;
		maker.cpu = *cpu;
		lost_record__encode(&maker, 1);
		source->losses.unrecorded_cpu = *cpu + 1;
	}
}

void source__account_batch(struct source *source)
{
	if (source->run.ended)
		add_lost_counts(source);
	count_records(source);
	if (source->run.ended) {
		add_missed_counts(source);
		add_new_cpus(source);
	}
}
