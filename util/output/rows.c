// SPDX-License-Identifier: GPL-2.0-or-later
#include "output/rows.h"

#include "output/stdout.h"

static struct error *flush(struct rows *rows)
{
	if (rows->is_kept)
		return NULL;
	return rows->output ? live_output__send(rows->output, &rows->out) : buf__flush(&rows->out);
}

void rows__start(struct rows *rows)
{
	rows->json = (struct json){ .out = &rows->out };
	if (rows->is_json)
		json__begin_object(&rows->json, NULL);
}

struct error *rows__finish(struct rows *rows)
{
	if (rows->is_json)
		json__end_object(&rows->json);
	return flush(rows);
}

void rows__free(struct rows *rows)
{
	buf__free(&rows->out);
}

void rows__begin_table(struct rows *rows, const char *key)
{
	if (rows->is_json)
		json__begin_array(&rows->json, key);
}

void rows__end_table(struct rows *rows)
{
	if (rows->is_json)
		json__end_array(&rows->json);
}

void rows__begin_row(struct rows *rows, const char *key)
{
	if (!rows->is_json)
		return;
	json__newline(&rows->json);
	json__begin_object(&rows->json, key);
}

struct error *rows__end_row(struct rows *rows)
{
	if (rows->is_json)
		json__end_object(&rows->json);
	else
		buf__putc(&rows->out, '\n');
	return rows->out.len >= FLUSH_SIZE ? flush(rows) : NULL;
}

void rows__label(struct rows *rows, const char *format, ...)
{
	va_list args;

	if (rows->is_json)
		return;
	va_start(args, format);
	buf__vprintf(&rows->out, format, args);
	va_end(args);
}

void rows__rule(struct rows *rows, size_t indent, size_t width)
{
	if (rows->is_json)
		return;
	buf__fill(&rows->out, ' ', indent);
	buf__fill(&rows->out, '-', width);
	buf__putc(&rows->out, '\n');
}
