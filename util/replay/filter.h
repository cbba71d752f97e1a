/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which samples the user wants to see. A filter starts zeroed and owns what it has parsed. */
#pragma once

#include "data/recording.h"
#include "data/sample.h"
#include "replay/future-comms.h"
#include "replay/options.h"
#include "resolve/location.h"

struct time_range {
	u64 first, last;
};

struct filter {
	bool is_active, picks_code, with_clones;
	/* May be set: a sample also passes if one of so many of its innermost frames does. */
	size_t depth;
	bool by_last_name; /* may be set: all the samples of a thread go by the last name that it
			      has */
	struct intern_table comms, dsos, symbols;
	int_vec pids, tids, cpus;
	VEC(struct time_range) times;
	struct future_comms future;
	VEC(u8) by_comm, by_task, by_location; /* verdicts so far */
};

enum verdict {
	VERDICT_NONE,
	VERDICT_SHOWN,
	VERDICT_HIDDEN,	 /* it still counts towards the total that shares are taken of */
	VERDICT_OUTSIDE, /* of the chosen times or CPUs, as if it had not been recorded */
};

/* Whether the whole recording must have been read before the filter is parsed. */
bool filter__looks_ahead(const struct filter_options *options);
struct error *filter__parse(struct filter *filter, const struct filter_options *options,
			    const struct recording *recording);
/* Before the records of a file, or of each batch, are replayed. */
void filter__start_pass(struct filter *filter, struct recording *recording);
/* Judges by task, time and CPU alone, which records of all kinds have. */
enum verdict filter__judge_task(struct filter *filter, struct threads *threads,
				struct thread *thread, const struct sample *sample);
enum verdict filter__judge_location(struct filter *filter, struct locations *locations, u32 id);
void filter__free(struct filter *filter);
