// SPDX-License-Identifier: GPL-2.0-or-later
#include "annotate/function-samples.h"

#include "base/text.h"

/* One file may be several dsos, as when containers map copies of it. */
static u64 binary_key(const struct dso *dso)
{
	return build_id__is_known(&dso->id) ? hash__bytes(&dso->id, sizeof(dso->id)) : dso->index;
}

static int compare_offsets(const void *left, const void *right)
{
	const struct offset_weight *a = left, *b = right;

	return compare(a->binary, b->binary)	   ?:
		       compare(a->start, b->start) ?:
						     compare(a->offset, b->offset);
}

static int compare_functions(const void *left, const void *right)
{
	const struct hot_function *a = left, *b = right;

	return compare(b->period, a->period) ?: compare(a->first, b->first);
}

/* A stub in the PLT is not the function that it leads to. */
static bool is_named(const struct name_pattern *name, const struct location *location)
{
	const char *symbol = location->symbol->name;

	if (streq(name->typed, location->name))
		return true;
	if (name->mode == NAME_GLOB && glob__matches(name->typed, location->name))
		return true;
	return (!ends_with(symbol, "@plt") || streq(name->typed, symbol)) &&
	       name_pattern__match(name, symbol);
}

static void keep_named(struct function_samples *samples, const struct name_pattern *name)
{
	const struct locations *locations = &table__session(samples->table)->locations;
	size_t kept = 0;

	vec__for_each(function, &samples->functions)
		if (is_named(name, locations__get(locations, function->first->location)))
			samples->functions.items[kept++] = *function;
	samples->functions.len = kept;
}

void function_samples__collect(struct function_samples *samples, const struct table *table,
			       u32 event, const struct name_pattern *name)
{
	*samples = (struct function_samples){ table, .event = event };
	for (u32 id = 0; id < counts__size(table->counts); id++) {
		struct bucket bucket = counts__bucket(table->counts, id);
		struct group_position position = table->groups.items[*bucket.key];
		const struct location *location =
			locations__resolve(&table__session(table)->locations, bucket.location);

		if (position.leader == event && location->symbol)
			vec__push(&samples->all,
				  { binary_key(location->dso), location->symbol->start,
				    location->offset, bucket.location, position.member,
				    bucket.weight });
	}
	vec__sort(&samples->all, compare_offsets);
	vec__for_each(entry, &samples->all) {
		if (entry == samples->all.items || entry->binary != entry[-1].binary ||
		    entry->start != entry[-1].start)
			vec__push(&samples->functions, { .first = entry });
		vec__last(&samples->functions)->end = entry + 1;
		vec__last(&samples->functions)->period += entry->member ? 0 : entry->weight.period;
	}
	if (name)
		keep_named(samples, name);
	vec__sort(&samples->functions, compare_functions);
}

static bool collect_first(struct function_samples *samples, const struct table *table,
			  const struct name_pattern *name)
{
	for (u32 event = 0; event < table->groups.len; event++) {
		function_samples__free(samples);
		function_samples__collect(samples, table, event, name);
		if (samples->functions.len)
			return true;
	}
	return false;
}

bool function_samples__find(struct function_samples *samples, const struct table *table,
			    struct name_pattern *name)
{
	if (!name)
		return collect_first(samples, table, NULL);
	for (name->mode = NAME_FULL; name->mode < NAME_GLOB; name->mode++)
		if (collect_first(samples, table, name))
			return true;
	return glob__is_pattern(name->typed) && collect_first(samples, table, name);
}

struct hot_function function_samples__function_of(const struct function_samples *samples, u32 id)
{
	const struct location *location =
		locations__resolve(&table__session(samples->table)->locations, id);
	u64 binary = binary_key(location->dso);

	vec__for_each(function, &samples->functions)
		if (function->first->binary == binary &&
		    function->first->start == location->symbol->start)
			return *function;
	return (struct hot_function){};
}

void function_samples__free(struct function_samples *samples)
{
	vec__free(&samples->all);
	vec__free(&samples->functions);
}
