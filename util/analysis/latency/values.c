// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/values.h"

#include "analysis/frames.h"

/* Unlike the probe's own format, it has the parts of each value joined. */
static const struct tracepoint *format_of(const struct value_printer *printer,
					  struct call_values values)
{
	const struct recording *recording = &printer->session->recording;

	return recording__tracepoint(recording, recording->events.all.items[values.probe->event]);
}

static void add_value(struct value_printer *printer, struct call_values values, const char *name)
{
	if (!tracing__print_field(printer->session->recording.tracing, format_of(printer, values),
				  name, values.raw, &printer->text))
		buf__putc(&printer->text, '-');
}

static void add_caller(struct value_printer *printer, struct call_values values,
		       const struct hit *hit)
{
	struct resolver *resolver = hit->stacks->unwinder.resolver;
	u64 address = format_field__number(tracepoint__field(values.probe->format, CALLER_FIELD),
					   values.raw);
	unsigned int mode = timed_probe__is_uprobe(values.probe) ? PERF_RECORD_MISC_USER :
								   PERF_RECORD_MISC_KERNEL;
	const struct location *caller = locations__resolve(
		resolver->locations, resolver__locate(resolver, mode, address - 1));

	if (caller->name) {
		buf__puts(&printer->text, caller->name);
		return;
	}
	buf__text(&printer->text, caller->dso->short_name);
	buf__printf(&printer->text, "+%#" PRIx64, caller->address + 1);
}

char *value_printer__label(struct value_printer *printer, struct call_values values,
			   struct call_task task, const struct hit *hit)
{
	printer->text.len = 0;
	vec__for_each(by, &printer->plan->groupings) {
		if (by->side != timed_probe__side(values.probe))
			continue;
		if (by->kind == BY_VALUE)
			add_value(printer, values, by->field);
		else if (by->kind == BY_CALLER)
			add_caller(printer, values, hit);
		else if (by->kind == BY_COMM)
			buf__puts(&printer->text, task.comm);
		else if (by->kind == BY_PID)
			buf__decimal(&printer->text, hit->sample.pid, 0, ' ');
		else
			buf__text(&printer->text,
				  cgroup_names__find(&printer->cgroups, task.cgroup));
		buf__putc(&printer->text, '\t');
	}
	return printer->text.len ? xstrdup(buf__string(&printer->text)) : NULL;
}

static void print_value(struct value_printer *printer, struct call_values values, const char *name,
			const char *alias, bool is_text)
{
	const char *quote = is_text ? "\"" : "";

	printer->text.len = 0;
	add_value(printer, values, alias);

	const char *value = buf__string(&printer->text);

	ROWS_CELL(printer->rows, name, value, " %s=%s%s%s", name, quote, value, quote);
}

static bool is_string(const struct format_field *field)
{
	return format_field__is_text(field) && strstr(field->type_name, "char") &&
	       !strchr(field->alias, '.') && (!field->storage || field->size == sizeof(u32));
}

static void print_fields(struct value_printer *printer, struct call_values values)
{
	const struct tracepoint *format = format_of(printer, values);
	const named_field_vec *named = &printer->plan->ends[timed_probe__side(values.probe)].fields;
	AUTO_FREE char *last = NULL;

	if (!values.probe->sites && named->len) {
		vec__for_each(field, named)
			print_value(printer, values, field->name, field->field,
				    is_string(tracepoint__field(format, field->field)));
		return;
	}
	/* The members of a struct are printed together, under its name. */
	tracepoint__for_each_own_field(field, format) {
		if (!*field->alias || starts_with(field->name, HIDDEN_FIELD_PREFIX) ||
		    starts_with(field->name, GROUPING_FIELD_PREFIX) ||
		    (last && alias__is_within(field->alias, last)))
			continue;
		free(last);
		last = xstrndup(field->alias, strcspn(field->alias, "."));
		print_value(printer, values, last, last, is_string(field));
	}
}

