// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/latency.h"

#include "analysis/latency/bpf-pairing.h"
#include "analysis/latency/record-pairing.h"
#include "base/clock.h"
#include "io/log.h"
#include "measure/live.h"
#include "output/live-output.h"

#define POLL_MS 40
#define SECOND 1000000000ULL
/* The kernel's maps are emptied at least this often, so that they do not fill up. */
#define TAKING_INTERVAL SECOND

struct latency {
	const struct latency_plan *plan;
	const struct latency_options *options;
	struct live live;
	struct latency_table table;
	struct value_printer values;
	struct bpf_pairing bpf;
	struct record_pairing records;
	bool uses_bpf;

	struct live_output output;
	struct rows rows;
	u64 started, interval_start, interval_end, next_taking;
	struct event_handler *timer;
	bool interval_is_over;
	u64 lost_tail_calls, reentered, unfinished;
};

static void latency__close(struct latency *run)
{
	live__close(&run->live);
	bpf_pairing__close(&run->bpf);
	record_pairing__free(&run->records);
	value_printer__free(&run->values);
	latency_table__free(&run->table);
	rows__free(&run->rows);
	live_output__close(&run->output);
}

static struct error *choose_pairing(struct latency *run)
{
	AUTO_ERROR struct error *err =
		run->options->bpf == CHOICE_NO ? NULL : bpf_pairing__load(&run->bpf);

	run->uses_bpf = run->options->bpf != CHOICE_NO && !err;
	if (run->uses_bpf)
		return bpf_pairing__select(&run->bpf);
	if (run->options->bpf == CHOICE_YES)
		return error__prefix(take(err), "cannot time with BPF");
	if (err)
		log__info("Timing by probe records, which costs more than BPF: %s", err->message);
	bpf_pairing__close(&run->bpf);
	return record_pairing__open(&run->records);
}

static struct error *open_output(struct latency *run)
{
	if (run->options->page) {
		run->rows = (struct rows){ .is_json = true, .is_kept = true };
		return NULL;
	}
	TRY(live_output__open(&run->output, run->options->output));
	run->live.source.output = &run->output.backlog;
	run->rows = (struct rows){ run->options->is_json, .output = &run->output };
	return NULL;
}

/* The counts are taken first, so that the batch has all the messages that they need. */
static struct error *before_drain(void *context)
{
	struct latency *run = context;
	bool has_ended = run->live.source.run.ended;
	u64 now = clock__now();

	run->interval_is_over = has_ended || now >= run->interval_end;
	if (run->interval_is_over)
		run->interval_end = now;
	if (!run->uses_bpf || (!run->interval_is_over && now < run->next_taking))
		return NULL;
	run->next_taking = now + TAKING_INTERVAL;
	return bpf_pairing__take(&run->bpf, has_ended);
}

static struct error *start(struct latency *run)
{
	struct measure_setup *setup = run->plan->setup;
	struct source *source = &run->live.source;
	bool is_workload = target__is_workload(&setup->target);

	source->stdout_is_taken =
		(run->options->is_json || run->options->page) && !run->options->output;
	source->needs_no_symbols = !latency_plan__shows_values(run->plan);
	source->before_drain = before_drain;
	source->context = run;
	TRY(live__open(&run->live, setup, &(struct session_options){ .globals = setup->globals },
		       POLL_MS));
	TRY(open_output(run));
	run->started = run->interval_end = clock__now();
	TRY(run->uses_bpf ? bpf_pairing__start(&run->bpf, source) : NULL);
	TRY(source__start(source));
	run->next_taking = run->started + TAKING_INTERVAL;
	run->timer = event_loop__add_timer(&source->run.loop, NO_DEADLINE, NULL, NULL);
	if (!is_workload && !*setup->target.command) {
		struct buf *notes = log__copy_to(NULL);

		log__info("Timing; Ctrl-C ends it.");
		log__copy_to(notes);
	}
	return live__attach(&run->live, run->uses_bpf ? bpf_pairing__consumer(&run->bpf) :
							record_pairing__consumer(&run->records));
}

/* Intervals keep to the clock, however long printing takes. */
static void begin_interval(struct latency *run)
{
	u64 length = run->options->interval;

	run->interval_start = run->interval_end;
	run->interval_end = length ? run->interval_start + length -
					     (run->interval_start - run->started) % length :
				     NO_DEADLINE;
	run->timer->deadline = run->interval_end;
	rows__start(&run->rows);
	if (run->plan->has_threshold)
		rows__begin_table(&run->rows, "slow_calls");
}

