// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/hist.h"

void hist__init(struct hist *hist)
{
	const struct columns *columns = hist->columns;
	struct filter *filter = &hist->session->filter;

	vec__for_each(column, &columns->all)
		if (column->type->of_sample)
			vec__push(&hist->sample_keys, column);
	hist->values = (struct sample_values){ hist->session, .quantum = columns->quantum };
	hist->counts.key_length = 1 + hist->sample_keys.len;
	vec__resize(&hist->key, hist->counts.key_length);
	filter->by_last_name = !columns__find(columns, "comm") &&
			       (columns__find(columns, "tid") || columns__find(columns, "pid"));
	filter->depth = hist->children && filter->has_location_filter ? hist->max_stack : 0;
}

static struct error *count_sample(void *state, const struct hit *hit)
{
	struct hist *hist = state;
	const u32_vec *stack = hist->has_stacks ? hit__stack(hit) : NULL;
	u32 *key = hist->key.items;

	if (unlikely(event__has_states(hit->sample.event)))
		hist->time_in[sample__thread_state(&hit->sample)] += hit->sample.period;
	*key++ = hit->sample.event->index;
	vec__for_each(column, &hist->sample_keys)
		*key++ = (*column)->type->of_sample(&hist->values, *column, hit);
	counts__add(&hist->counts, (struct bucket){ hist->key.items,
						    stack ? stack->items : NULL,
						    hit->location,
						    stack ? min(stack->len, hist->max_stack) : 0,
						    { hit->sample.period, 1 } });
	return NULL;
}

struct consumer hist__consumer(struct hist *hist)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = count_sample }, {} };
	bool reads_lines = columns__read_lines(hist->columns);

	return (struct consumer){ hist, handlers,
				  .needs = (reads_lines || columns__find(hist->columns, "symbol") ?
						    NEEDS_SYMBOLS :
						    0) |
					   (reads_lines || hist->by_address ? NEEDS_LINES : 0) };
}

void hist__free(struct hist *hist)
{
	vec__free(&hist->sample_keys);
	intern__free(&hist->values.texts);
	buf__free(&hist->values.scratch);
	counts__free(&hist->counts);
	vec__free(&hist->key);
}
