// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kvm/live.h"

#include <time.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "analysis/kvm/table.h"
#include "base/clock.h"
#include "measure/live.h"

#define POLL_MS 40
#define CLEAR_SCREEN "\033[H\033[2J"

struct kvm_live {
	const struct kvm_live_options *options;
	struct live live;
	struct kvm_decoder decoder;
	struct kvm_timing timing;
	u64 shown_losses;
};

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
	u64 lost = run->live.session.gaps.lost - run->shown_losses;

	run->shown_losses += lost;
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
		TRY(live__next_batch(&run->live));
	} while (!source->run.ended && clock__now() < due);
	return NULL;
}

static void kvm_live__close(struct kvm_live *run)
{
	kvm_timing__free(&run->timing);
	kvm_decoder__free(&run->decoder);
	live__close(&run->live);
}

struct error *kvm_live__run(struct measure_setup *setup, const struct kvm_live_options *options)
{
	GUARD(kvm_live__close)
	struct kvm_live run = {
		options,
		.decoder = { &run.live.session, options->stat.subject, kvm_timing__add,
			     .context = &run.timing },
		.timing = { &options->stat, &run.live.session.gaps, .names = &run.decoder.names },
	};
	struct consumer consumer = kvm_decoder__consumer(&run.decoder);
	u64 tables = 0;

	consumer.forget_ids = consumer__keeps_no_ids;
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
