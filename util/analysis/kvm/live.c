// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Events wait until their table is due. The ring buffers are drained one after another, so a thread
 * that moves between CPUs may have an earlier event in a later batch. And a loss is reported only
 * with its CPU's next record, so the counters are asked for it first.
 */
#include "analysis/kvm/live.h"

#include <time.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "analysis/kvm/table.h"
#include "base/clock.h"
#include "measure/live.h"

#define POLL_MS 40
#define CLEAR_SCREEN "\033[H\033[2J"

struct waiting_event {
	struct kvm_event event;
	u64 serial; /* keeps the order of those with one time */
};

struct kvm_live {
	const struct kvm_live_options *options;
	struct live live;
	struct kvm_decoder decoder;
	struct kvm_timing timing;
	VEC(struct waiting_event) waiting;
	u64 serial;
	u64 settled_time; /* no event before this is still to come */
	u64_vec lost;	  /* by counter, at the last table */
	u64 shown_losses;
};

static void hold_event(void *context, const struct kvm_event *event)
{
	struct kvm_live *run = context;

	vec__push(&run->waiting, { *event, run->serial++ });
}

/* Neither the events nor their names hold ids of the session. */
static void forget_ids(void *decoder UNUSED)
{
}

static int compare_waiting(const void *left, const void *right)
{
	const struct waiting_event *a = left, *b = right;

	return compare(a->event.time, b->event.time) ?: compare(a->serial, b->serial);
}

static void release_events(struct kvm_live *run)
{
	size_t kept = 0;

	vec__sort(&run->waiting, compare_waiting);
	vec__for_each(waiting, &run->waiting) {
		if (waiting->event.time <= run->settled_time)
			kvm_timing__add(&run->timing, &waiting->event);
		else
			run->waiting.items[kept++] = *waiting;
	}
	run->waiting.len = kept;
}

/* Returns how many records have been lost since the last call. */
static u64 find_losses(struct kvm_live *run)
{
	const struct source *source = &run->live.source;
	struct gaps *gaps = &run->live.session.gaps;
	u64 id, total = 0, before = run->shown_losses;

	vec__resize(&run->lost, source->counters.all.len);
	for (size_t i = 0; i < run->lost.len; i++) {
		const struct counter *counter = &source->counters.all.items[i];
		u64 lost = counter__lost(counter, &id);

		if (lost > run->lost.items[i])
			gaps__add_unreported(gaps, counter->cpu, source->latest_time + 1);
		total += run->lost.items[i] = lost;
	}
	run->shown_losses = max(total, source->losses.in_rings);
	return run->shown_losses - before;
}

static void print_time_of_day(struct rows *rows)
{
	u64 now = clock__read(CLOCK_REALTIME);
	time_t seconds = (time_t)(now / 1000000000);
	struct tm local = {};

	localtime_r(&seconds, &local);
	rows__label(rows, "%s", isatty(STDOUT_FILENO) ? CLEAR_SCREEN : "");
	ROWS_CELL(rows, "time", AS_TIME(now), "%02d:%02d:%02d.%06" PRIu64, local.tm_hour,
		  local.tm_min, local.tm_sec, now % 1000000000 / 1000);
}

static struct error *print_interval(struct kvm_live *run)
{
	struct analysis output = { .rows.is_json = run->options->is_json };
	u64 lost = find_losses(run);

	release_events(run);
	output.broken_pairs = run->timing.broken_pairs;
	rows__start(&output.rows);
	print_time_of_day(&output.rows);
	rows__label(&output.rows, "%s", run->timing.slow.len ? "\n" : "");

	struct error *err = kvm_table__print(&run->timing, &output.rows) ?:
				    analysis__finish_output(&output, lost);

	rows__free(&output.rows);
	kvm_timing__reset(&run->timing);
	return err;
}

static struct error *read_interval(struct kvm_live *run)
{
	const struct source *source = &run->live.source;
	u64 due = clock__now() + run->options->interval_ns;

	do {
		run->settled_time = source->latest_time;
		TRY(live__next_batch(&run->live));
	} while (!source->run.ended && clock__now() < due);
	if (source->run.ended)
		run->settled_time = UINT64_MAX;
	return NULL;
}

static void kvm_live__close(struct kvm_live *run)
{
	vec__free(&run->waiting);
	vec__free(&run->lost);
	kvm_timing__free(&run->timing);
	kvm_decoder__free(&run->decoder);
	live__close(&run->live);
}

struct error *kvm_live__run(struct measure_setup *setup, const struct kvm_live_options *options)
{
	GUARD(kvm_live__close)
	struct kvm_live run = {
		options,
		.decoder = { &run.live.session, options->stat.subject, hold_event,
			     .context = &run },
		.timing = { &options->stat, &run.live.session.gaps, .names = &run.decoder.names },
	};
	struct consumer consumer = kvm_decoder__consumer(&run.decoder);
	u64 tables = 0;

	consumer.forget_ids = forget_ids;
	TRY(live__start(&run.live, setup, &(struct session_options){ .globals = setup->globals },
			POLL_MS));
	TRY(kvm_decoder__check(&run.decoder, options->stat.has_vcpu));
	TRY(live__attach(&run.live, consumer));
	do {
		TRY(read_interval(&run));
		TRY(print_interval(&run));
	} while (!run.live.source.run.ended && ++tables != options->iterations);
	return NULL;
}
