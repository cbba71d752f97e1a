// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/comparison.h"

#include <math.h>

#include "base/text.h"
#include "elf/demangle.h"

/* z squared for a two-sided test at 99% confidence (z = 2.576). */
#define NOISE_LIMIT_SQUARED 6.635

struct error *comparison__parse(void *value, const char *text)
{
	static const char *const words[] = { "delta-abs", "delta", "ratio" };
	struct comparison_options *options = value;
	AUTO_FREE char *copy = xstrdup(text);
	char *second = strchr(copy, ',');
	u64 weights[SIDE_COUNT];

	for (options->compute = 0; options->compute < ARRAY_SIZE(words); options->compute++)
		if (streq(text, words[options->compute]))
			return NULL;
	if (second)
		*second++ = '\0';
	if (!second || !starts_with(copy, "wdiff:") ||
	    !text__to_u64(strchr(copy, ':') + 1, &weights[SIDE_OLD]) ||
	    !text__to_u64(second, &weights[SIDE_NEW]) || weights[SIDE_OLD] > INT32_MAX ||
	    weights[SIDE_NEW] > INT32_MAX)
		return error__usage(
			"-c takes delta-abs, delta, ratio or wdiff:OLD,NEW with two whole weights, not '%s'",
			text);
	options->weights[SIDE_OLD] = (s64)weights[SIDE_OLD];
	options->weights[SIDE_NEW] = (s64)weights[SIDE_NEW];
	return NULL;
}

static void add_side(struct comparison *comparison, enum side side)
{
	const struct table *table = comparison->tables[side];
	const struct column *symbol = columns__find(table->hist->columns, "symbol");
	AUTO_BUF struct buf key = {};
	u32 id;

	vec__for_each(row, &table->rows) {
		if (row->event != comparison->events[side])
			continue;
		key.len = 0;
		vec__for_each(column, &table->hist->columns->all) {
			if (column->type->metric)
				continue;

			const char *text = table__text(table, row, column);

			buf__add(&key, text,
				 column == symbol ? demangle__length_without_clone(text) :
						    strlen(text));
			buf__putc(&key, '\0');
		}
		if (intern__insert(&comparison->keys, key.data, key.len, &id))
			vec__push(&comparison->pairs,
				  { .cells = intern__get(&comparison->keys, id) });
		weight__add(&comparison->pairs.items[id].weights[side],
			    (struct weight){ row->metrics[METRIC_PERIOD],
					     row->metrics[METRIC_SAMPLES] });
	}
}

/* A two-proportion z-test, which takes the samples as independent. */
static bool is_share_noise(const double *shares, const struct weight *totals)
{
	double old = (double)totals[SIDE_OLD].samples, new = (double)totals[SIDE_NEW].samples;
	double pooled = (shares[SIDE_OLD] * old + shares[SIDE_NEW] * new) / (old + new);
	double change = shares[SIDE_NEW] - shares[SIDE_OLD];

	return change * change <= NOISE_LIMIT_SQUARED * pooled * (1 - pooled) * (1 / old + 1 / new);
}

/*
 * Tests whether two costs, each a period times its factor, are equal. The numbers of samples are
 * taken as Poisson counts. If the costs are equal, the variance of their difference is the sum of
 * those counts times the product of what a sample costs on each side.
 */
static bool is_cost_noise(const struct pair *pair, const struct weight *totals, const s64 *factors)
{
	double costs[SIDE_COUNT], samples = 0, product = 1;

	for (int side = 0; side < SIDE_COUNT; side++) {
		struct weight own = pair->weights[side], typical = own.samples ? own : totals[side];

		costs[side] = (double)own.period * (double)factors[side];
		samples += (double)own.samples;
		product *= (double)typical.period / (double)typical.samples * (double)factors[side];
	}

	double change = costs[SIDE_NEW] - costs[SIDE_OLD];

	return change * change <= NOISE_LIMIT_SQUARED * samples * product;
}

static void compute(struct pair *pair, const struct weight *totals,
		    const struct comparison_options *options)
{
	double periods[SIDE_COUNT], shares[SIDE_COUNT];

	for (int side = 0; side < SIDE_COUNT; side++) {
		periods[side] = (double)pair->weights[side].period;
		shares[side] = percent_of(pair->weights[side].period, totals[side].period) / 100;
	}
	pair->value = pair->delta = 100 * (shares[SIDE_NEW] - shares[SIDE_OLD]);
	pair->value_is_noise = pair->delta_is_noise = is_share_noise(shares, totals);
	if (options->compute == COMPUTE_RATIO) {
		pair->value = periods[SIDE_OLD] ? periods[SIDE_NEW] / periods[SIDE_OLD] : NAN;
		pair->value_is_noise = is_cost_noise(pair, totals, (s64[]){ 1, 1 });
	} else if (options->compute == COMPUTE_WEIGHTED) {
		pair->value = periods[SIDE_NEW] * (double)options->weights[SIDE_NEW] -
			      periods[SIDE_OLD] * (double)options->weights[SIDE_OLD];
		pair->value_is_noise = is_cost_noise(pair, totals, options->weights);
	}
}

static int compare_pairs(const void *left, const void *right, void *context)
{
	const struct comparison_options *options = context;
	const struct pair *a = left, *b = right;
	int by_value = options->compute == COMPUTE_DELTA_ABS ?
			       compare(fabs(b->value), fabs(a->value)) :
			       compare(b->value, a->value);

	by_value = compare(!!isnan(a->value), !!isnan(b->value)) ?: by_value;
	return (options->by_baseline ? 0 : by_value)					 ?:
		       compare(b->weights[SIDE_OLD].period, a->weights[SIDE_OLD].period) ?:
		       compare(b->weights[SIDE_NEW].period, a->weights[SIDE_NEW].period);
}

void comparison__make(struct comparison *comparison, const struct comparison_options *options)
{
	const struct weight totals[] = { comparison__total(comparison, SIDE_OLD),
					 comparison__total(comparison, SIDE_NEW) };

	add_side(comparison, SIDE_OLD);
	add_side(comparison, SIDE_NEW);
	vec__for_each(pair, &comparison->pairs)
		compute(pair, totals, options);
	if (comparison->pairs.len)
		qsort_r(comparison->pairs.items, comparison->pairs.len, sizeof(struct pair),
			compare_pairs, (void *)options);
}

void comparison__free(struct comparison *comparison)
{
	vec__free(&comparison->pairs);
	intern__free(&comparison->keys);
}
