// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe-fields/probe-label.h"

#include <ctype.h>

#include "probe-fields/probe-field.h"
#include "tracepoint/ctype.h"

#define OPERAND_LEAD ", \"KPERFLB1"
/* Enums are then in the print format twice, so larger labels go without __print_symbolic(). */
#define SYMBOLIC_MAX 12000

bool probe_label__takes_name(const char *name)
{
	for (const char *c = name; *c; c++)
		if (!isalnum((u8)*c) && *c != '_' && *c != '$' && !(*c & 0x80))
			return false;
	return *name;
}

/* What follows FIELD=KIND: in @arena, or NULL. */
static char *find_data(const char *labels, const char *field, const char *kind, struct arena *arena)
{
	AUTO_FREE char *lead = xasprintf(" %s=%s:", field, kind);
	const char *found = labels ? strstr(labels, lead) : NULL;

	if (!found)
		return NULL;
	found += strlen(lead);
	return arena__copy(arena, found, strcspn(found, " "));
}

static void read_names(char *list, struct arena *arena, struct probe_label *label)
{
	AUTO_VEC VEC(struct value_name) names = {};

	for (char *value; (value = strsep(&list, ":"));) {
		const char *name = strsep(&value, "=");

		if (value)
			vec__push(&names, { name, strtoull(value, NULL, 10) });
	}
	label->name_count = names.len;
	if (names.len)
		label->names = (const void *)arena__copy(arena, names.items,
							 names.len * sizeof(*names.items));
}

struct probe_label probe_label__find(const char *labels, const char *field, struct arena *arena)
{
	const char *signs = find_data(labels, field, LABEL_ERRNO, arena) ?: "";
	struct probe_label label = { find_data(labels, field, LABEL_MEMBER, arena),
				     .negative_is_errno = strchr(signs, '-'),
				     .positive_is_errno = strchr(signs, '+') };

	read_names(find_data(labels, field, LABEL_ENUM, arena), arena, &label);
	return label;
}

const char *probe_label__name_of(const struct probe_label *label, u64 value)
{
	for (size_t i = 0; i < label->name_count; i++)
		if (label->names[i].value == value)
			return label->names[i].name;
	return NULL;
}

const char *probe_labels__common(const char *first, const char *second, struct arena *arena)
{
	AUTO_FREE char *words = xstrdup(first), *others = xasprintf("%s ", second);
	AUTO_BUF struct buf common = {};

	for (char *rest = words, *word; (word = text__next_word(&rest));) {
		AUTO_FREE char *whole = xasprintf(" %s ", word);

		if (strstr(others, whole))
			buf__printf(&common, " %s", word);
	}
	return arena__copy(arena, common.data, common.len);
}

/* @text ends with the comma of the next operand. Other tools read each field as unsigned. */
static const char *use_symbolic(const char *text, const struct probe_field *field,
				const struct probe_label *label, struct arena *arena)
{
	const char *print = strstr(text, "\nprint fmt: ") ?: "";
	const char *word = strstr(print, arena__printf(arena, " %s=", field->name));
	const char *operand =
		word ? strstr(word, arena__printf(arena, ", REC->%s,", field->name)) : NULL;
	AUTO_BUF struct buf out = {};

	if (!operand || !field->size || field->size > sizeof(u64))
		return text;

	const char *word_end = word + 1 + strcspn(word + 1, " \",");

	buf__printf(&out, "%.*s %s=%%s%.*s, __print_symbolic(REC->%s", (int)(word - text), text,
		    field->name, (int)(operand - word_end), word_end, field->name);
	for (size_t i = 0; i < label->name_count; i++) {
		u64 value = label->names[i].value;

		/* A bit field may be narrower than its enum. */
		if (value == extend_integer(value, field->size, field->is_signed))
			buf__printf(&out, ", { %#" PRIx64 ", \"%s\" }",
				    extend_integer(value, field->size, false),
				    label->names[i].name);
	}
	buf__printf(&out, ")%s", strchr(operand + 1, ','));
	return arena__copy(arena, out.data, out.len);
}

const char *probe_labels__attach(const char *format, const char *labels, struct arena *arena)
{
	AUTO_VEC probe_field_vec fields = {};

	if (!labels || !*labels)
		return format;
	probe_fields__read(format, arena, &fields);

	const char *text = arena__printf(arena, "%.*s" OPERAND_LEAD,
					 (int)strlen(format) - ends_with(format, "\n"), format);

	vec__for_each(field, &fields) {
		struct probe_label label = probe_label__find(labels, field->name, arena);

		if (label.name_count && !field->tag.kind && strlen(labels) <= SYMBOLIC_MAX)
			text = use_symbolic(text, field, &label, arena);
	}
	return arena__printf(arena, "%s%s\"\n", text, labels);
}

const char *probe_labels__extract(const char *print_format, struct arena *arena)
{
	const char *labels = strstr(print_format, OPERAND_LEAD " ");

	if (!labels)
		return NULL;
	labels += strlen(OPERAND_LEAD);
	return arena__copy(arena, labels, strcspn(labels, "\""));
}
