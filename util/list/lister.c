// SPDX-License-Identifier: GPL-2.0-or-later
#include "list/lister.h"

#include "base/text.h"

#define NAME_WIDTH 50

static const struct {
	const char *name, *alias, *label;
	const char *name_key, *encoding_key; /* in JSON, if they are not those of an event */
} kinds[KIND_COUNT] = {
	[KIND_HARDWARE] = { "hw", "hardware", .label = "Hardware event" },
	[KIND_SOFTWARE] = { "sw", "software", .label = "Software event" },
	[KIND_TOOL] = { "tool", "tool", .label = "Tool event" },
	[KIND_CACHE] = { "cache", "hwcache", .label = "Hardware cache event" },
	[KIND_PMU] = { "pmu", "pmu", .label = "Kernel PMU event" },
	[KIND_TRACEPOINT] = { "tracepoint", "tracepoint", .label = "Tracepoint event" },
	[KIND_SDT] = { "sdt", "sdt", .label = "SDT event" },
	[KIND_VENDOR] = { "vendor", "vendor", .label = "Vendor event" },
	[KIND_METRIC] = { "metric", "metrics", "Metric", "MetricName", "MetricExpr" },
	[KIND_METRIC_GROUP] = { "metricgroup", "metricgroups", "Metric group", "MetricGroup",
				"Metrics" },
};

static enum event_kind find_kind(const char *word)
{
	for (size_t i = KIND_HARDWARE; i < KIND_COUNT; i++)
		if (streq(word, kinds[i].name) || streq(word, kinds[i].alias))
			return i;
	return KIND_NONE;
}

void lister__start(struct lister *lister)
{
	lister->json.out = &lister->out;
	if (lister->is_json)
		json__begin_array(&lister->json, NULL);
}

bool lister__names_kind(const struct lister *lister, enum event_kind kind)
{
	for (const char *const *word = lister->wanted; *word; word++)
		if (find_kind(*word) == kind)
			return true;
	return false;
}

/* The names of the makers' tables match in any case. */
static bool matches(const char *word, enum event_kind kind, const char *name)
{
	if (kind < KIND_VENDOR)
		return glob__matches(word, name) || strstr(name, word);

	AUTO_FREE char *pattern = text__lower(xstrdup(word)), *lower = text__lower(xstrdup(name));

	return glob__matches(pattern, lower) || strstr(lower, pattern);
}

bool lister__wants(const struct lister *lister, enum event_kind kind, const char *name)
{
	for (const char *const *word = lister->wanted; *word; word++)
		if (!find_kind(*word) && (!name || matches(*word, kind, name)))
			return true;
	return !*lister->wanted || lister__names_kind(lister, kind) ||
	       (kind == KIND_VENDOR && lister__names_kind(lister, KIND_PMU));
}

static const char *long_description(struct lister *lister, const struct listed_event *event)
{
	const struct description *text = &event->description;

	/* A table's long description stands by itself. */
	if (text->brief && text->more && event->kind < KIND_VENDOR)
		return arena__printf(&lister->arena, "%s. %s", text->brief, text->more);
	return text->more ?: text->brief;
}

static void print_line(struct buf *out, const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	buf__puts(out, before);
	buf__text(out, text);
	buf__puts(out, after);
}

static void print_text(struct lister *lister, const struct listed_event *event)
{
	struct buf *out = &lister->out;
	size_t start = out->len;

	print_line(out, "  ", event->name, "");
	print_line(out, " OR ", event->alias, "");
	buf__fill(out, ' ', NAME_WIDTH + 2 - min(out->len - start, NAME_WIDTH + 2));
	buf__printf(out, " [%s", kinds[event->kind].label);
	print_line(out, ", ", event->kind >= KIND_VENDOR ? event->unit : NULL, "");
	buf__puts(out, "]\n");
	print_line(out, "       [",
		   lister->long_descriptions ? long_description(lister, event) :
		   lister->descriptions	     ? event->description.brief :
					       NULL,
		   "]\n");
	print_line(out, "        ", lister->details ? event->encoding : NULL, "\n");
	print_line(out, "        threshold: ", lister->details ? event->threshold : NULL, "\n");
}

static void print_member(struct json *json, const char *key, const char *text)
{
	if (!text)
		return;
	json__newline(json);
	json__string(json, key, text);
}

static void print_json(struct lister *lister, const struct listed_event *event)
{
	struct json *json = &lister->json;

	json__newline(json);
	json__begin_object(json, NULL);
	print_member(json, "Unit", event->unit);
	print_member(json, kinds[event->kind].name_key ?: "EventName", event->name);
	print_member(json, "MetricGroup", event->groups);
	print_member(json, "EventAlias", event->alias);
	print_member(json, "ScaleUnit", event->scale);
	print_member(json, "EventType", kinds[event->kind].label);
	print_member(json, "Deprecated", event->is_deprecated ? "1" : NULL);
	if (lister->descriptions) {
		print_member(json, "BriefDescription", event->description.brief);
		print_member(json, "PublicDescription",
			     event->description.more ? long_description(lister, event) : NULL);
	}
	print_member(json, kinds[event->kind].encoding_key ?: "Encoding", event->encoding);
	print_member(json, "SampleAfterValue", event->period);
	print_member(json, "MetricThreshold", event->threshold);
	json__newline(json);
	json__end_object(json);
}

void lister__add(struct lister *lister, const struct listed_event *event)
{
	bool is_named = lister__wants(lister, event->kind, event->name) ||
			(event->alias && lister__wants(lister, event->kind, event->alias));
	/* Each kind of core has its own entry in the tables. */
	AUTO_FREE char *key =
		event->kind < KIND_VENDOR || lister->names_only ?
			xstrdup(event->name) :
			xasprintf("%s %d %s", event->name, event->kind, event->unit ?: "");
	u32 id;

	if (!is_named || (lister->unit && !streq(lister->unit, event->unit ?: "")) ||
	    !intern__insert(&lister->printed, key, strlen(key), &id))
		return;
	if (lister->names_only)
		print_line(&lister->out, "", event->name, "\n");
	else if (lister->is_json)
		print_json(lister, event);
	else
		print_text(lister, event);
}

void lister__finish(struct lister *lister)
{
	if (!lister->is_json)
		return;
	json__newline(&lister->json);
	json__end_array(&lister->json);
}

void lister__free(struct lister *lister)
{
	intern__free(&lister->printed);
	arena__free(&lister->arena);
	buf__free(&lister->out);
}