static struct error *end_interval(struct latency *run)
{
	struct rows *rows = &run->rows;
	u64 end = run->interval_end - run->started;

	if (run->plan->has_threshold)
		rows__end_table(rows);
	if (!run->uses_bpf && run->live.source.run.ended)
		record_pairing__finish(&run->records);
	vec__for_each(row, &run->table.rows) {
		run->lost_tail_calls += row->lost_tail_calls;
		run->reentered += row->reentered;
		run->unfinished += row->unfinished;
	}
	if (run->values.has_printed || run->interval_start != run->started)
		rows__label(rows, "\n");
	ROWS_VALUE(rows, "method", run->uses_bpf ? "bpf" : "records");
	ROWS_VALUE(rows, "start_ns", run->interval_start - run->started);
	ROWS_VALUE(rows, "end_ns", end);
	if (run->options->interval)
		rows__label(rows, "# %.3f s\n", (double)end / SECOND);
	TRY(latency_table__print(&run->table, run->options->has_histograms, rows));
	return rows__finish(rows);
}

static struct error *measure(struct latency *run)
{
	do {
		begin_interval(run);
		do {
			TRY(live__next_batch(&run->live));
			bpf_pairing__add_to_table(&run->bpf);
			if (!run->options->page)
				TRY(live_output__send(&run->output, &run->rows.out));
		} while (!run->interval_is_over);
		TRY(end_interval(run));
	} while (!run->live.source.run.ended);
	return NULL;
}

/* Returns the first reason why the results are not whole, and warns of any others. */
static struct error *explain_losses(const struct latency *run)
{
	const struct pairing_counters *counters = &run->bpf.counters;
	const struct {
		u64 count;
		const char *noun, *what;
	} losses[] = {
		{ run->lost_tail_calls, "call",
		  "went untimed, by a tail call into code where a return probe could crash the program. --follow-tail-calls takes that risk" },
		{ run->reentered, "call",
		  "went untimed, as part of an earlier one that led to the function again by tail calls" },
		{ counters->without_room + run->records.without_room, "call",
		  "found too many others in progress or unfinished. Raise --max-pending" },
		{ counters->uncounted, "call",
		  "went uncounted, since the durations and the values of --by were too varied" },
		{ counters->without_frame, "hit",
		  "went unpaired, since the memory of a goroutine could not be read" },
		{ counters->without_key + run->records.without_key, "span",
		  "went untimed, since the key could not be read: it was behind a bad pointer, or in a page that was not in memory" },
		{ run->bpf.unlabelled, "call",
		  "lost the values of --by, which came too fast. Use a larger --mmap-pages" },
		{ counters->lost_messages, "slow call",
		  "came too fast to be printed, though not to be counted. Raise --slower-than or --mmap-pages" },
		{ run->records.across_gaps, "call",
		  "ran while records were lost, and had to be left out" },
	};
	struct error *first = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		struct error *err =
			losses[i].count ?
				error__new("%" PRIu64 " %s%s %s.", losses[i].count, losses[i].noun,
					   plural(losses[i].count), losses[i].what) :
				NULL;

		if (first || run->plan->setup->request.options.inexact)
			log__warn_error(err);
		else
			first = error__append(err, " --inexact accepts the result.");
	}
	return first;
}

struct error *latency__run(const struct latency_plan *plan, const struct latency_options *options)
{
	GUARD(latency__close)
	struct latency run = {
		plan,
		options,
		.table.plan = plan,
		.values = { plan, &run.table, &run.live.session, &run.rows,
			    .max_stack = options->max_stack,
			    .slowest = options->page ? &options->page->slowest : NULL },
		.bpf.values = &run.values,
		.records.values = &run.values,
	};
	const struct probe_options *probing = &plan->setup->request.options;

	TRY(choose_pairing(&run));
	TRY(start(&run));
	TRY(measure(&run));
	source__stop_command(&run.live.source);
	if (options->page)
		options->page->results = buf__detach(&run.rows.out);
	else
		TRY(backlog__flush(&run.output.backlog));
	if (run.unfinished && (probing->uretprobe || probing->timing.follows_all_tail_calls))
		log__warn(
			"unfinished calls may have returned: the kernel's return probes stop 64 calls deep");

	struct error *outcome = source__outcome(&run.live.source, probing->inexact);
	struct error *losses = explain_losses(&run);

	if (losses)
		log__error(outcome);
	return losses ?: outcome;
}
