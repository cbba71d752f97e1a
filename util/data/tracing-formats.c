// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/tracing-formats.h"

#include <ctype.h>

#include "base/arena.h"
#include "base/contain.h"
#include "base/log.h"
#include "data/probe-field.h"
#include "data/probe-format.h"

#define MAX_FORMATS 65536
#define MAX_FORMAT_SIZE 65536
#define MAX_WIDTH_DIGITS 3
#define PRINT_LEAD "\nprint fmt:"

struct format {
	const char *system;
	const char *text;
	const char *string; /* of the print format, once that has been dropped from the text */
};

struct formats {
	struct tep_handle *tep;
	VEC(struct format) all;
	struct arena arena;
};

static void formats__free(struct formats *formats)
{
	vec__free(&formats->all);
	arena__free(&formats->arena);
}

static void read_system(struct formats *formats, struct cursor *data, const char *system)
{
	for (u32 count = cursor__u32(data); count && !data->overrun; count--) {
		struct cursor text = cursor__take(data, cursor__u64(data));

		if (!text.left || !system || formats->all.len > MAX_FORMATS)
			continue;

		const char *copy = arena__copy(&formats->arena, text.next, text.left);

		if (text.left <= MAX_FORMAT_SIZE)
			copy = probe_fields__mend_string_arrays(
				probe_fields__rewrite(copy, true, &formats->arena),
				&formats->arena);
		vec__push(&formats->all, { system, .text = copy });
	}
}

/* Padding to a huge width takes hours. A star is harmless where it counts bytes or bits. */
static bool has_sane_widths(const char *text)
{
	bool quoted = false, converting = false;
	size_t digits = 0;

	for (const char *at = strstr(text, PRINT_LEAD) ?: text; *at; at++) {
		/* A string may go on in the next one, so a conversion lasts until its letter. */
		if (*at == '"') {
			quoted = !quoted;
			continue;
		}
		if (!quoted)
			continue;
		digits = converting && isdigit((u8)*at) ? digits + 1 : 0;
		if (digits > MAX_WIDTH_DIGITS ||
		    (converting && *at == '*' && !starts_with(at - 1, ".*s") &&
		     !starts_with(at, "*pb") && !starts_with(at, "*ph")))
			return false;
		converting = converting ? strchr("#-+ .*0123456789hlLzZ", *at) != NULL : *at == '%';
		at += *at == '\\' && (at[1] == '"' || at[1] == '\\');
	}
	return true;
}

static void drop_print_format(struct format *format, struct arena *arena)
{
	const char *lead = strstr(format->text, PRINT_LEAD) ?: strchr(format->text, '\0');
	const char *start = strchrnul(lead, '"'), *end = start += !!*start;

	for (; *end && *end != '"'; end++)
		end += *end == '\\' && end[1];
	format->string = arena__copy(arena, start, end - start);
	format->text = arena__printf(arena, "%.*s" PRINT_LEAD " \"\"\n", (int)(lead - format->text),
				     format->text);
}

static bool parse(void *context, size_t index)
{
	struct formats *formats = context;
	const struct format *format = &formats->all.items[index];
	size_t size = strlen(format->text);
	struct tep_event *event = NULL;

	if (size > MAX_FORMAT_SIZE || !has_sane_widths(format->text) ||
	    tep_parse_format(formats->tep, &event, format->text, size, format->system) || !event ||
	    event->flags & TEP_EVENT_FL_FAILED)
		return false;
	if (probe_format__applies(event))
		probe_format__name_fields(event);
	if (format->string) {
		/* Our own printer of probes needs only the string. */
		free(event->print_fmt.format);
		event->print_fmt.format = xstrdup(format->string);
		event->flags |= TEP_EVENT_FL_FAILED;
	}
	return true;
}

struct error *tracing_formats__read(struct tep_handle *tep, struct cursor *data)
{
	GUARD(formats__free) struct formats formats = { .tep = tep };
	size_t lost = 0;

	read_system(&formats, data, "ftrace");
	for (u32 count = cursor__u32(data); count && !data->overrun; count--)
		read_system(&formats, data, cursor__string(data));
	if (formats.all.len > MAX_FORMATS)
		return error__new("there are more than the limit of %d tracepoint formats",
				  MAX_FORMATS);

	bool *passed = arena__alloc(&formats.arena, formats.all.len);

	TRY(contain__rehearse(formats.all.len, parse, &formats, passed));
	for (size_t i = 0; i < formats.all.len; i++)
		if (!passed[i])
			drop_print_format(&formats.all.items[i], &formats.arena);
	TRY(contain__rehearse(formats.all.len, parse, &formats, passed));
	for (size_t i = 0; i < formats.all.len; i++)
		lost += !passed[i] || !parse(&formats, i);
	if (lost)
		log__warn(
			"%zu tracepoint format%s cannot be read, so some events will have no fields",
			lost, plural(lost));
	return NULL;
}
