// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/argument.h"

#include <ctype.h>
#include <errno.h>

#include "probe-fields/probe-label.h"
#include "probe/arguments/counted-text.h"
#include "probe/arguments/expression.h"
#include "probe/arguments/value-fetch.h"
#include "tracepoint/ctype.h"

/* The limits of a struct that is shown whole. */
#define STRUCT_MEMBERS_MAX 32
#define STRUCT_DEPTH_MAX 8
#define STRUCT_VISITS_MAX 256

struct expansion {
	const struct probe_argument *argument;
	fetch_vec *fetches;
	size_t visits, known;
	struct error *failure; /* of a member that cannot be read */
};

static bool is_errno(const char *type)
{
	return type && ends_with(type, "errno");
}

/* A positive result is more often a count than an error. */
static const char *errno_signs(const char *type, bool is_result)
{
	return is_result && *type != '+' ? "-" : "+-";
}

struct fetch argument__untyped(const struct probe_argument *argument)
{
	const char *type = is_errno(argument->type) ? "s32" : argument->type;
	bool is_result = streq(argument->expression, "$retval");
	bool is_sequence = type && (strstr(type, "string") || strchr(type, '['));
	struct fetch fetch = { argument->name ?: is_result ? "retval" : NULL, .type = type };

	if (is_errno(argument->type))
		fetch.errno_signs = errno_signs(argument->type, is_result);
	if (is_result)
		fetch.place = (struct place){ BASE_RETURN_VALUE, .in_memory = is_sequence };
	else
		fetch.raw = argument->expression;
	return fetch;
}

/* As in an enum's label, or NULL. */
static const char *value_names(const struct type *type, struct arena *arena)
{
	AUTO_VEC enumerator_vec enumerators = {};
	AUTO_BUF struct buf names = {};

	if (type->kind != TYPE_INTEGER || !type->size || type->size > sizeof(u64))
		return NULL;
	type->reader->enumerators(type, &enumerators);
	vec__for_each(enumerator, &enumerators)
		if (probe_label__takes_name(enumerator->name))
			buf__printf(&names, "%s%s=%" PRId64, names.len ? ":" : "", enumerator->name,
				    (s64)extend_integer(enumerator->value, type->size,
							type->is_signed));
	return names.len ? arena__copy(arena, names.data, names.len) : NULL;
}

/* The kernel's functions fail with a negative number or an ERR_PTR(). */
static bool may_be_kernel_error(const struct value *value, bool is_result)
{
	const struct type *type = &value->type;

	return is_result && value->variables->target->kind != BINARY_USER &&
	       (type->kind == TYPE_POINTER ||
		(type->kind == TYPE_INTEGER && type->is_signed && type->size >= 4));
}

/* Code often keeps a negative error in an unsigned int, but not in anything narrower. */
static bool may_be_negative(const struct value *value)
{
	return value->type.is_signed || (value->bit_size ?: value->type.size * 8) >= 32;
}

static struct error *add_single(struct expansion *expansion, struct value *value, const char *path)
{
	const char *cast = expansion->argument->type;
	const char *names = cast ? NULL : value_names(&value->type, value->arena), *signs = NULL;
	bool is_result =
		value->is_result && !value->located && value->variables->result.kind != TYPE_STRUCT;
	struct fetch fetch;

	if (is_errno(cast)) {
		bool is_pointer = value->type.kind == TYPE_POINTER;

		if (value->type.kind != TYPE_INTEGER && !is_pointer)
			return value__wrong_type(value, "which cannot hold an error number");
		if (may_be_negative(value)) {
			signs = is_pointer ? "-" : errno_signs(cast, is_result);
			cast = is_pointer ? NULL : "s64";
		} else {
			signs = "+";
			cast = "u64";
		}
	} else if (names) {
		cast = value->type.is_signed ? "s64" : "u64";
	} else if (!cast && may_be_kernel_error(value, is_result)) {
		signs = "-";
	}
	TRY(value__fetch(value, cast, expansion->argument->in_user_space, &fetch));
	fetch.path = path;
	fetch.value_names = names;
	fetch.errno_signs = signs;
	vec__push(expansion->fetches, fetch);
	expansion->known++;
	return NULL;
}

static bool is_struct(const struct value *value)
{
	return value->type.kind == TYPE_STRUCT && !counted_text__fits(value, NULL);
}

static struct error *add_member(struct expansion *expansion, struct value *value, const char *path,
				int depth);

