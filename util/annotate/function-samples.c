// SPDX-License-Identifier: GPL-2.0-or-later
#include "annotate/function-samples.h"

#include "base/text.h"

/* One file may be several dsos, as when containers map copies of it. */
static u64 identify(const struct dso *dso)
{
	return build_id__is_known(&dso->id) ? hash__bytes(&dso->id, sizeof(dso->id)) : dso->index;
}

static int compare_spots(const void *left, const void *right)
{
	const struct spot *a = left, *b = right;

	return compare(a->binary, b->binary)	   ?:
		       compare(a->start, b->start) ?:
						     compare(a->offset, b->offset);
}

static int compare_functions(const void *left, const void *right)
{
	const struct hot_function *a = left, *b = right;

	return compare(b->period, a->period) ?: compare(a->first, b->first);
}

void spots__collect(struct spots *spots, const struct hist *hist, u32 event, const char *name)
{
	*spots = (struct spots){ hist, .event = event };
	for (u32 id = 0; id < hist->weights.len; id++) {
		struct bucket bucket = hist__bucket(hist, id);
		struct seat seat = hist->seats.items[*bucket.key];
		const struct location *location =
			locations__resolve(&hist->cells.session->locations, bucket.location);

		if (seat.leader == event && location->symbol &&
		    (!name || streq(name, location->name) || streq(name, location->symbol->name)))
			vec__push(&spots->all, { identify(location->dso), location->symbol->start,
						 location->offset, bucket.location, seat.member,
						 bucket.weight });
	}
	vec__sort(&spots->all, compare_spots);
	vec__for_each(spot, &spots->all) {
		if (spot == spots->all.items || spot->binary != spot[-1].binary ||
		    spot->start != spot[-1].start)
			vec__push(&spots->functions, { .first = spot });
		vec__last(&spots->functions)->end = spot + 1;
		vec__last(&spots->functions)->period += spot->member ? 0 : spot->weight.period;
	}
	vec__sort(&spots->functions, compare_functions);
}

struct hot_function spots__function_of(const struct spots *spots, u32 id)
{
	const struct location *location =
		locations__resolve(&spots->hist->cells.session->locations, id);
	u64 binary = identify(location->dso);

	vec__for_each(function, &spots->functions)
		if (function->first->binary == binary &&
		    function->first->start == location->symbol->start)
			return *function;
	return (struct hot_function){};
}

void spots__free(struct spots *spots)
{
	vec__free(&spots->all);
	vec__free(&spots->functions);
}
