// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/argument-fields.h"

#include "probe/arguments/argument.h"
#include "probe/spec/names.h"
#include "tracepoint/format.h"

static bool is_reserved(const char *name)
{
	return starts_with(name, "common_") || starts_with(name, "__probe_");
}

static bool is_taken(const struct fields *fields, const char *name)
{
	vec__for_each(fetch, &fields->fetches)
		if ((fetch->name && streq(fetch->name, name)) ||
		    (fetch->path && alias__is_within(fetch->path, name)))
			return true;
	return is_reserved(name);
}

/* a->len and b->len become len and len_1. */
static const char *legal_name(const struct fields *fields, const char *wanted, bool has_tag,
			      struct arena *arena)
{
	AUTO_BUF struct buf stem = {};

	name__add_identifier(&stem, wanted, PROBE_ARGUMENT_NAME_MAX - 5);

	/* The number must fit beside the tag. */
	if (has_tag && is_taken(fields, buf__string(&stem)))
		stem.len = min(stem.len, PROBE_ARGUMENT_NAME_MAX - FIELD_TAG_MAX_LENGTH - 5);

	const char *name = buf__string(&stem);

	for (u32 number = 1; is_taken(fields, name) || field_tag__parse(name).kind; number++)
		name = is_reserved(stem.data) ? arena__printf(arena, "v%u%s", number, stem.data) :
						arena__printf(arena, "%s_%u", stem.data, number);
	return arena__strdup(arena, name);
}

/* The member p.x has the field p_x. */
static struct error *add_fetches(struct fields *fields, const struct variables *variables,
				 const char *given_name, fetch_vec *fetches, struct arena *arena)
{
	const struct fetch *first = fetches->items;
	const char *name = given_name  ? arena__strdup(arena, given_name) :
			   first->name ? legal_name(fields, first->name, first->tag, arena) :
					 NULL;

	vec__for_each(fetch, fetches) {
		if (fetch->path)
			fetch->path = arena__printf(arena, "%s%s", name, fetch->path);
		fetch->name =
			fetch->path ? legal_name(fields, fetch->path, fetch->tag, arena) : name;
		TRY(fields__add(fields, variables->target, variables->site, fetch));
	}
	return NULL;
}

struct error *argument_fields__add(struct fields *fields, const struct variables *variables,
				   const struct probe_argument *argument, bool at_return,
				   struct arena *arena)
{
	struct fields_mark mark = fields__mark(fields);
	AUTO_VEC fetch_vec fetches = {};

	if (argument->is_raw || (variables->lacks_types && streq(argument->expression, "$retval")))
		vec__push(&fetches, argument__untyped(argument));
	else
		TRY(argument__resolve(variables, argument, at_return, arena, &fetches));

	struct error *err = add_fetches(fields, variables, argument->name, &fetches, arena);

	if (err)
		fields__truncate(fields, mark);
	return err;
}