static void print_values(struct value_printer *printer, struct call_values values, const char *key)
{
	struct rows *rows = printer->rows;

	if (rows->is_json)
		json__begin_object(&rows->json, key);
	print_fields(printer, values);
	if (rows->is_json)
		json__end_object(&rows->json);
}

static void print_task(struct value_printer *printer, const struct hit *hit)
{
	struct rows *rows = printer->rows;

	ROWS_CELL(rows, "comm", hit__comm(hit), "%16s", hit__comm(hit));
	ROWS_VALUE(rows, "pid", hit->sample.pid);
	ROWS_CELL(rows, "tid", hit->sample.tid, " %7d ", hit->sample.tid);
	printer->text.len = 0;
	buf__seconds(&printer->text, hit->sample.time, 5, false);
	ROWS_CELL(rows, "time", AS_TIME(hit->sample.time), "%s:", buf__string(&printer->text));
}

/* Where frame pointers end, a chain goes on with words that point at no code. */
static size_t count_frames(const struct value_printer *printer, const u32_vec *frames)
{
	size_t count = frames->len;

	while (count &&
	       locations__get(&printer->session->locations, frames->items[count - 1])->dso->kind ==
		       DSO_UNKNOWN)
		count--;
	return min(count, printer->max_stack);
}

/* JSON only: it tells which row of the table counts the call. */
static void print_labels(struct value_printer *printer, const char *const labels[SIDE_COUNT])
{
	const struct latency_plan *plan = printer->plan;
	struct json *json = &printer->rows->json;

	if (!printer->rows->is_json || !plan->groupings.len)
		return;
	json__begin_object(json, "by");
	for (size_t i = 0; i < plan->groupings.len; i++) {
		printer->text.len = 0;
		call_labels__item(plan, labels, i, &printer->text);
		json__string(json, plan->groupings.items[i].text, buf__string(&printer->text));
	}
	json__end_object(json);
}

static struct error *print_call(struct value_printer *printer,
				const struct call_values values[SIDE_COUNT],
				const char *const labels[SIDE_COUNT], u64 duration,
				const struct hit *hit)
{
	const char *name = printer->plan->functions.items[values->probe->function];
	struct rows *rows = printer->rows;

	printer->has_printed = true;
	rows__begin_row(rows, NULL);
	print_task(printer, hit);
	printer->text.len = 0;
	buf__duration(&printer->text, duration);
	ROWS_CELL(rows, "duration_ns", duration, " %8s", buf__string(&printer->text));
	ROWS_CELL(rows, "name", name, "  %s", name);
	print_labels(printer, labels);
	print_values(printer, values[SIDE_ENTRY], "arguments");
	rows__label(rows, "%s", latency_plan__is_span(printer->plan) ? " ->" : "");
	print_values(printer, values[SIDE_END], "results");
	if (event__has_stack(hit->sample.event)) {
		const u32_vec *frames = hit__stack(hit);

		frames__print(stack_walker__locations(hit->stacks), frames->items,
			      count_frames(printer, frames), "\t", rows);
		rows__label(rows, "\n");
	}
	return rows__end_row(rows);
}

struct error *value_printer__slow_call(struct value_printer *printer,
				       const struct call_values values[SIDE_COUNT],
				       const char *const labels[SIDE_COUNT], u64 duration,
				       const struct hit *hit)
{
	if (!printer->slowest)
		return print_call(printer, values, labels, duration, hit);
	if (!slowest_calls__count(printer->slowest, duration))
		return NULL;

	struct rows *before = printer->rows;
	struct rows call = { .is_json = true, .is_kept = true, .json = JSON_VALUE(&call.out) };

	printer->rows = &call;

	struct error *err = print_call(printer, values, labels, duration, hit);

	printer->rows = before;
	slowest_calls__add(printer->slowest, (struct slow_call){ hit->sample.time, duration,
								 xstrdup(buf__string(&call.out)) });
	rows__free(&call);
	return err;
}

void value_printer__free(struct value_printer *printer)
{
	cgroup_names__free(&printer->cgroups);
	buf__free(&printer->text);
}
