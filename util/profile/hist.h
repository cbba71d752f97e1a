/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The histogram of a report. Samples are first counted in buckets, one for each distinct
 * combination of raw keys and stack, with no symbol looked up. Rows are then made once for each
 * bucket. It starts zeroed but for the members above the gap, and owns the rest.
 */
#pragma once

#include "profile/columns.h"

/* The events of a group share a table. Its rows are the leader's, each followed by the members'. */
struct seat {
	u32 leader;	  /* an event */
	u32 member, size; /* the place in the group, from 0, and how many places there are */
};

struct row {
	u32 event;
	u32 location; /* one of those that it stands for */
	u32 context,
		place; /* interned lists of the cells of its sample keys and its location keys */
	u32 max_depth, bucket_count;
	u32 last_bucket; /* plus one; so that a recursive function is counted once for each stack */
	u64 metrics[METRIC_COUNT];
	u32 graph; /* its number in a call tree, or 0 */
};

/* The latest samples with no stack at a location, all with one head. They are in no bucket yet. */
struct tally {
	u32 head, samples;
	u64 period;
};

/* A sample with no stack that is not yet in its tally. */
struct arrival {
	u32 head, location;
	u64 period;
};

/* Where a location last counted, which spares most look-ups. */
struct recent_row {
	u32 context, number;
};

struct hist {
	const struct columns *columns;
	struct cells cells; /* of which only ->session is set */
	bool stacks, children, callee_first;
	bool by_address; /* call graphs tell apart the places in a function */
	bool relative;	 /* totals leave out what the filter hid */
	enum choice grouping;
	size_t max_stack;

	VEC(struct seat) seats; /* by event */
	struct intern_table buckets;
	weight_vec weights;	   /* by bucket */
	weight_vec settled;	   /* of a live one: the weights when it last aged */
	weight_vec settled_hidden; /* and what the filter had hidden by then, by event */
	u32_vec pinned;		   /* locations that outlast its ageing, which gives them new ids */
	u32_vec key;
	struct intern_table heads; /* of keys, up to the location */
	VEC(struct tally) tallies; /* by location */
	struct arrival arrivals[256];
	u32 arrival_count;
	VEC(const struct column *) sample_keys, location_keys;
	struct intern_table contexts, places;
	u32_vec context_of, place_of, function_of; /* by bucket, by location, by location */
	struct hashmap places_by_symbol; /* if no key tells apart the addresses of one function */
	VEC(bool) has_namesake; /* by dso: whether another that has locations has its short name */
	bool reads_symbols, reads_lines, picks_frames;
	u32_vec first_rows;		    /* by place */
	struct hashmap row_numbers;	    /* of its other rows, by context and place */
	VEC(struct recent_row) recent_rows; /* by location */
	VEC(struct row) rows;
	weight_vec totals; /* by event */
};

void hist__init(struct hist *hist);
void hist__add(struct hist *hist, const struct hit *hit);
/* Makes the rows, anew if there are some. */
void hist__collapse(struct hist *hist);
/* Adds all the samples of the session and makes the rows. It warns if there are none. */
struct error *hist__read(struct hist *hist);

enum ageing {
	AGE_FADE,   /* what was counted before the last call loses weight */
	AGE_FORGET, /* it is dropped */
	AGE_FREEZE, /* it stays as it is, and what came after is dropped */
};

/* Also frees all in the session that is then unused. The rows must be made anew after it. */
void hist__age(struct hist *hist, enum ageing ageing);

void hist__free(struct hist *hist);

/* A bucket's key is the event, the sample keys, the location, and then the frames. */
struct bucket {
	const u32 *key, *frames;
	u32 location, depth;
	u32 context; /* once it has rows */
	struct weight weight;
};

static inline struct bucket hist__bucket(const struct hist *hist, u32 id)
{
	const u32 *key = intern__get(&hist->buckets, id);
	size_t head = hist->sample_keys.len + 2;

	return (struct bucket){ key,
				key + head,
				key[head - 1],
				intern__size(&hist->buckets, id) / sizeof(*key) - head,
				id < hist->context_of.len ? hist->context_of.items[id] : 0,
				hist->weights.items[id] };
}

/* A bucket that passed the filter for a caller's sake has locations that count in no row. */
static inline bool hist__has_row(const struct hist *hist, u32 location)
{
	struct session *session = hist->cells.session;

	return !hist->picks_frames || filter__judge_location(&session->filter, &session->locations,
							     location) == VERDICT_SHOWN;
}

void hist__look_up_row(struct hist *hist, u32 event, u32 context, u32 location);

/* The row that a location of a bucket counts in. The pointer holds until another row is made. */
static inline struct row *hist__row(struct hist *hist, const struct bucket *bucket, u32 location)
{
	const struct recent_row *recent = &hist->recent_rows.items[location];

	if (unlikely(recent->context != bucket->context || !recent->number))
		hist__look_up_row(hist, *bucket->key, bucket->context, location);
	return &hist->rows.items[recent->number - 1 + hist->seats.items[*bucket->key].member];
}

/* Counts @weight in the bucket that has this key. */
void hist__add_bucket(struct hist *hist, const u32 *key, size_t length, struct weight weight);

/* Empties the tallies into buckets. */
void hist__finish_buckets(struct hist *hist);

/* What the table that @event leads holds; nothing if it leads none. */
struct weight hist__table_total(const struct hist *hist, u32 event);

typedef VEC(struct row *) row_vec;

/* Sorts rows of one table by the columns. */
void hist__sort(const struct hist *hist, row_vec *rows);
u32 hist__cell(const struct hist *hist, const struct row *row, const struct column *column);
static inline const char *hist__text(const struct hist *hist, const struct row *row,
				     const struct column *column)
{
	return cells__get(&hist->cells, hist__cell(hist, row, column))->text;
}

/* The cell of cells__function(), for a location on a path. */
u32 hist__look_up_function(struct hist *hist, u32 location);

static inline u32 hist__function(struct hist *hist, u32 location)
{
	u32 number = hist->function_of.items[location];

	return number ? number - 1 : hist__look_up_function(hist, location);
}

/* The weight that a row's share and call graph are measured by. */
static inline u64 row__period(const struct row *row)
{
	return row->metrics[METRIC_CHILDREN];
}
