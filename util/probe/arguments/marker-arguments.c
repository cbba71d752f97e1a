// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/marker-arguments.h"

#include <errno.h>

#include "probe/arguments/argument-fields.h"
#include "probe/arguments/named-types.h"

struct marker {
	const struct probe_spec *spec;
	struct arena *arena;
	struct variables variables;
	VEC(struct probe_argument) arguments;
};

static void marker__free(struct marker *marker)
{
	variables__free(&marker->variables);
	vec__free(&marker->arguments);
}

/* Its type is [sux]BITS, or b8@SHIFT/16 for a register such as %ah. */
static void add_operand(struct marker *marker, const char *name, const struct probe_argument *own)
{
	struct field_tag tag = field_tag__parse(own->name);
	char *end;
	u32 size = strtoul(own->type + 1, &end, 10) / 8;
	struct marker_operand operand = {
		name, .type = type__number(tag.kind == TAG_FLOAT ? TYPE_FLOAT : TYPE_INTEGER, size,
					   *own->type == 's' || tag.kind == TAG_SIGNED)
	};

	if (!place__parse(own->expression, marker->variables.target->arch, marker->arena,
			  &operand.place))
		return;
	operand.place.shift = *end == '@' ? strtoul(end + 1, NULL, 10) : 0;
	vec__push(&marker->variables.operands, operand);
}

/* The name of the marker's argument that is all of the expression, or NULL. */
static const char *operand_name(const struct marker *marker, const struct probe_argument *argument)
{
	vec__for_each(operand, &marker->variables.operands)
		if (streq(operand->name, argument->expression + (*argument->expression == '$')))
			return operand->name;
	return NULL;
}

/* A word is NAME=FETCH:TYPE. Arguments of the spec that are just that NAME take its place. */
static void add_own(struct marker *marker, char *word)
{
	struct probe_argument own = { .text = arena__strdup(marker->arena, word), .is_raw = true };
	size_t before = marker->arguments.len;

	own.name = strsep(&word, "=");
	own.expression = strsep(&word, ":");
	own.type = word;

	const char *tag = own.name + field_tag__parse(own.name).name_length;
	const char *name = arena__copy(marker->arena, own.name, tag - own.name);

	add_operand(marker, name, &own);
	vec__for_each(given, &marker->spec->arguments) {
		if (!streq(operand_name(marker, given) ?: "", name))
			continue;

		struct probe_argument *added =
			vec__push(&marker->arguments, given->type ? *given : own);

		added->is_raw = !given->type;
		added->name = arena__printf(marker->arena, "%s%s", given->name ?: name,
					    given->type ? "" : tag);
	}
	if (marker->arguments.len == before)
		vec__push(&marker->arguments, own);
}

static struct error *add_argument(struct marker *marker, const struct probe_argument *argument,
				  struct fields *fields)
{
	struct variables *variables = &marker->variables;
	struct error *err = argument_fields__add(fields, variables, argument, false, marker->arena);

	if (err && err->code == EOVERFLOW && variables->target->may_defer && !variables->defers) {
		error__free(err);
		variables->defers = true;
		err = argument_fields__add(fields, variables, argument, false, marker->arena);
	}
	return err;
}

struct error *marker_arguments__resolve(struct probe_target *target, const struct probe_spec *spec,
					const char *own, struct arena *arena, struct fields *fields)
{
	struct site site = {};
	GUARD(marker__free)
	struct marker marker = {
		spec, arena,
		.variables = { target, &site,
			       .why_none =
				       "is none of the marker's arguments that can be read, which are called arg1, arg2 and so on" }
	};

	for (char *rest = arena__strdup(arena, own), *word; (word = text__next_word(&rest));)
		add_own(&marker, word);
	vec__for_each(given, &spec->arguments)
		if (!operand_name(&marker, given) && !streq(given->expression, "$params") &&
		    !streq(given->expression, "$vars"))
			vec__push(&marker.arguments, *given);
	vec__for_each(argument, &marker.arguments) {
		AUTO_ERROR struct error *err = add_argument(&marker, argument, fields);

		if (err)
			return error__new("at %s, '%s' %s", spec->point, argument->text,
					  err->message);
	}
	return NULL;
}
