// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/format.h"

#include <ctype.h>

#include "base/text.h"

#define PRINT_LEAD "\nprint fmt:"
#define MAX_FIELDS 1024

static bool read_number(const char *line, const char *lead, u32 *number)
{
	const char *found = strstr(line, lead);
	char *end;

	if (!found)
		return false;
	found += strlen(lead);

	u64 value = strtoull(found, &end, 10);

	*number = value;
	return end != found && value <= UINT32_MAX;
}

/* Cuts the brackets off the end of a declaration. Returns the length in them, if it is a number. */
static u64 cut_dimensions(char *declaration)
{
	char *end = strchr(declaration, '\0'), *at = end, *rest;

	for (int depth = 0; at > declaration && (depth || at[-1] == ']'); at--)
		depth += (at[-1] == ']') - (at[-1] == '[');
	if (at == end)
		return 0;
	*at = '\0';

	u64 count = strtoull(at + 1, &rest, 10);

	return streq(rest, "]") ? count : 0;
}

/* The size outweighs the type's name: an int that is a system call's argument has eight bytes. */
static struct ctype sized_type(struct ctype named, u32 size, bool is_signed)
{
	if (!is_number_size(size))
		return (struct ctype){ .size = size };
	if (named.size == size && (named.kind == CTYPE_POINTER || named.kind == CTYPE_BOOL))
		return named;
	return ctype__integer(size, is_signed);
}

/* A declaration is: [__data_loc] TYPE[] NAME[COUNT] */
static bool read_declaration(char *declaration, const char *attributes, u32 long_size,
			     struct arena *arena, struct format_field *field)
{
	bool is_array = strchr(declaration, '[');
	u64 count = cut_dimensions(declaration);
	char *name = strchr(declaration, '\0');

	while (name > declaration && (isalnum((u8)name[-1]) || name[-1] == '_'))
		name--;
	field->alias = field->name = arena__strdup(arena, name);
	*name = '\0';
	*strchrnul(declaration, '[') = '\0';
	field->storage = starts_with(declaration, "__data_loc") ? STORED_DATA_LOC :
			 starts_with(declaration, "__rel_loc")	? STORED_REL_LOC :
								  STORED_IN_PLACE;
	field->type_name = arena__strdup(
		arena, text__trim(field->storage ? strchrnul(declaration, ' ') : declaration));

	struct ctype named = ctype__parse(field->type_name, long_size, arena);
	u32 is_signed = named.is_signed; /* the oldest kernels do not say */

	read_number(attributes, "signed:", &is_signed);
	if (is_array || field->storage || !field->size) {
		u32 size =
			count && field->size && !field->storage ? field->size / count : named.size;

		field->type = ctype__derive(CTYPE_ARRAY, sized_type(named, size, is_signed),
					    field->storage ? 0 : field->size, arena);
	} else {
		field->type = sized_type(named, field->size, is_signed);
	}
	return *field->name;
}

/* A line is: field:DECLARATION; offset:N; size:N; signed:N; */
static bool read_field(char *line, u32 long_size, struct arena *arena, struct format_field *field)
{
	strsep(&line, ":");

	char *declaration = strsep(&line, ";");

	return line && read_number(line, "offset:", &field->offset) &&
	       read_number(line, "size:", &field->size) &&
	       read_declaration(text__trim(declaration), line, long_size, arena, field);
}

static bool read_lines(char *lines, struct tracepoint *tracepoint, struct arena *arena)
{
	AUTO_VEC VEC(struct format_field) fields = {};
	bool has_id = false;
	const char *rest;

	for (char *line; (line = text__next_line(&lines));) {
		if (skip_prefix(line, "name: ", &rest))
			tracepoint->name = arena__strdup(arena, rest);
		else if (skip_prefix(line, "ID: ", &rest))
			has_id = text__to_u64(rest, &tracepoint->id);
		else if (starts_with(line, "field") &&
			 (fields.len == MAX_FIELDS ||
			  !read_field(line, tracepoint->long_size, arena, vec__push(&fields, {}))))
			return false;
	}
	tracepoint->fields = arena__alloc(arena, (fields.len + 1) * sizeof(*fields.items));
	vec__for_each(field, &fields) {
		if (tracepoint->common_count == tracepoint->field_count)
			tracepoint->common_count += starts_with(field->name, "common_");
		tracepoint->fields[tracepoint->field_count++] = *field;
	}
	tracepoint->is_probe =
		starts_with(tracepoint->fields[tracepoint->common_count].name ?: "", "__probe_");
	return has_id && tracepoint->name;
}

