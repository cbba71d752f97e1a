// SPDX-License-Identifier: GPL-2.0-or-later
#include "stat/lines.h"

#include "base/utf8.h"

/* perf's columns. The width is of the label, with the space after it. */
static const struct place_layout {
	const char *key, *heading;
	size_t width;
} place_layouts[] = {
	[AGGREGATE_ALL] = { "", "", 0 },
	[PER_CPU] = { "cpu", "CPU        ", 11 },
	[PER_THREAD] = { "thread", "            comm-pid      ", 26 },
	[PER_CORE] = { "core", "core            cpus ", 16 },
	[PER_DIE] = { "die", "die          cpus ", 13 },
	[PER_SOCKET] = { "socket", "socket cpus ", 7 },
	[PER_NODE] = { "node", "node   cpus ", 7 },
};

#define THREAD_NAME_WIDTH 16

struct line_order {
	const struct count_scope *scope;
	bool by_place;
};

static int compare_places(const struct count_scope *scope, struct place a, struct place b)
{
	if (a.kind != b.kind)
		return compare(a.kind, b.kind);
	return aggregation__needs_topology(a.kind) ?
		       cpu_topology__compare(&scope->topology, a.kind, a.id, b.id) :
		       compare(a.id, b.id);
}

/* An event's busiest threads come first. */
static int compare_lines(const void *left, const void *right, void *context)
{
	const struct count_line *a = left, *b = right;
	const struct line_order *order = context;
	int by_place = compare_places(order->scope, a->place, b->place);
	int by_event = compare(a->count->event->index, b->count->event->index);

	if (order->by_place)
		return by_place ?: by_event;
	if (!by_event && a->place.kind == PER_THREAD)
		return compare(b->count->value.mean, a->count->value.mean) ?: by_place;
	return by_event ?: by_place;
}

static void add_lines(const struct count_printer *printer, const struct count *count,
		      count_line_vec *lines)
{
	const struct count_scope *scope = printer->counts->scope;

	/* Most threads of a whole machine do nothing. */
	if (count->place.kind == PER_THREAD && target__has_cpus(scope->target) &&
	    !count->value.mean &&
	    !(count->options->unsupported && count->place.id == scope->target->tids.items[0]))
		return;
	if (count->place.kind == scope->aggregation || !printer->layout->core_on_each_cpu) {
		vec__push(lines, { count, count->place });
		return;
	}
	vec__for_each(cpu, &scope->target->cpus)
		if (!cpu_topology__compare(&scope->topology, PER_CORE, *cpu, count->place.id))
			vec__push(lines, { count, { PER_CPU, *cpu } });
}

void count_printer__list_lines(const struct count_printer *printer, bool by_place,
			       count_line_vec *lines)
{
	const struct count_scope *scope = printer->counts->scope;
	struct line_order order = { scope,
				    by_place || aggregation__needs_topology(scope->aggregation) };

	vec__for_each(count, &printer->counts->rows)
		add_lines(printer, count, lines);
	if (lines->len)
		qsort_r(lines->items, lines->len, sizeof(*lines->items), compare_lines, &order);
}

/* A name such as cpu/event=1,umask=2/ is quoted, so that it stays one field. */
void count_printer__field(const struct count_printer *printer, const char *text)
{
	AUTO_BUF struct buf safe = {};

	buf__text(&safe, text);

	const char *at = buf__string(&safe);
	const char *quote = strstr(at, printer->layout->separator) || strchr(at, '"') ? "\"" : "";

	buf__puts(printer->out, quote);
	for (; *at; at++)
		buf__fill(printer->out, *at, *at == '"' ? 2 : 1);
	buf__puts(printer->out, quote);
}

static const char *thread_name(const struct count_scope *scope, int tid)
{
	return hashmap__get_pointer(&scope->thread_names, tid) ?: "unknown";
}

/* The caller frees it. */
static char *label_of(const struct count_scope *scope, struct place place, bool for_json)
{
	if (place.kind == PER_THREAD)
		return xasprintf("%s-%d", thread_name(scope, place.id), place.id);
	if (place.kind == PER_CPU)
		return xasprintf("%s%d", for_json ? "" : "CPU", place.id);

	const struct cpu_position *cpu = &scope->topology.items[place.id];

	return place.kind == PER_CORE ? xasprintf("S%d-D%d-C%d", cpu->socket, cpu->die, cpu->core) :
	       place.kind == PER_DIE  ? xasprintf("S%d-D%d", cpu->socket, cpu->die) :
	       place.kind == PER_SOCKET ? xasprintf("S%d", cpu->socket) :
					  xasprintf("N%d", cpu->node);
}

static void table_place(const struct count_printer *printer, struct place place, const char *label)
{
	const struct count_scope *scope = printer->counts->scope;
	AUTO_BUF struct buf text = {};

	if (place.kind == PER_THREAD)
		buf__fill(&text, ' ',
			  THREAD_NAME_WIDTH - min(THREAD_NAME_WIDTH,
						  utf8__count(thread_name(scope, place.id))));
	buf__text(&text, label);

	size_t used = utf8__count(buf__string(&text));

	buf__add(printer->out, text.data, text.len);
	buf__fill(printer->out, ' ', max(place_layouts[scope->aggregation].width, used + 1) - used);
}

static void print_place(const struct count_printer *printer, const struct count_line *line,
			struct json *json)
{
	const struct count_layout *layout = printer->layout;
	const struct count_scope *scope = printer->counts->scope;
	bool with_cpus = aggregation__needs_topology(scope->aggregation);
	AUTO_FREE char *label = label_of(scope, line->place, layout->json);

	if (layout->json) {
		json__string(json, place_layouts[line->place.kind].key, label);
		if (with_cpus)
			json__u64(json, "aggregate-number", line->count->cpus);
	} else if (layout->separator) {
		count_printer__field(printer, label);
		buf__puts(printer->out, layout->separator);
		if (with_cpus)
			buf__printf(printer->out, "%u%s", line->count->cpus, layout->separator);
	} else {
		table_place(printer, line->place, label);
		if (with_cpus)
			buf__printf(printer->out, "%4u ", line->count->cpus);
	}
}

void count_printer__start_line(const struct count_printer *printer, const struct count_line *line,
			       struct json *json)
{
	const struct count_layout *layout = printer->layout;

	*json = (struct json){ .out = printer->out, .spaced = true };
	if (layout->json) {
		json__begin_object(json, NULL);
		if (printer->is_interval)
			json__seconds(json, "interval", printer->time);
	} else if (printer->is_interval) {
		buf__seconds(printer->out, printer->time, 6, true);
		buf__puts(printer->out, layout->separator ?: " ");
	} else if (layout->names_summary && layout->separator) {
		buf__printf(printer->out, "%16s%s", "summary", layout->separator);
	}
	if (line->place.kind != AGGREGATE_ALL)
		print_place(printer, line, json);
}

void count_printer__start_heading(const struct count_printer *printer)
{
	enum aggregation aggregation = printer->counts->scope->aggregation;
	const struct place_layout *place = &place_layouts[aggregation];
	const char *separator = printer->layout->separator;

	if (!separator) {
		buf__printf(printer->out, "%s%s", printer->is_interval ? "#           time " : "",
			    place->heading);
		return;
	}
	if (printer->is_interval || printer->layout->names_summary)
		buf__printf(printer->out, " time%s", separator);
	if (aggregation != AGGREGATE_ALL)
		buf__printf(printer->out, "%s%s", place->key, separator);
	if (aggregation__needs_topology(aggregation))
		buf__printf(printer->out, "cpus%s", separator);
}
