/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One workload, counted or sampled by the code that serves stat and trace. No cache is used, and
 * closing the measurement removes its probes. It owns all that it holds, and must not move.
 */
#pragma once

#include "measure/live.h"
#include "selftest/workloads.h"

struct seen_sample {
	u32 location;
	u64 address;		   /* of the data, if ->setup.sampling asks for it */
	u64 value;		   /* of ->field */
	size_t first_frame, depth; /* in ->frames */
};

struct measurement {
	/* A check may set these between the opening and the run. */
	struct measure_setup setup;
	struct wanted_field field; /* text is read as a number */
	int bpf_program;	   /* a descriptor, which it takes over; or -1 */

	struct workload_facts *facts;
	VEC(struct seen_sample) samples; /* in time order */
	u32_vec frames;
	struct buf finding; /* what the check has seen, if it passes */

	struct global_options globals;
	struct live live;
	int pid, start; /* the workload's, and a pipe on which it waits */
};

#define AUTO_MEASUREMENT GUARD(measurement__close)

void measurement__open(struct measurement *measurement, unsigned int verbose);
/* One of these two can be called, once. @event is as for -e, and may be NULL if there is a probe.
 */
struct error *measurement__count(struct measurement *measurement, workload_function *workload,
				 const char *event, u64 *count);
struct error *measurement__sample(struct measurement *measurement, workload_function *workload,
				  const char *event);
void measurement__close(struct measurement *measurement);

/* The rest is for after sampling. */
const struct location *measurement__resolve(struct measurement *measurement, u32 location);
/* Whether a sample is of a fault in the workload's fresh pages. */
bool measurement__is_in_pages(const struct measurement *measurement,
			      const struct seen_sample *sample);

/* These note what they have found, or fail. @what is a plural, such as "hits". */
struct error *measurement__expect(struct measurement *measurement, const char *what, u64 found,
				  u64 least, u64 most);
/* There are @count samples, whose values are @first, @first + @step and so on. */
struct error *measurement__expect_values(struct measurement *measurement, size_t count, u64 first,
					 u64 step);
