// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/json.h"

#include <math.h>

/* buf__escape() leaves no control codes, so only quotes and backslashes remain to be escaped. */
static void add_quoted(struct buf *out, const char *text, size_t length)
{
	buf__putc(out, '"');

	size_t start = out->len;

	buf__escape(out, text, length);

	const char *special = strpbrk(buf__string(out) + start, "\"\\");

	if (unlikely(special)) {
		AUTO_FREE char *rest = xstrdup(special);

		out->len = special - out->data;
		for (const char *at = rest; *at; at++) {
			if (*at == '"' || *at == '\\')
				buf__putc(out, '\\');
			buf__putc(out, *at);
		}
	}
	buf__putc(out, '"');
}

static void start_line(struct json *json)
{
	buf__putc(json->out, '\n');
	if (json->indented)
		buf__fill(json->out, '\t', json->depth);
}

static void begin_value(struct json *json, const char *key)
{
	struct buf *out = json->out;

	if (json->needs_comma)
		buf__putc(out, ',');
	if (json->needs_newline || (json->indented && json->depth))
		start_line(json);
	else if (json->needs_comma && json->spaced)
		buf__putc(out, ' ');
	json->needs_comma = json->needs_newline = false;
	if (!key)
		return;
	add_quoted(out, key, strlen(key));
	if (json->spaced)
		buf__puts(out, " : ");
	else if (json->indented)
		buf__puts(out, ": ");
	else
		buf__putc(out, ':');
}

static void end_value(struct json *json)
{
	if (json->depth)
		json->needs_comma = true;
	else
		buf__putc(json->out, '\n');
}

static void begin_container(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	buf__putc(json->out, bracket);
	json->depth++;
}

static void end_container(struct json *json, char bracket)
{
	json->depth--;
	if (json->needs_newline || json->indented)
		start_line(json);
	buf__putc(json->out, bracket);
	json->needs_comma = json->needs_newline = false;
	end_value(json);
}

static void write_literal(struct json *json, const char *key, const char *literal)
{
	begin_value(json, key);
	buf__puts(json->out, literal);
	end_value(json);
}

void json__begin_object(struct json *json, const char *key)
{
	begin_container(json, key, '{');
}

void json__end_object(struct json *json)
{
	end_container(json, '}');
}

void json__begin_array(struct json *json, const char *key)
{
	begin_container(json, key, '[');
}

void json__end_array(struct json *json)
{
	end_container(json, ']');
}

void json__newline(struct json *json)
{
	json->needs_newline = true;
}

void json__text(struct json *json, const char *key, const char *text, size_t length)
{
	begin_value(json, key);
	add_quoted(json->out, length ? text : "", length);
	end_value(json);
}

void json__string(struct json *json, const char *key, const char *text)
{
	if (text)
		json__text(json, key, text, strlen(text));
	else
		json__null(json, key);
}

void json__hex(struct json *json, const char *key, u64 value)
{
	begin_value(json, key);
	buf__puts(json->out, "\"0x");
	buf__hex(json->out, value, 0);
	buf__putc(json->out, '"');
	end_value(json);
}

void json__u64(struct json *json, const char *key, u64 value)
{
	begin_value(json, key);
	if (value <= INT64_MAX)
		buf__decimal(json->out, (s64)value, 0, ' ');
	else
		buf__printf(json->out, "%" PRIu64, value);
	end_value(json);
}

void json__s64(struct json *json, const char *key, s64 value)
{
	begin_value(json, key);
	buf__decimal(json->out, value, 0, ' ');
	end_value(json);
}

void json__double(struct json *json, const char *key, double value, int decimals)
{
	if (!isfinite(value)) {
		json__null(json, key);
		return;
	}
	begin_value(json, key);
	buf__printf(json->out, "%.*f", decimals, value);
	end_value(json);
}

void json__seconds(struct json *json, const char *key, u64 nanoseconds)
{
	begin_value(json, key);
	buf__seconds(json->out, nanoseconds, 0, true);
	end_value(json);
}

void json__milliseconds(struct json *json, const char *key, u64 nanoseconds)
{
	struct buf *out = json->out;

	begin_value(json, key);
	buf__decimal(out, (s64)(nanoseconds / 1000000), 0, ' ');
	if (nanoseconds % 1000000) {
		buf__putc(out, '.');
		buf__decimal(out, (s64)(nanoseconds % 1000000), 6, '0');
		while (out->data[out->len - 1] == '0')
			out->len--;
	}
	end_value(json);
}

void json__bool(struct json *json, const char *key, bool value)
{
	write_literal(json, key, value ? "true" : "false");
}

void json__null(struct json *json, const char *key)
{
	write_literal(json, key, "null");
}
