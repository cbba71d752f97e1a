// SPDX-License-Identifier: GPL-2.0-or-later
/* How a live histogram forgets. */
#include "profile/hist.h"

#include "replay/sweep.h"

/* Each refresh takes away this part of every weight, and a bucket goes at this part of a sample. */
#define FADE 8

static u32 keep_value(struct sweep *sweep, struct hist *hist, const struct intern_table *old_texts,
		      enum value_kind kind, u32 value)
{
	if (kind == VALUE_OF_TASK)
		return sweep__keep_task(sweep, value);
	if (kind == VALUE_OF_TEXT)
		return intern__add(&hist->cells.texts, intern__get(old_texts, value),
				   intern__size(old_texts, value));
	return kind == VALUE_OF_COMM ? sweep__keep_comm(sweep, value) : value;
}

/* The count of samples follows the period, since it is too coarse to fade by itself. */
static struct weight fade(struct weight weight, struct weight total)
{
	u64 typical = max(total.period / max(total.samples, 1), 1),
	    period = weight.period - (weight.period + FADE - 1) / FADE;

	return period < typical / FADE ?
		       (struct weight){} :
		       (struct weight){ period, (period + typical / 2) / typical };
}

static struct weight next_weight(const weight_vec *weights, const weight_vec *earlier, u32 id,
				 struct weight total, enum ageing ageing)
{
	struct weight all = weights->items[id],
		      settled = id < earlier->len ? earlier->items[id] : (struct weight){};
	struct weight next = ageing == AGE_FADE ? fade(settled, total) : (struct weight){};

	if (ageing == AGE_FREEZE)
		return settled;
	weight__add(&next,
		    (struct weight){ all.period - settled.period, all.samples - settled.samples });
	return next;
}

/* What the filter hid ages with the rest, so that a row has the share that it has without one. */
static void age_hidden(struct hist *hist, enum ageing ageing)
{
	weight_vec *hidden = &hist->cells.session->hidden, *settled = &hist->settled_hidden;

	vec__resize(settled, hidden->len);
	for (u32 event = 0; event < hidden->len; event++)
		hidden->items[event] = settled->items[event] =
			next_weight(hidden, settled, event, hist->totals.items[event], ageing);
}

void hist__age(struct hist *hist, enum ageing ageing)
{
	hist__finish_buckets(hist);
	age_hidden(hist, ageing);

	struct hist old = *hist;
	struct sweep sweep;

	hist->buckets = hist->cells.texts = (struct intern_table){};
	hist->weights = (weight_vec){};
	sweep__start(&sweep, hist->cells.session);
	for (u32 id = 0; id < old.weights.len; id++) {
		struct bucket bucket = hist__bucket(&old, id);
		struct weight weight = next_weight(&old.weights, &old.settled, id,
						   old.totals.items[*bucket.key], ageing);
		u32_vec *key = &hist->key;

		if (!weight.period)
			continue;
		key->len = 0;
		vec__push(key, *bucket.key);
		vec__for_each(column, &hist->sample_keys)
			vec__push(key,
				  keep_value(&sweep, hist, &old.cells.texts,
					     (*column)->type->value_kind, bucket.key[key->len]));
		vec__push(key, sweep__keep_location(&sweep, bucket.location));
		for (u32 i = 0; i < bucket.depth; i++)
			vec__push(key, sweep__keep_location(&sweep, bucket.frames[i]));
		hist__add_bucket(hist, key->items, key->len, weight);
	}
	vec__for_each(location, &hist->pinned)
		*location = sweep__keep_location(&sweep, *location);
	sweep__finish(&sweep);

	hist->settled.len = 0;
	vec__for_each(weight, &hist->weights)
		vec__push(&hist->settled, *weight);
	intern__free(&old.buckets);
	intern__free(&old.cells.texts);
	vec__free(&old.weights);
}
