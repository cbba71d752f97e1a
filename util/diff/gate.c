// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/gate.h"

#include <limits.h>
#include <math.h>

#include "io/log.h"

#define STATUS_GREW 2
/* A run that lost more than this share of its samples says too little about its cost. */
#define MAX_LOST_PERCENT 1
/* If even such growth of the total may be noise, the runs cannot show anything. */
#define UNDECIDED_PERCENT 50
/* Chance may put up to so many samples of a rare event on one side. */
#define FEW_SAMPLES 7
/* Where only the total is above the limit, so many rows are named. */
#define MAX_CONTRIBUTORS 5

const char *const gate_names[] = { "both", "share", "cost", NULL };

/* Unlike a share, a cost may grow by more than 100%. */
struct error *gate__parse_limit(void *value, const char *text)
{
	struct gate *gate = value;
	char *end;

	gate->limit = strtod(text, &end);
	if (end != text && (!*end || streq(end, "%")) && gate->limit >= 0 && isfinite(gate->limit))
		return NULL;
	return error__usage("--fail-above takes a percentage such as 5 or 2.5, not '%s'", text);
}

static struct error *check_run(const struct gate *gate, const struct diff_run *run)
{
	if (run->is_cut_short)
		return error__new("%s was cut short. Record it again.", run->path);
	if (run->was_interrupted && gate->on != GATE_SHARE)
		return error__new(
			"%s was cut short: its command did not run to its end. If that is meant, use --fail-on share.",
			run->path);
	if (percent_of(run->lost, run->lost + run->samples) > MAX_LOST_PERCENT)
		return error__new("%s lost %.0f%% of its samples. Record it with a larger -m.",
				  run->path, percent_of(run->lost, run->lost + run->samples));
	if (!run->samples)
		return error__new("%s has no samples", run->path);
	return NULL;
}

static bool has_rows(const diff_run_vec *runs)
{
	vec__for_each(run, runs)
		if (run->rows.len)
			return true;
	return false;
}

static bool has_matched(const diff_run_vec *runs, size_t index)
{
	vec__for_each(run, runs)
		if (index < run->filter_names.len && run->filter_names.items[index].has_matched)
			return true;
	return false;
}

/* Whether that is the old name of a program or a library, or the command's part of it. */
static bool is_renamed(const struct comparison *comparison, const struct filter_name *name)
{
	size_t length = streq(name->option, "--comms") ? COMM_LENGTH : PATH_MAX;

	vec__for_each(pair, &comparison->binaries->all)
		if (binary_pair__is_renamed(pair) &&
		    !strncmp(pair->sides[SIDE_OLD]->name, path__base(name->name), length))
			return !streq(name->option, "--symbols");
	return false;
}

static struct error *check_filter(const struct comparison *comparison)
{
	const struct diff_run *first = comparison__first_run(comparison);

	vec__for_each(name, &first->filter_names) {
		size_t index = name - first->filter_names.items;

		if (!has_matched(&comparison->runs[SIDE_NEW], index) &&
		    !is_renamed(comparison, name))
			return error__new("%s names '%s', which the new side does not have. %s",
					  name->option, name->name,
					  streq(name->option, "--symbols") ?
						  "Was it renamed, or inlined?" :
						  "If it was renamed, give both names.");
	}
	for (int side = 0; side < SIDE_COUNT; side++)
		if (!has_rows(&comparison->runs[side]))
			return error__new("the filter matches no sample on the %s side",
					  side_names[side]);
	return NULL;
}

/* Its functions would all seem to have gone, or to be new. */
static struct error *check_symbols(const struct gate *gate, const struct comparison *comparison)
{
	comparison__for_each_run(run, comparison) {
		vec__for_each(binary, &run->binaries) {
			const struct binary_pair *pair =
				&comparison->binaries->all.items[binary->paired];
			bool other_has_symbols = false;

			for (int side = 0; side < SIDE_COUNT; side++)
				other_has_symbols |=
					pair->sides[side] && pair->sides[side]->has_symbols;
			if (other_has_symbols && !binary->has_symbols &&
			    percent_of(binary->nameless, run->samples) > fmax(gate->limit, 1))
				return error__new(
					"%s has no symbols in %s, but does in another recording. 'kperf archive --check' says what is missing; -s dso compares whole binaries.",
					binary->name, run->path);
		}
	}
	return NULL;
}

/* Of a stripped binary, the cost as a whole is all that can be known. */
static struct error *check_named(const struct gate *gate, const struct diff_run *run)
{
	vec__for_each(binary, &run->binaries)
		if ((binary->is_missing || gate->on == GATE_SHARE) &&
		    2 * binary->nameless > run->samples)
			return error__new(
				"most samples of %s are in %s, whose symbols are not here. 'kperf archive --check' says what is missing; -s dso compares whole binaries.",
				run->path, binary->name);
	return NULL;
}

static u64 count_samples(const diff_run_vec *runs, u32 event)
{
	u64 samples = 0;

	vec__for_each(run, runs)
		samples += run->totals.items[event].samples;
	return samples;
}