struct tracepoint *tracepoint__parse(const char *system, const char *text, u32 long_size,
				     struct arena *arena)
{
	const char *print = strstr(text, PRINT_LEAD) ?: strchr(text, '\0');
	struct tracepoint *tracepoint = arena__alloc(arena, sizeof(*tracepoint));
	AUTO_FREE char *lines = xstrndup(text, print - text);

	tracepoint->system = system;
	tracepoint->long_size = long_size;
	tracepoint->print_format = *print ? print + strlen(PRINT_LEAD) : "";
	return read_lines(lines, tracepoint, arena) ? tracepoint : NULL;
}

char *tracepoint__name(const struct tracepoint *tracepoint)
{
	return xasprintf("%s:%s", tracepoint->system, tracepoint->name);
}

void tracepoint__field_names(const struct tracepoint *tracepoint, string_vec *names)
{
	tracepoint__for_each_own_field(field, tracepoint)
		if (*field->alias)
			vec__push(names, field->alias);
}

const struct format_field *tracepoint__field(const struct tracepoint *tracepoint, const char *name)
{
	/* Backwards, since an event's own field hides a common one. */
	for (size_t i = tracepoint->field_count; i--;)
		if (streq(tracepoint->fields[i].name, name))
			return &tracepoint->fields[i];
	return NULL;
}

bool alias__is_within(const char *alias, const char *name)
{
	const char *rest;

	return skip_prefix(alias, name, &rest) && (!*rest || *rest == '.');
}

bool tracepoint__fits(const struct tracepoint *tracepoint, struct cursor raw)
{
	for (size_t i = 0; i < tracepoint->field_count; i++)
		if (format_field__bytes(&tracepoint->fields[i], raw).overrun)
			return false;
	return true;
}

static bool holds_text(const struct format_field *field, struct cursor bytes)
{
	size_t length = cursor__text_length(bytes);

	if (!format_field__is_text(field))
		return false;
	if (streq(field->type_name, "char") || streq(field->type_name, "const char"))
		return true;
	/* Bytes pass for text only if none of them is lost by it. */
	for (size_t i = 0; i < bytes.left; i++)
		if (i < length ? !isprint(bytes.next[i]) : bytes.next[i])
			return false;
	return length;
}

static void print_bytes(struct cursor bytes, struct buf *out)
{
	buf__puts(out, "ARRAY[");
	while (bytes.left) {
		buf__printf(out, "%02x", cursor__u8(&bytes));
		buf__puts(out, bytes.left ? ", " : "");
	}
	buf__putc(out, ']');
}

void format_field__print(const struct format_field *field, struct cursor raw, struct buf *out)
{
	struct cursor bytes = format_field__bytes(field, raw);
	struct ctype type = field->type;

	if (holds_text(field, bytes)) {
		buf__add(out, bytes.next, cursor__text_length(bytes));
	} else if (ctype__is_scalar(type)) {
		u64 number = cursor__number(&bytes, type.size);

		/* The kernel keeps addresses and flags in unsigned longs. */
		if (type.is_signed)
			buf__decimal(out, (s64)extend_integer(number, type.size, true), 0, ' ');
		else if (type.kind == CTYPE_POINTER || streq(field->type_name, "unsigned long"))
			buf__printf(out, "0x%" PRIx64, number);
		else
			buf__printf(out, "%" PRIu64, number);
	} else {
		print_bytes(bytes, out);
	}
}