/* A base class and a member without a name give their own members to the struct. */
static struct error *add_members(struct expansion *expansion, const struct value *value,
				 const char *path, int depth)
{
	AUTO_VEC member_vec members = {};

	value->type.reader->members(&value->type, &members);
	vec__for_each(member, &members) {
		struct value part = *value;
		const char *name = member->name;

		/* Rust's tuple.0 is called __0. */
		name += name && starts_with(name, "__") && isdigit((u8)name[2]) ? 2 : 0;
		value__enter(&part, member);
		if (++expansion->visits > STRUCT_VISITS_MAX)
			break;
		if (!name && member->type.kind == TYPE_STRUCT)
			TRY(add_members(expansion, &part, path, depth));
		else if (name && probe_label__takes_name(name) && !starts_with(name, "_vptr") &&
			 (member->type.size || member->type.kind == TYPE_STRUCT))
			TRY(add_member(expansion, &part,
				       arena__printf(value->arena, "%s.%s", path, name),
				       depth + 1));
	}
	return NULL;
}

static struct error *add_elements(struct expansion *expansion, const struct value *value,
				  const char *path, int depth)
{
	for (u32 i = 0; i < value->type.count && ++expansion->visits <= STRUCT_VISITS_MAX; i++) {
		struct value element = *value;

		TRY(value__select_element(&element, i));
		TRY(add_member(expansion, &element, arena__printf(value->arena, "%s.%u", path, i),
			       depth + 1));
	}
	return NULL;
}

/* An array takes a field for each element if it is in registers, or holds structs or arrays. */
static struct error *try_member(struct expansion *expansion, struct value *value, const char *path,
				int depth)
{
	size_t before = expansion->fetches->len;

	if (depth > STRUCT_DEPTH_MAX)
		return value__wrong_type(value,
					 "whose structs are nested too deeply; name a member");
	TRY(value__follow_reference(value));
	if (is_struct(value)) {
		TRY(add_members(expansion, value, path, depth));
		return expansion->fetches->len > before ||
				       (depth && !value->type.size && !value->type.is_incomplete) ?
			       NULL :
			       value__wrong_type(value, "which has no members that can be shown");
	}

	struct value copy = *value;
	struct error *err = add_single(expansion, &copy, *path ? path : NULL);

	if (!err || value->type.kind != TYPE_ARRAY || (err->code != ENOTSUP && err->code != EDOM) ||
	    !value->type.count || value->type.count > STRUCT_MEMBERS_MAX / 4)
		return err;
	error__free(err);
	return add_elements(expansion, value, path, depth);
}

/* One that cannot be read is shown as such, unless moving the probe would help. */
static struct error *add_member(struct expansion *expansion, struct value *value, const char *path,
				int depth)
{
	size_t before = expansion->fetches->len;
	struct error *err = try_member(expansion, value, path, depth);

	if (!err || (err->code != ENODATA && err->code != ENOTSUP && err->code != EDOM))
		return err;
	/* Where a member is says more than what type another has. */
	if (expansion->failure && expansion->failure->code == EDOM)
		error__free(take(expansion->failure));
	expansion->failure = expansion->failure ?: take(err);
	error__free(err);
	expansion->fetches->len = before;
	vec__push(expansion->fetches, { .place = { .base = BASE_CONSTANT },
					.type = "u8",
					.tag = TAG_UNKNOWN,
					.path = path });
	return NULL;
}

static struct error *add_whole(struct expansion *expansion, struct value *value)
{
	AUTO_ERROR struct error *err = try_member(expansion, value, "", 0);
	AUTO_ERROR struct error *failure = expansion->failure;

	if (err)
		return take(err);
	if (expansion->fetches->len > STRUCT_MEMBERS_MAX || expansion->visits > STRUCT_VISITS_MAX)
		return value__wrong_type(value,
					 "which has too many members to be shown whole; name one");
	return expansion->known ? NULL : take(failure);
}

struct error *argument__resolve(const struct variables *variables,
				const struct probe_argument *argument, bool at_return,
				struct arena *arena, fetch_vec *fetches)
{
	struct value value = { variables, arena, .at_return = at_return };
	struct expansion expansion = { argument, .fetches = fetches };

	TRY(expression__evaluate(argument->expression, &value));
	TRY(value__follow_reference(&value));
	TRY(argument->type || variables->are_for_bpf ? add_single(&expansion, &value, NULL) :
						       add_whole(&expansion, &value));
	vec__for_each(fetch, fetches)
		fetch->name = value.name;
	return NULL;
}