/* It has no old total to be a percentage of. */
static struct error *check_new_events(const struct comparison *comparison)
{
	const diff_run_vec *old = &comparison->runs[SIDE_OLD], *new = &comparison->runs[SIDE_NEW];

	vec__for_each(before, &old->items->events.all)
		vec__for_each(after, &new->items->events.all)
			if (streq((*before)->name, (*after)->name) &&
			    !count_samples(old, (*before)->index) &&
			    count_samples(new, (*after)->index) > FEW_SAMPLES)
				return error__new("%s has samples only on the new side",
						  (*after)->name);
	return NULL;
}

static bool is_by_binary_at_most(const struct diff_run *run)
{
	vec__for_each(key, &run->keys)
		if (streq(key->name, "symbol") || starts_with(key->name, "src"))
			return false;
	return true;
}

bool gate__fails(const struct gate *gate, const struct pair *pair)
{
	return gate__is_set(gate) && ((gate->on != GATE_COST && pair->cells &&
				       pair->share_change > gate->limit && !pair->share.is_noise) ||
				      (gate->on != GATE_SHARE && pair->cost_change > gate->limit &&
				       !pair->cost.is_noise));
}

static int compare_growth(const void *left, const void *right)
{
	const struct pair *a = *(const struct pair *const *)left,
			  *b = *(const struct pair *const *)right;

	return compare(b->cost_change, a->cost_change) ?: compare(a, b);
}

static void find_causes(const struct gate *gate, struct event_comparison *event)
{
	vec__for_each(pair, &event->pairs)
		if (gate__fails(gate, pair))
			vec__push(&event->causes, pair);

	bool by_total_alone = !event->causes.len && gate__fails(gate, &event->all);

	vec__for_each(pair, &event->pairs)
		if (by_total_alone && pair->cost_change > 0 &&
		    (!pair->cost.is_noise || (pair->share_change > 0 && !pair->share.is_noise)))
			vec__push(&event->causes, pair);
	vec__sort(&event->causes, compare_growth);
	if (by_total_alone)
		event->causes.len = min(event->causes.len, MAX_CONTRIBUTORS);
	event->has_failed = by_total_alone || event->causes.len;
}

/* A gate that passes says so if noise may hide growth above its limit. */
static struct error *check_decided(const struct gate *gate, const struct event_comparison *event)
{
	const struct pair *all = &event->all;

	if (gate->on == GATE_SHARE || all->cost_change <= gate->limit)
		return NULL;

	struct error *err = error__new(
		"the cost in %s grew by %.1f%%, but noise explains up to %.1f%%. Record more runs of each side, or longer ones.",
		event->event->name, all->cost_change, all->cost.margin);

	if (all->cost_change >= UNDECIDED_PERCENT)
		return err;
	log__warn_error(err);
	return NULL;
}

static struct error *judge(const struct gate *gate, struct comparison *comparison)
{
	comparison__for_each_run(run, comparison)
		TRY(check_run(gate, run));
	TRY(check_filter(comparison));
	TRY(check_new_events(comparison));
	if (!is_by_binary_at_most(comparison__first_run(comparison))) {
		TRY(check_symbols(gate, comparison));
		comparison__for_each_run(run, comparison)
			TRY(check_named(gate, run));
	}
	vec__for_each(event, &comparison->events)
		find_causes(gate, event);
	vec__for_each(event, &comparison->events)
		TRY(gate__has_failed(comparison) ? NULL : check_decided(gate, event));
	return NULL;
}

void gate__judge(const struct gate *gate, struct comparison *comparison)
{
	AUTO_ERROR struct error *err = gate__is_set(gate) ? judge(gate, comparison) : NULL;

	comparison->undecided = err ? arena__strdup(&comparison->arena, err->message) : NULL;
}

bool gate__has_failed(const struct comparison *comparison)
{
	vec__for_each(event, &comparison->events)
		if (event->has_failed)
			return true;
	return false;
}

static void list_causes(const struct comparison *comparison, const struct event_comparison *event,
			struct buf *out)
{
	buf__printf(out, "\n  %+8.2f%%  %9s  all of %s", event->all.cost_change, "",
		    event->event->name);
	vec__for_each(cause, &event->causes) {
		const char *text = (*cause)->cells;

		buf__printf(out, "\n  %+8.2f%%  %+8.2f%%", (*cause)->cost_change,
			    (*cause)->share_change);
		for (size_t i = comparison__first_run(comparison)->keys.len; i--;
		     text += strlen(text) + 1)
			buf__printf(out, "  %s", text);
	}
}

struct error *gate__verdict(const struct gate *gate, const struct comparison *comparison)
{
	AUTO_BUF struct buf causes = {};

	if (comparison->undecided)
		return error__new("cannot judge: %s", comparison->undecided);
	vec__for_each(event, &comparison->events)
		if (event->has_failed)
			list_causes(comparison, event, &causes);
	if (!causes.len)
		return NULL;

	struct error *err =
		error__new("something grew by more than %g%% of the total:\n  %9s  %9s%s",
			   gate->limit, "Cost", "Share", buf__string(&causes));

	err->status = STATUS_GREW;
	return err;
}
