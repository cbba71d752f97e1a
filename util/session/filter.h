/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which samples the user wants to see. A filter starts zeroed and owns what it has parsed. */
#pragma once

#include "base/options.h"
#include "data/recording.h"
#include "data/sample.h"
#include "symbol/location.h"

/* Each is the text of an option, or NULL. */
struct filter_options {
	const char *comms, *dsos, *symbols, *pids, *tids, *cpus, *times;
};

#define FILTER_OPTIONS(options, comms_letter, dsos_letter, cpu_letter)                             \
	OPT_STRING(comms_letter, "comms", &(options)->comms, "names", "only these commands"),      \
		OPT_STRING(dsos_letter, "dsos", &(options)->dsos, "names", "only these binaries"), \
		OPT_STRING('S', "symbols", &(options)->symbols, "names", "only these functions"),  \
		OPT_STRING(0, "pid", &(options)->pids, "pids", "only these processes"),            \
		OPT_STRING(0, "tid", &(options)->tids, "tids", "only these threads"),              \
		OPT_STRING(cpu_letter, "cpu", &(options)->cpus, "list", "only these CPUs"),        \
		OPT_STRING(0, "time", &(options)->times, "ranges",                                 \
			   "only these times, as START,STOP")

struct time_range {
	u64 first, last;
};

struct filter {
	bool is_active;
	struct intern_table comms, dsos, symbols;
	int_vec pids, tids, cpus;
	VEC(struct time_range) times;
	VEC(u8) by_comm, by_location; /* verdicts so far */
};

enum verdict {
	VERDICT_NONE,
	VERDICT_SHOWN,
	VERDICT_HIDDEN,	 /* it still counts towards the total that shares are taken of */
	VERDICT_OUTSIDE, /* of the chosen times or CPUs, as if it had not been recorded */
};

struct error *filter__parse(struct filter *filter, const struct filter_options *options,
			    const struct recording *recording);
/* Judges by task, time and CPU alone, which records of all kinds have. */
enum verdict filter__judge_task(struct filter *filter, const struct threads *threads,
				const struct thread *thread, const struct sample *sample);
enum verdict filter__judge_location(struct filter *filter, struct locations *locations, u32 id);
void filter__free(struct filter *filter);
