// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/definition/timed-sites.h"

#include "io/log.h"
#include "probe/arguments/arguments.h"
#include "probe/arguments/result.h"
#include "probe/search/site-search.h"
#include "probe/sites/call-frame.h"
#include "probe/sites/site-check.h"

/* The entries or the ends. The spec borrows all but its list of arguments. */
struct side {
	struct probe_spec spec;
	site_vec sites;
	const char *usual_value; /* what is fetched for a slow call if the user names nothing */
};

static void side__free(struct side *side)
{
	vec__free(&side->spec.arguments);
	vec__free(&side->sites);
}

static void take_arguments(struct side *side, const struct probe_spec *spec, bool is_return)
{
	side->spec = *spec;
	side->spec.is_return = is_return;
	memset(&side->spec.arguments, 0, sizeof(side->spec.arguments));
	vec__for_each(argument, &spec->arguments)
		if (!!strstr(argument->expression, "$retval") == is_return)
			vec__push(&side->spec.arguments, *argument);
}

static bool has_shown_value(const struct probe_spec *spec)
{
	vec__for_each(argument, &spec->arguments)
		if (!starts_with(argument->name ?: "", GROUPING_FIELD_PREFIX))
			return true;
	return false;
}

/* The usual value is left out where there is none, as for a function that returns nothing. */
static struct error *resolve_values(struct site_finder *finder, struct side *side,
				    struct arena *arena, site_vec *sites)
{
	AUTO_VEC site_vec attempt = {};

	if (!sites->len)
		return NULL;
	if (!finder->options->timing.shows_values || has_shown_value(&side->spec))
		return arguments__resolve(finder, sites, arena);
	vec__for_each(site, sites)
		vec__push(&attempt, *site);
	vec__push(&side->spec.arguments, { side->usual_value, .expression = side->usual_value });

	AUTO_ERROR struct error *err = arguments__resolve(finder, &attempt, arena);

	side->spec.arguments.len--;
	if (!err) {
		memcpy(sites->items, attempt.items, sites->len * sizeof(*sites->items));
		return NULL;
	}
	if (!strstr(err->message, RETURNS_NOTHING))
		log__warn("slow calls go without a value: %s", err->message);
	return arguments__resolve(finder, sites, arena);
}

static struct error *find_side(struct site_finder *finder, struct side *side, struct arena *arena)
{
	AUTO_VEC site_vec found = {}, with_values = {};

	finder->spec = &side->spec;
	TRY(site_search__find(finder, &found));
	vec__for_each(site, &found) {
		site->step = site->step ?: side->spec.is_return ? STEP_RETURN : STEP_ENTRY;
		site->arguments = "";
		vec__push(!site->is_unplaced && site->step <= STEP_RETURN ? &with_values :
									    &side->sites,
			  *site);
	}
	TRY(resolve_values(finder, side, arena, &with_values));
	vec__for_each(site, &with_values)
		vec__push(&side->sites, *site);
	/* Two steps may share an address, so each is checked alone. */
	vec__for_each(site, &side->sites)
		site_check__all(finder, &(site_vec){ site, .len = 1 });
	return NULL;
}

u32 timed_sites__placing_order(const struct site *site)
{
	return site->is_after_end					 ? 2 :
	       site->step == STEP_ENTRY || site->step == STEP_TAIL_ENTRY ? 1 :
									   0;
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return compare(a->point_id, b->point_id)					     ?:
		       compare(timed_sites__placing_order(a), timed_sites__placing_order(b)) ?:
		       compare(a->address, b->address)					     ?:
		       compare(a->instance, b->instance);
}

static struct error *find_sides(struct site_finder *finder, struct arena *arena, site_vec *sites)
{
	GUARD(side__free) struct side entries = { .usual_value = "$params" };
	GUARD(side__free) struct side ends = { .usual_value = "$retval" };

	take_arguments(&entries, finder->spec, false);
	take_arguments(&ends, finder->spec, true);
	TRY(find_side(finder, &entries, arena));
	TRY(find_side(finder, &ends, arena));
	vec__for_each(site, &entries.sites)
		vec__push(sites, *site);
	vec__for_each(site, &ends.sites)
		vec__push(sites, *site);
	return NULL;
}

struct error *timed_sites__find(struct site_finder *finder, struct arena *arena, site_vec *sites)
{
	const struct probe_spec *spec = finder->spec;
	struct error *err = find_sides(finder, arena, sites);

	finder->spec = spec;
	TRY(err);
	vec__sort(sites, compare_sites);
	call_frame__add_fetches(finder, sites, arena);
	return site_check__apply_rejections(finder, sites);
}
