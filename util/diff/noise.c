// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/noise.h"

#include <math.h>

/* The two-sided quantile of the normal distribution. */
#define Z 2.576
#define SINGLE_RUN_RATIO 1.25
/* The assumed spread counts as much as so many more runs, which steadies the estimate from few. */
#define ASSUMED_RUNS 3
/* This share of the total is added to each cost, so that a cost of 0 has a logarithm. */
#define COST_OFFSET 0.01

/* Welford's running mean and sum of squared deviations. */
struct moments {
	double count, mean, squares;
};

static void moments__add(struct moments *moments, double value)
{
	double step = value - moments->mean;

	moments->mean += step / ++moments->count;
	moments->squares += step * (value - moments->mean);
}

/* Z for Student's t, by its series in 1/freedom. It is within 2% from 4 degrees of freedom on. */
static double t_quantile(double freedom)
{
	double z2 = Z * Z;

	return Z *
	       (1 + (z2 + 1) / (4 * freedom) + ((5 * z2 + 16) * z2 + 3) / (96 * freedom * freedom) +
		(((3 * z2 + 19) * z2 + 17) * z2 - 15) / (384 * pow(freedom, 3)));
}

/*
 * How far the means may lie apart by chance, in a t-test with pooled variance. @sampling and
 * @assumed are standard deviations of one run; the first is also the least that is believed.
 */
static double margin_of(const struct moments *sides, double sampling, double assumed)
{
	const struct moments *old = &sides[SIDE_OLD], *new = &sides[SIDE_NEW];
	double freedom = old->count + new->count - 2, prior = fmax(sampling, assumed);
	double variance = (ASSUMED_RUNS * prior * prior + old->squares + new->squares) /
			  (ASSUMED_RUNS + freedom);
	double bound = freedom ? t_quantile(ASSUMED_RUNS + freedom) * sqrt(variance) : Z * prior;

	return fmax(bound, Z * sampling) * sqrt(1 / old->count + 1 / new->count);
}

static struct weight sum(const struct observations *runs, const struct weight *weights)
{
	struct weight total = {};

	for (size_t i = 0; i < runs->runs; i++)
		weight__add(&total, weights[i]);
	if (runs->resolution)
		total.samples = max(total.samples, total.period / runs->resolution);
	return total;
}

/* Between single runs, this is the two-proportion z-test. */
struct change noise__test_share(const struct observations *sides)
{
	struct moments shares[SIDE_COUNT] = {};
	double samples[SIDE_COUNT];

	for (int side = 0; side < SIDE_COUNT; side++) {
		const struct observations *runs = &sides[side];

		for (size_t i = 0; i < runs->runs; i++)
			if (runs->totals[i].period)
				moments__add(&shares[side], (double)runs->own[i].period /
								    (double)runs->totals[i].period);
		samples[side] = (double)sum(runs, runs->totals).samples;
	}

	const struct moments *old = &shares[SIDE_OLD], *new = &shares[SIDE_NEW];

	if (!old->count || !new->count)
		return (struct change){ 100, true };

	double pooled = (old->mean * samples[SIDE_OLD] + new->mean *samples[SIDE_NEW]) /
			(samples[SIDE_OLD] + samples[SIDE_NEW]);
	double variance =
		fmax(pooled * (1 - pooled), 0) * (1 / samples[SIDE_OLD] + 1 / samples[SIDE_NEW]);
	double margin = margin_of(shares, sqrt(variance / (1 / old->count + 1 / new->count)), 0);

	return (struct change){ 100 * margin, fabs(new->mean - old->mean) <= margin };
}

/*
 * The numbers of samples are taken as Poisson counts. If the costs are equal, the variance of their
 * difference is the sum of those counts times the product of what a sample costs on each side.
 */
static double sampling_error(const struct observations *sides, const s64 *factors)
{
	double samples = 0, product = 1;

	for (int side = 0; side < SIDE_COUNT; side++) {
		const struct observations *runs = &sides[side];
		struct weight own = sum(runs, runs->own);
		struct weight typical = own.samples ? own : sum(runs, runs->totals);

		samples += (double)own.samples;
		product *= (double)typical.period / (double)typical.samples *
			   (double)factors[side] / (double)runs->runs;
	}
	return sqrt(samples * product);
}

/* Load multiplies a cost, so its logarithm varies alike on both sides. */
struct change noise__test_cost(const struct observations *sides, const s64 *factors, bool varies)
{
	const struct observations *old = &sides[SIDE_OLD];
	double total = (double)sum(old, old->totals).period / (double)old->runs *
		       (double)max(factors[SIDE_OLD], 1);
	double offset = fmax(total * COST_OFFSET, 1);
	struct moments costs[SIDE_COUNT] = {}, logs[SIDE_COUNT] = {};

	for (int side = 0; side < SIDE_COUNT; side++) {
		for (size_t i = 0; i < sides[side].runs; i++) {
			double cost = (double)sides[side].own[i].period * (double)factors[side];

			moments__add(&costs[side], cost + offset);
			moments__add(&logs[side], log(cost + offset));
		}
	}

	double before = costs[SIDE_OLD].mean, after = costs[SIDE_NEW].mean;
	double by_sampling = Z * sampling_error(sides, factors);
	double by_runs = margin_of(logs, 0, varies ? log(SINGLE_RUN_RATIO) / (Z * M_SQRT2) : 0);
	double percent = 100 / fmax(total, 1), spread = expm1(by_runs) * before;

	/* A measured spread has that of sampling in it, and the assumed one does not. */
	if (logs[SIDE_OLD].count + logs[SIDE_NEW].count == SIDE_COUNT) {
		double margin = hypot(by_sampling, expm1(by_runs) * fmin(before, after));

		return (struct change){ percent * margin, fabs(after - before) <= margin };
	}
	return (struct change){ percent * fmax(by_sampling, spread),
				fabs(after - before) <= by_sampling ||
					fabs(logs[SIDE_NEW].mean - logs[SIDE_OLD].mean) <=
						by_runs };
}
