// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/formats.h"

#include "output/json.h"

#define DECIMALS 4

struct writer {
	const struct comparison *comparison;
	const struct gate *gate;
	const struct event_comparison *event;
	struct json json;
};

static void write_cells(struct writer *writer, const char *text)
{
	vec__for_each(key, &comparison__first_run(writer->comparison)->keys) {
		json__string(&writer->json, key->name, run_key__without_level(key, text));
		text += strlen(text) + 1;
	}
}

static void write_change(struct json *json, const char *key, double percent, struct change change)
{
	json__begin_object(json, key);
	json__double(json, "change", percent, DECIMALS);
	json__double(json, "margin", change.margin, DECIMALS);
	json__bool(json, "noise", change.is_noise);
	json__end_object(json);
}

static void write_pair(struct writer *writer, const char *key, const struct pair *pair)
{
	struct json *json = &writer->json;

	json__newline(json);
	json__begin_object(json, key);
	if (pair->cells) {
		json__begin_object(json, "key");
		write_cells(writer, pair->cells);
		json__end_object(json);
	}
	for (int side = 0; side < SIDE_COUNT; side++) {
		struct weight weight = pair->weights[side];

		json__begin_object(json, side_names[side]);
		json__u64(json, "samples", weight.samples);
		json__u64(json, "period", weight.period / writer->comparison->runs[side].len);
		json__double(json, "percent",
			     percent_of(weight.period, writer->event->totals[side].period),
			     DECIMALS);
		json__end_object(json);
	}
	write_change(json, "share", pair->share_change, pair->share);
	write_change(json, "cost", pair->cost_change, pair->cost);
	json__bool(json, "failed", gate__fails(writer->gate, pair));
	json__end_object(json);
}

static void write_event(struct writer *writer)
{
	struct json *json = &writer->json;

	json__begin_object(json, NULL);
	json__string(json, "name", writer->event->event->name);
	write_pair(writer, "total", &writer->event->all);
	json__begin_array(json, "causes");
	vec__for_each(cause, &writer->event->causes)
		write_pair(writer, NULL, *cause);
	json__end_array(json);
	json__begin_array(json, "rows");
	vec__for_each(pair, &writer->event->pairs)
		write_pair(writer, NULL, pair);
	json__end_array(json);
	json__end_object(json);
}

static void write_gate(struct writer *writer)
{
	struct json *json = &writer->json;

	if (!gate__is_set(writer->gate)) {
		json__null(json, "gate");
		return;
	}
	json__begin_object(json, "gate");
	json__double(json, "limit", writer->gate->limit, DECIMALS);
	json__string(json, "on", gate_names[writer->gate->on]);
	json__bool(json, "passed",
		   !gate__has_failed(writer->comparison) && !writer->comparison->undecided);
	json__string(json, "undecided", writer->comparison->undecided);
	json__end_object(json);
}

void comparison__write_json(const struct comparison *comparison, const struct gate *gate,
			    struct buf *out)
{
	struct writer writer = { comparison, gate, .json.out = out };
	struct json *json = &writer.json;

	json__begin_object(json, NULL);
	for (int side = 0; side < SIDE_COUNT; side++) {
		json__begin_array(json, side_names[side]);
		vec__for_each(run, &comparison->runs[side])
			json__string(json, NULL, run->path);
		json__end_array(json);
	}
	write_gate(&writer);
	json__begin_array(json, "renamed");
	vec__for_each(pair, &comparison->binaries->all) {
		if (!binary_pair__is_renamed(pair))
			continue;
		json__begin_object(json, NULL);
		for (int side = 0; side < SIDE_COUNT; side++)
			json__string(json, side_names[side], pair->sides[side]->name);
		json__end_object(json);
	}
	json__end_array(json);
	json__begin_array(json, "events");
	vec__for_each(event, &comparison->events) {
		writer.event = event;
		write_event(&writer);
	}
	json__end_array(json);
	json__end_object(json);
}
