// SPDX-License-Identifier: GPL-2.0-or-later
/* Where, when and how a recording was made, as pairs of a heading and a text. */
#include "export/html/profile-page.h"

#include <time.h>

#include "data/features.h"
#include "series/series.h"

/* Takes the text, and leaves it empty for the next fact. */
static void add_fact(struct json *json, const char *heading, struct buf *text)
{
	if (!text->len)
		return;
	json__begin_array(json, NULL);
	json__string(json, NULL, heading);
	json__string(json, NULL, buf__string(text));
	json__end_array(json);
	text->len = 0;
}

static void add_item(struct buf *text, const char *item)
{
	if (item && *item)
		buf__printf(text, "%s%s", text->len ? ", " : "", item);
}

static void describe_hosts(const struct profile *profile, struct buf *text)
{
	const struct series *series = profile->session->series;
	size_t count = series ? intern__count(&series->hosts) : 1;

	if (count > 1)
		buf__printf(text, "%zu hosts", count);
	else
		add_item(text, series__origin(profile->session, 0).host);
}

static void describe_date(u64 date, struct buf *text)
{
	time_t seconds = (time_t)(date / 1000000000);
	struct tm parts;

	if (date && gmtime_r(&seconds, &parts))
		text->len += strftime(buf__reserve(text, 64), 64, "%F %T UTC", &parts);
}

static void describe_sampling(const struct event *event, struct buf *text)
{
	const struct perf_event_attr *attr = &event->attr;

	add_item(text, event->name);
	if (attr->freq)
		buf__printf(text, " at %" PRIu64 " Hz", (u64)attr->sample_freq);
	else if (attr->sample_period > 1)
		buf__printf(text, " every %" PRIu64 "%s", (u64)attr->sample_period,
			    event__is_clock(event) ? " ns" : "");
	buf__puts(text, event__is_unwound(event) || event__has_unwound_chains(event) ?
				" (DWARF stacks)" :
			event__has_lbr_stack(event) ? " (LBR stacks)" :
			event__has_stack(event)	    ? " (frame pointers)" :
						      " (no stacks)");
}

static void describe_command(const struct recording *recording, struct buf *text)
{
	struct cursor words = recording->features[FEATURE_COMMAND_LINE];
	const char *word;

	for (u32 count = cursor__u32(&words); count && (word = feature__read_string(&words));
	     count--)
		buf__printf(text, "%s%s", text->len ? " " : "", word);
}

static void add_machine(const struct recording *recording, struct json *json, struct buf *text)
{
	struct cursor cpus = recording->features[FEATURE_CPU_COUNT];
	struct origin origin = recording__origin(recording);

	add_item(text, recording__string(recording, FEATURE_OS_RELEASE));
	add_item(text, recording__string(recording, FEATURE_ARCH));
	add_fact(json, "Kernel", text);
	cursor__u32(&cpus);

	u32 online = cursor__u32(&cpus);

	if (online)
		buf__printf(text, "%u online", online);
	add_item(text, recording__string(recording, FEATURE_CPU_DESCRIPTION));
	add_fact(json, "CPUs", text);
	origin__for_each_label(label, &origin)
		buf__printf(text, "%s%s=%s", text->len ? ", " : "", label->key, label->value);
	add_fact(json, "Labels", text);
}

void page_facts__add(const struct profile *profile, bool with_command, struct json *json)
{
	const struct session *session = profile->session;
	AUTO_BUF struct buf text = {};

	json__begin_array(json, "facts");
	if (with_command && session->series)
		buf__puts(&text, "not kept for several recordings");
	else if (with_command)
		describe_command(&session->recording, &text);
	add_fact(json, "Command", &text);
	vec__for_each(event, &session->recording.events.all)
		if (profile->unfiltered_totals.items[(*event)->index].samples)
			describe_sampling(*event, &text);
	add_fact(json, "Events", &text);
	describe_date(profile__date(profile), &text);
	add_fact(json, "Date", &text);
	describe_hosts(profile, &text);
	add_fact(json, "Host", &text);
	if (!session->series)
		add_machine(&session->recording, json, &text);
	json__end_array(json);
}
