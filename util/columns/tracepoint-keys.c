// SPDX-License-Identifier: GPL-2.0-or-later
/* The sort keys that show a tracepoint's text, or one of its fields. */
#include "base/text.h"
#include "columns/columns.h"

static void print_raw(const struct format_field *field, struct cursor raw, struct buf *out)
{
	AUTO_BUF struct buf value = {};

	format_field__print(field, raw, &value);
	buf__escape(out, value.data, value.len);
}

static void print_raw_fields(const struct tracepoint *tracepoint, struct cursor raw,
			     struct buf *out)
{
	tracepoint__for_each_own_field(field, tracepoint) {
		buf__puts(out, out->len ? " " : "");
		buf__text(out, field->name);
		buf__putc(out, '=');
		print_raw(field, raw, out);
	}
}

static bool print_field(struct tracing *tracing, const struct tracepoint *tracepoint,
			const struct column *column, struct cursor raw, struct buf *out)
{
	const struct format_field *field =
		column->is_raw ? tracepoint__field(tracepoint, column->field) : NULL;

	if (field)
		print_raw(field, raw, out);
	return field || tracing__print_field(tracing, tracepoint, column->field, raw, out);
}

static u32 sample_trace(struct sample_values *values, const struct column *column,
			const struct hit *hit)
{
	const struct event *event = hit->sample.event;
	const struct tracepoint *tracepoint =
		recording__tracepoint(&values->session->recording, event);
	struct tracing *tracing = values->session->recording.tracing;
	struct buf *text = &values->scratch;

	text->len = 0;
	if (tracepoint && !column->field && column->is_raw)
		print_raw_fields(tracepoint, hit->sample.raw, text);
	else if (tracepoint && !column->field)
		tracing__print(tracing, tracepoint, hit->sample.raw, text);
	else if (!tracepoint || !column__has_event(column, event) ||
		 !print_field(tracing, tracepoint, column, hit->sample.raw, text))
		buf__puts(text, "N/A");
	return intern__add(&values->texts, text->data, text->len);
}

static u32 trace_cell(struct cells *cells, u32 id)
{
	const char *text = intern__get(&cells->values->texts, id);
	u64 number;

	buf__puts(cells__start(cells, text__to_u64(text, &number) ? number : 0, 0), text);
	return cells__finish(cells);
}

#define OF_TRACEPOINT .of_sample = sample_trace, .of_value = trace_cell, .value_kind = VALUE_OF_TEXT

const struct column_type tracepoint_column_types[] = {
	{ "trace", NULL, "Trace output", OF_TRACEPOINT },
	{},
};

const struct column_type field_column_type = { OF_TRACEPOINT };
