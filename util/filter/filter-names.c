// SPDX-License-Identifier: GPL-2.0-or-later
#include "filter/filter-names.h"

#include <ctype.h>

#include "base/errno-name.h"
#include "base/suggest.h"
#include "probe-fields/probe-label.h"
#include "tracepoint/ctype.h"
#include "tracepoint/format.h"

size_t filter__token_length(const char *text)
{
	const char *end = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
	size_t length = 0;

	while (isalnum((u8)text[length]) || text[length] == '_' || (length && text[length] == '.'))
		length++;
	return end ? (size_t)(end + 1 - text) : length ?: 1;
}

static struct error *find_value(const struct probe_label *label, const char *name, u64 *value)
{
	struct suggestions near = { .typed = name };

	for (size_t i = 0; i < label->name_count; i++) {
		*value = label->names[i].value;
		if (streq(label->names[i].name, name))
			return suggestions__offer(&near, "", NULL);
		suggestions__consider(&near, label->names[i].name);
	}
	if (label->name_count)
		return suggestions__offer(&near, "",
					  error__new("its enum has no value '%s'", name));
	*value = errno__number(name);
	return *value ? NULL : error__new("'%s' is not the name of an error", name);
}

/* Copies the relation that follows a field, and its constant if that is a name. */
static struct error *resolve_constant(const struct probe_field *field,
				      const struct probe_label *label, const char **rest,
				      struct buf *out)
{
	size_t relation = strspn(*rest, " \t=!<>&");
	const char *start = *rest + relation;
	bool is_negated = skip_prefix(start, "-", &start);
	AUTO_FREE char *name = xstrndup(start, *start ? filter__token_length(start) : 0);
	u64 value;

	if (!isalpha((u8)*name) && *name != '_')
		return NULL;
	TRY(find_value(label, name, &value));
	if (!label->name_count && !label->positive_is_errno && !is_negated)
		return error__new("its errors are negative; write -%s", name);
	value = is_negated ? -value : value;
	buf__add(out, *rest, relation);
	if (field->is_signed || field->tag.kind == TAG_SIGNED)
		buf__decimal(out, (s64)value, 0, ' ');
	else
		buf__printf(out, "%" PRIu64, extend_integer(value, field->size, false));
	*rest = start + strlen(name);
	return NULL;
}

/* A struct with one member, such as kuid_t, stands for that. */
static struct error *resolve_token(const probe_field_vec *fields, const char *labels,
				   const char *token, const char **rest, struct buf *out)
{
	AUTO_ARENA struct arena arena = {};
	const struct probe_field *found = NULL;
	struct probe_label found_label = {};

	vec__for_each(field, fields) {
		struct probe_label label = probe_label__find(labels, field->name, &arena);

		if (field_tag__is_auxiliary(field->tag) ||
		    !(streq(field->name, token) ||
		      (label.path && alias__is_within(label.path, token))))
			continue;
		if (found)
			return error__new("it is a struct; compare a member, such as %s",
					  found_label.path ?: found->name);
		found = field;
		found_label = label;
	}
	buf__puts(out, found ? found->name : token);
	return found && (found_label.name_count || found_label.negative_is_errno) ?
		       resolve_constant(found, &found_label, rest, out) :
		       NULL;
}

struct error *filter_names__resolve(const probe_field_vec *fields, const char *labels,
				    struct arena *arena, const char **filter)
{
	AUTO_BUF struct buf out = {};

	if (!labels || !*labels)
		return NULL;
	for (const char *rest = *filter; *rest;) {
		AUTO_FREE char *token = xstrndup(rest, filter__token_length(rest));

		rest += strlen(token);
		TRY(error__prefix(resolve_token(fields, labels, token, &rest, &out), "'%s'",
				  token));
	}
	*filter = arena__copy(arena, out.data, out.len);
	return NULL;
}
