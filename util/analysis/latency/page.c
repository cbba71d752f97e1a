// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/page.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "export/html/document.h"
#include "io/log.h"
#include "output/json.h"
#include "output/sink.h"

EMBED_PAGE_FILES(latency_body, "latency/body.html");
EMBED_PAGE_FILES(latency_style, "latency/style.css");
EMBED_PAGE_FILES(latency_modules, "latency/model.js latency/sorted-table.js latency/facts.js "
				  "latency/functions.js latency/histograms.js latency/time-axis.js "
				  "latency/call-details.js latency/calls.js latency/main.js");

struct error *latency_page__begin(struct latency_page *page, const char *output)
{
	if (!output && isatty(STDOUT_FILENO))
		return error__usage("a page is not for a terminal. Name a file with -o.");
	if (output && !*output)
		return error__usage("-o names no file");
	TRY(sink__check(output));
	page->output = output;
	page->started = time(NULL);
	log__copy_to(&page->notes);
	return NULL;
}

static void add_facts(const struct latency_page *page, struct json *json)
{
	const struct latency_plan *plan = page->plan;
	struct utsname system = {};
	size_t length = 0;

	uname(&system);
	while (page->command_line[length])
		length++;
	/* People pass pages on, and a program's arguments may be secret. */
	length -= max(page->workload_length, 1) - 1;
	json__begin_array(json, "command");
	for (size_t i = 0; i < length; i++)
		json__string(json, NULL, page->command_line[i]);
	if (page->command_line[length])
		json__string(json, NULL, "...");
	json__end_array(json);
	json__string(json, "host", system.nodename);
	json__string(json, "kernel", system.release);
	json__s64(json, "started", page->started);
	json__bool(json, "is_span", latency_plan__is_span(plan));
	if (plan->has_threshold)
		json__u64(json, "threshold_ns", plan->threshold);
}

static void add_notes(const struct buf *notes, const struct error *outcome, struct json *json)
{
	json__begin_array(json, "notes");
	if (outcome && outcome->message)
		json__string(json, NULL, outcome->message);
	for (size_t at = 0; at < notes->len; at += strlen(notes->data + at) + 1)
		json__string(json, NULL, notes->data + at);
	json__end_array(json);
	if (outcome && !outcome->message)
		json__s64(json, "status", outcome->status);
}

/* Adds a member whose value is JSON already, on one line. */
static void add_member(struct buf *out, const char *key, const char *value)
{
	buf__printf(out, ",\"%s\":", key);
	for (; *value; value++)
		if (*value != '\n')
			buf__putc(out, *value);
}

/* A time also goes as text, since a double has too few digits for it. */
static void add_slow_calls(struct slowest_calls *slowest, struct json *json)
{
	AUTO_BUF struct buf seconds = {};

	slowest_calls__trim(slowest);
	json__u64(json, "slow_count", slowest->count);
	json__begin_array(json, "slowest");
	vec__for_each(call, &slowest->kept) {
		seconds.len = 0;
		buf__seconds(&seconds, call->time, 0, false);
		json__begin_object(json, NULL);
		json__string(json, "seconds", buf__string(&seconds));
		add_member(json->out, "call", call->json);
		json__end_object(json);
	}
	json__end_array(json);
}

static struct error *write_page(struct latency_page *page, const struct error *outcome)
{
	static const struct html_page files = { latency_body, latency_style, latency_modules };
	AUTO_BUF struct buf data = {};
	AUTO_SINK struct sink sink = {};
	struct json json = { .out = &data };

	json__begin_object(&json, NULL);
	add_facts(page, &json);
	add_notes(&page->notes, outcome, &json);
	add_slow_calls(&page->slowest, &json);
	add_member(&data, "results", page->results);
	json__end_object(&json);
	/* It may hold the kernel's addresses and any program's data. */
	vec__push(&sink.sources, { .st_mode = 0600 });
	TRY(sink__open(&sink, page->output));
	html_page__write(&files, &data, &sink.out);
	return sink__finish(&sink);
}

struct error *latency_page__finish(struct latency_page *page, struct error *outcome)
{
	log__copy_to(NULL);

	struct error *err = page->results ? write_page(page, outcome) : NULL;

	if (err)
		log__error(outcome);
	return err ?: outcome;
}

void latency_page__free(struct latency_page *page)
{
	log__copy_to(NULL);
	slowest_calls__free(&page->slowest);
	free(page->results);
	buf__free(&page->notes);
}
