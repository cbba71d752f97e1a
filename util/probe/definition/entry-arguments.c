// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/definition/entry-arguments.h"

#include "io/log.h"
#include "probe/arguments/arguments.h"
#include "probe/arguments/fields.h"
#include "probe/search/site-search.h"
#include "probe/sites/call-frame.h"
#include "probe/sites/site-check.h"

/* They borrow all but their lists of arguments. */
struct split_spec {
	struct probe_spec entry, end;
	bool entry_is_first;
};

static void split_spec__free(struct split_spec *split)
{
	vec__free(&split->entry.arguments);
	vec__free(&split->end.arguments);
}

static struct error *resolve_with(struct site_finder *finder, const struct probe_spec *spec,
				  site_vec *sites, struct arena *arena)
{
	const struct probe_spec *whole = finder->spec;

	finder->spec = spec;

	struct error *err = arguments__resolve(finder, sites, arena);

	finder->spec = whole;
	return err;
}

static bool is_of_return(struct site_finder *finder, site_vec *sites,
			 struct probe_argument *argument, struct arena *arena)
{
	struct probe_spec alone = *finder->spec;

	if (argument->is_raw || strstr(argument->expression, "$retval"))
		return true;
	alone.arguments.items = argument;
	alone.arguments.len = 1;

	enum log_level level = log__swap_level(LOG_LEVEL_QUIET);
	bool is_there = !failed(resolve_with(finder, &alone, sites, arena));

	log__swap_level(level);
	return is_there;
}

static void split_arguments(struct site_finder *finder, site_vec *sites, struct arena *arena,
			    struct split_spec *split)
{
	const struct probe_spec *spec = finder->spec;

	split->entry = *spec;
	memset(&split->entry.arguments, 0, sizeof(split->entry.arguments));
	split->end = split->entry;
	split->entry.is_return = false;
	vec__for_each(argument, &spec->arguments) {
		bool is_end = is_of_return(finder, sites, argument, arena);

		split->entry_is_first |= !is_end && !split->end.arguments.len;
		vec__push(&(is_end ? &split->end : &split->entry)->arguments, *argument);
	}
	/* The kernel calls a field without a name after its position. */
	vec__for_each(argument, &split->end.arguments)
		split->entry_is_first &= !argument->is_raw || argument->name;
}

static struct error *find_entries(struct site_finder *finder, struct arena *arena,
				  site_vec *entries)
{
	TRY(site_search__find(finder, entries));
	TRY(site_check__apply_rejections(finder, entries));
	vec__for_each(entry, entries)
		entry->step = STEP_ENTRY;
	TRY(arguments__resolve(finder, entries, arena));
	site_check__all(finder, entries);
	return NULL;
}

/* The same fields, each only reserved by the kernel. */
static const char *saved_fields(const char *arguments, struct arena *arena)
{
	AUTO_BUF struct buf text = {};

	for (char *rest = arena__strdup(arena, arguments), *word; (word = text__next_word(&rest));)
		buf__printf(&text, " %.*s=%c" FETCH_ENTRY "%s", (int)strcspn(word, "="), word,
			    DEFERRED_FETCH, strchrnul(word, ':'));
	return arena__strdup(arena, buf__string(&text));
}

/* Returns why the return at @site cannot get the values of @entry, or NULL. */
static const char *check_entry(const struct site *site, const struct site *entry,
			       const char *fields, struct arena *arena)
{
	if (!streq(saved_fields(entry->arguments, arena), fields))
		return "its copies do not all have the same parameters; --no-inlines leaves inlined ones out";
	if (site->is_after_end && site->address == entry->address &&
	    site->instance == entry->instance)
		return "one of its calls begins at the instruction at which the last has returned";
	return NULL;
}

static void add_saved_fields(struct site *site, const site_vec *entries, bool come_first,
			     struct arena *arena)
{
	const char *fields = NULL, *labels = NULL, *reason = NULL;

	vec__for_each(entry, entries) {
		if (entry->point_id != site->point_id || entry->is_unplaced)
			continue;
		fields = fields ?: saved_fields(entry->arguments, arena);
		labels = labels ?: entry->labels;
		reason = reason ?: check_entry(site, entry, fields, arena);
	}
	if (reason || !fields) {
		site->reject_reason = reason ?: "its entry cannot be probed for the parameters";
		site->is_unplaced = true;
		return;
	}
	site->arguments = arena__printf(arena, "%s%s%s", come_first ? fields : "", site->arguments,
					come_first ? "" : fields);
	site->labels = arena__printf(arena, "%s%s", site->labels ?: "", labels ?: "");
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return compare(a->point_id, b->point_id) ?:
		       compare(a->step, b->step) ?:
						   compare(a->address, b->address);
}

struct error *entry_arguments__resolve(struct site_finder *finder, site_vec *sites,
				       struct arena *arena)
{
	const struct probe_spec *spec = finder->spec;
	GUARD(split_spec__free) struct split_spec split = {};
	AUTO_VEC site_vec entries = {};

	split_arguments(finder, sites, arena, &split);
	TRY(resolve_with(finder, &split.end, sites, arena));
	site_check__all(finder, sites);
	if (!split.entry.arguments.len)
		return NULL;
	if (finder->options->merge)
		return error__new("the parameters of %s cannot be had with --merge", spec->point);
	finder->spec = &split.entry;

	struct error *err = find_entries(finder, arena, &entries);

	finder->spec = spec;
	TRY(err);
	vec__for_each(site, sites)
		add_saved_fields(site, &entries, split.entry_is_first, arena);

	AUTO_HASHMAP struct hashmap points = {};

	vec__for_each(site, sites)
		hashmap__set(&points, site->point_id, true);
	vec__for_each(entry, &entries)
		if (hashmap__get(&points, entry->point_id))
			vec__push(sites, *entry);
	vec__sort(sites, compare_sites);
	call_frame__add_fetches(finder, sites, arena);
	return NULL;
}
