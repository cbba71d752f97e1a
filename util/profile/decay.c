// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/decay.h"

#include "replay/gc.h"

/*
 * Each step removes 1/DECAY_DIVISOR of every weight. A bucket is dropped below that fraction of a
 * sample.
 */
#define DECAY_DIVISOR 8

/* The count of samples follows the period, since it is too coarse to decay by itself. */
static struct weight age(struct weight weight, struct weight total, enum decay_mode mode)
{
	u64 typical = max(total.period / max(total.samples, 1), 1),
	    period = weight.period - (weight.period + DECAY_DIVISOR - 1) / DECAY_DIVISOR;

	if (mode == DECAY_FREEZE)
		return weight;
	return mode == DECAY_ZERO || period < typical / DECAY_DIVISOR ?
		       (struct weight){} :
		       (struct weight){ period, (period + typical / 2) / typical };
}

/* The filtered-out weight decays too, so that a row has the same share as without the filter. */
static void age_hidden(struct decay *decay, enum decay_mode mode, const struct table *table)
{
	weight_vec *hidden = &table__session(table)->hidden;

	vec__resize(&decay->hidden, hidden->len);
	for (u32 event = 0; event < hidden->len; event++) {
		struct weight *old = &decay->hidden.items[event], *all = &hidden->items[event];
		struct weight recent = { all->period - old->period, all->samples - old->samples };

		*old = age(*old, table->totals.items[event], mode);
		if (mode != DECAY_FREEZE)
			weight__add(old, recent);
		*all = *old;
	}
}

static u32 keep_value(struct gc *gc, struct hist *hist, const struct intern_table *old_texts,
		      enum value_kind kind, u32 value)
{
	if (kind == VALUE_OF_TASK)
		return gc__keep_task(gc, value);
	if (kind == VALUE_OF_LOCATION)
		return gc__keep_location(gc, value);
	if (kind == VALUE_OF_TEXT)
		return intern__add(&hist->values.texts, intern__get(old_texts, value),
				   intern__size(old_texts, value));
	return kind == VALUE_OF_COMM ? gc__keep_comm(gc, value) : value;
}

/* Garbage-collects the session, and gives the buckets that still have weight the new ids. */
static void renumber(struct decay *decay, struct hist *hist)
{
	AUTO_COUNTS struct counts old = decay->counts;
	AUTO_INTERN struct intern_table old_texts = hist->values.texts;
	AUTO_VEC u32_vec frames = {};
	u32 *key = hist->key.items;
	struct gc gc;

	decay->counts = (struct counts){ .key_length = old.key_length };
	hist->values.texts = (struct intern_table){};
	gc__start(&gc, hist->session);
	for (u32 id = 0; id < counts__size(&old); id++) {
		struct bucket bucket = counts__bucket(&old, id);

		if (!bucket.weight.period)
			continue;
		key[0] = bucket.key[0];
		for (size_t i = 1; i < old.key_length; i++)
			key[i] = keep_value(&gc, hist, &old_texts,
					    hist->sample_keys.items[i - 1]->type->value_kind,
					    bucket.key[i]);
		frames.len = 0;
		for (u32 i = 0; i < bucket.depth; i++)
			vec__push(&frames, gc__keep_location(&gc, bucket.frames[i]));
		counts__add(&decay->counts,
			    (struct bucket){ key, frames.items,
					     gc__keep_location(&gc, bucket.location), bucket.depth,
					     .weight = bucket.weight });
	}
	counts__flush(&decay->counts);
	vec__for_each(location, &decay->pinned)
		*location = gc__keep_location(&gc, *location);
	gc__finish(&gc);
}

void decay__step(struct decay *decay, enum decay_mode mode, struct hist *hist, struct table *table)
{
	struct counts *counts = &decay->counts;

	counts->key_length = hist->counts.key_length;
	age_hidden(decay, mode, table);
	for (u32 id = 0; id < counts__size(counts); id++) {
		struct bucket bucket = counts__bucket(counts, id);

		counts__stored(counts, id)->weight =
			age(bucket.weight, table->totals.items[*bucket.key], mode);
	}
	if (mode != DECAY_FREEZE)
		counts__merge(counts, &hist->counts);
	counts__free(&hist->counts);
	renumber(decay, hist);
	table__build(table, counts);
}

void decay__free(struct decay *decay)
{
	counts__free(&decay->counts);
	vec__free(&decay->hidden);
	vec__free(&decay->pinned);
}
